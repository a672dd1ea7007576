"""Follows a camera that travels: tracked corners, keyframes, and a map of points."""
