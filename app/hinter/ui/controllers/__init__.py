"""What the window does: each module holds the actions for one job."""
