"""Follows a picked thing through a file: SAM 2 on keyframes, and optical flow between them."""
