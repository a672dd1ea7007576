"""The live session: its threads, its clock and its status."""
