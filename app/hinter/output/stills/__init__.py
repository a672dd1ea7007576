"""Writes still pictures."""
