"""Trains the matting network, which turns a coarse mask of anything into true alpha."""
