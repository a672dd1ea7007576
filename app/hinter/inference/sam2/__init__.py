"""Segment Anything 2 (Ravi and others, 2024): the mask of any thing, from clicks or a box."""
