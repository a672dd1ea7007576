"""What needs Qt. Unlike the loaders beside it, it is imported only once there is text."""
