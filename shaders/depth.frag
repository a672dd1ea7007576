// The distance that hides things, from yellow at arm's length to dark blue far away. Sky is black.
#include "layers.glsl"

out vec4 result;

const float NEAREST_M = 0.4, FARTHEST_M = 60.0;

vec3 colour_of(float distance_m) {
    float far = 4.0 * clamp(log(max(distance_m, 1e-3) / NEAREST_M) / log(FARTHEST_M / NEAREST_M), 0.0, 1.0);
    vec3 colour = mix(vec3(1.0, 0.97, 0.65), vec3(0.98, 0.6, 0.2), min(far, 1.0));
    colour = mix(colour, vec3(0.8, 0.22, 0.38), clamp(far - 1.0, 0.0, 1.0));
    colour = mix(colour, vec3(0.38, 0.12, 0.55), clamp(far - 2.0, 0.0, 1.0));
    return mix(colour, vec3(0.08, 0.1, 0.3), clamp(far - 3.0, 0.0, 1.0));
}

void main() {
    result = vec4(0.0, 0.0, 0.0, 1.0);
#if HAS_DEPTH
    vec2 uv = uv_in_frame();
    vec2 shares = depth_shares(bodies_coverage(uv), backdrop_coverage(uv));
    vec2 distances_m = depth_distances_m(uv);
    result.rgb = shares.x * colour_of(distances_m.x) + shares.y * colour_of(distances_m.y);
#endif
}
