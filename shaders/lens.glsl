// Camera space is x right, y forward and z up, in metres. Nothing else turns it into pixels.
uniform mat4 clip_from_camera;
uniform float focal_px;
uniform bool spherical;  // a panorama: its pixels are even steps of bearing and height

vec4 projected(vec3 position_m) {
    if (spherical) {
        vec2 angles = atan(position_m.xz, vec2(position_m.y, length(position_m.xy)));
        position_m = vec3(angles.x, 1.0, angles.y) * length(position_m);
    }
    return clip_from_camera * vec4(position_m, 1.0);
}

// For one metre forward, or in a panorama one metre away.
vec3 ray_through(vec2 clip) {
    vec2 offset = (clip - clip_from_camera[1].xy) / vec2(clip_from_camera[0].x, clip_from_camera[2].y);
    if (spherical) return vec3(vec2(sin(offset.x), cos(offset.x)) * cos(offset.y), sin(offset.y));
    return vec3(offset.x, 1.0, offset.y);
}
