"""Placing, handling, undoing and saving objects, with no window."""
