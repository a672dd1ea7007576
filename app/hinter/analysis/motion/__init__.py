"""How the picture moved from one frame to the next, for whatever is carried along with it."""
