"""What the pointer does on the picture. Every module here is found by itself."""
