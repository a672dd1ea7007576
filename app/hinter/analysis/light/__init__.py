"""What the picture says of the light in a place, and of the camera that filmed it."""
