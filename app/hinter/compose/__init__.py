"""Pure functions from a frame's analysis and the scene to a packet for the renderer."""
