"""How the picture moved: the camera's pose, optical flow, and the marker."""
