"""Jobs that go through a file frame by frame, and drop nothing."""
