"""What objects are drawn from: meshes and pictures, read from files or generated. No GL."""
