"""The feature front end: corners, Lucas-Kanade, patches and descriptors."""
