"""The timeline under the picture: its scale, its tracks, their painting, and the transport."""
