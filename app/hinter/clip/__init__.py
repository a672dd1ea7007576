"""What is known of a whole file: `ClipAnalysis`, its store, and one file for each pass."""
