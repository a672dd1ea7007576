// Camera space is x right, y forward and z up, in metres. Nothing else turns it into pixels.
uniform mat4 clip_from_camera;
uniform float focal_px;
uniform bool spherical;  // a panorama: its pixels are even steps of bearing and height

#ifdef DISTORTED
uniform float distortion;  // k of COLMAP's SIMPLE_RADIAL: a slope r shows at r (1 + k r^2)
const float MOST_DISTORTION = 0.25;

// Solves s + k r^2 s^3 = 1 for the factor s, by Newton's method.
vec2 undistorted(vec2 slopes) {
    const vec2 MOST = vec2(-MOST_DISTORTION, MOST_DISTORTION), LIMITS = MOST * (1.0 + MOST) * (1.0 + MOST);
    float bend = clamp(distortion * dot(slopes, slopes), LIMITS.x, LIMITS.y), factor = 1.0;
    for (int i = 0; i < 4; i++) {
        float cubic = bend * factor * factor;
        factor = (1.0 + 2.0 * cubic * factor) / (1.0 + 3.0 * cubic);
    }
    return slopes * factor;
}
#endif

vec4 projected(vec3 position_m) {
#ifdef DISTORTED
    vec2 slopes = position_m.xz / max(position_m.y, 1e-6);
    position_m.xz *= 1.0 + clamp(distortion * dot(slopes, slopes), -MOST_DISTORTION, MOST_DISTORTION);
#endif
    if (spherical) {
        vec2 angles = atan(position_m.xz, vec2(position_m.y, length(position_m.xy)));
        position_m = vec3(angles.x, 1.0, angles.y) * length(position_m);
    }
    return clip_from_camera * vec4(position_m, 1.0);
}

// For one metre forward, or in a panorama one metre away.
vec3 ray_through(vec2 clip) {
    vec2 offset = (clip - clip_from_camera[1].xy) / vec2(clip_from_camera[0].x, clip_from_camera[2].y);
#ifdef DISTORTED
    offset = undistorted(offset);
#endif
    if (spherical) return vec3(vec2(sin(offset.x), cos(offset.x)) * cos(offset.y), sin(offset.y));
    return vec3(offset.x, 1.0, offset.y);
}
