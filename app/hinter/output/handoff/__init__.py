"""The files that hand a shot to other programs: its scene, its camera, and a Blender script."""
