"""What is placed where, and every setting: plain data and its files."""
