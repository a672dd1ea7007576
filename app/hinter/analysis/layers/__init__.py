"""Turns a model's small, late masks into ones that fit the frame on screen."""
