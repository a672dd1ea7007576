"""Training code for the two depth networks."""
