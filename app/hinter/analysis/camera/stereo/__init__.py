"""Dense depth from parallax, for the keyframes of a solve."""
