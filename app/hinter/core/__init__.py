"""What every other package shares: frames, the camera, the table of layers, errors and files."""
