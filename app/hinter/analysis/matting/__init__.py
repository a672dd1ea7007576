"""Turns coarse masks and depth into mattes and outlines at the picture's own size."""
