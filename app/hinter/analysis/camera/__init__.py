"""Where the camera is: its rotation, SLAM, depth from parallax, and anchors on surfaces."""
