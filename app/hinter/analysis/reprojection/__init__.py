"""While the world stands still, a keyframe's finished layers are moved by the camera's pose."""
