// A red aviation light. Haze dims it, but a lamp is far brighter than the sky, so it carries far.
#include "occlusion.glsl"

in vec2 in_glow;
in float distance_m;
out vec4 result;

const vec3 RED = vec3(1.0, 0.03, 0.015);

void main() {
    float strength = min(12.0 * exp(-3.912 * distance_m / visibility_m), 1.6);
    float glow = min(strength * max(exp(-5.0 * dot(in_glow, in_glow)) - 0.007, 0.0), 1.0);
    result = occluded(RED, glow, distance_m, RED);
}
