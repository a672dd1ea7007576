"""Trains the network that fuses a student's cues into a mask, on clips made from still photos."""
