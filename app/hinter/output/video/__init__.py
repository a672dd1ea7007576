"""Writes and records moving pictures."""
