"""Where frames come from: cameras, streams, files and the built-in landscape."""
