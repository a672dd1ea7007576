"""Where on a real surface an object stands."""
