"""Runs models on frames."""
