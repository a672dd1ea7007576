"""Training code for Hinter's own network. Needs torch; not part of the wheel."""
