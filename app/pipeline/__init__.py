"""Joins sources, inference, tracking and the scene into shots for the renderer."""
