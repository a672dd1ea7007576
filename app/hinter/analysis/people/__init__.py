"""Where people are, how far away, and their heads and hands."""
