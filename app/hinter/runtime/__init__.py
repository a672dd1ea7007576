"""Threads and clocks: the live session and the offline export, which drive the three stages."""
