// Bands of dust. Those finer than a pixel fade to their mean rather than shimmer.
#include "occlusion.glsl"
uniform vec2 radii;
uniform vec3 tint;  // linear, and lit by the sun

in vec2 in_plane;
in vec3 position_m;
out vec4 result;

float band(float across, float pixel, float count) {
    return sin(across * count * 6.2832 + count) * (1.0 - smoothstep(0.2, 0.5, pixel * count));
}

// The share of a pixel that lies between low and high.
float between(float across, float pixel, float low, float high) {
    return max(min(across + pixel / 2.0, high) - max(across - pixel / 2.0, low), 0.0) / pixel;
}

void main() {
    float across = (length(in_plane) - radii.x) / (radii.y - radii.x);
    float pixel = max(length(vec2(dFdx(across), dFdy(across))) * min(filter_px, 2.0), 1e-6);
    float coverage = between(across, pixel, 0.0, 1.0) - 0.85 * between(across, pixel, 0.63, 0.7);
    if (coverage <= 0.0) discard;

    float dust = 0.5 * band(across, pixel, 1.7) + 0.3 * band(across, pixel, 5.3)
               + 0.2 * band(across, pixel, 13.1);
    vec3 colour = tint * (0.85 + 0.22 * dust);
    result = occluded(colour * exposure, coverage * (0.8 + 0.18 * dust), length(position_m), sky_behind());
}
