"""All Qt code. Runs on the main thread."""
