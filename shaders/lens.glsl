// Camera space is x right, y forward and z up, in metres. Nothing else turns it into pixels.
uniform mat4 clip_from_camera;
uniform float focal_px;

vec4 projected(vec3 position_m) {
    return clip_from_camera * vec4(position_m, 1.0);
}

// For one metre forward.
vec3 ray_through(vec2 clip) {
    vec2 offset = (clip - clip_from_camera[1].xy) / vec2(clip_from_camera[0].x, clip_from_camera[2].y);
    return vec3(offset.x, 1.0, offset.y);
}
