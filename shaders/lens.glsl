// Camera space is x right, y forward and z up, in metres.
uniform mat4 clip_from_camera;
uniform float focal_px;
