"""How the picture moved: optical flow, the camera's rotation, heads and markers."""
