"""Drives the networks and the analyzer for a scene. It has no clock of its own."""
