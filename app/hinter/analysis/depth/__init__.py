"""Makes a network's depth fit for hiding things: outlines, the ground, and a scale in metres."""
