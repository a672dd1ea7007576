"""The map: keyframes, landmarks, bundle adjustment and loop closure."""
