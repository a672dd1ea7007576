"""What a planner hands in: captions, wirelines, sheets and maps. Qt draws them, with no display."""
