"""One painter for each kind of object. Every module here is found by itself."""
