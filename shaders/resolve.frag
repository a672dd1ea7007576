// Averages an MSAA target's samples, and hides the result by the nearest one's distance.
#include "occlusion.glsl"
#if SAMPLES > 0
#define MSAA_SAMPLER sampler2DMS
#else
#define MSAA_SAMPLER sampler2D
#endif
uniform MSAA_SAMPLER msaa_colour;
uniform MSAA_SAMPLER msaa_depth;
uniform ivec4 target_px;
uniform vec3 depths_m;  // near, far, and the object's own, for clear parts, which write no depth

out vec4 result;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) - target_px.xy;
    vec4 seen = vec4(0.0);
    float depth = 1.0;
#if SAMPLES > 0
    for (int i = 0; i < SAMPLES; i++) {
        seen += texelFetch(msaa_colour, at, i) / float(SAMPLES);
        depth = min(depth, texelFetch(msaa_depth, at, i).r);
    }
#else
    // With one sample a pixel, a slight blur stands in for the others.
    vec2 last = vec2(target_px.zw - target_px.xy - 1), size = vec2(textureSize(msaa_colour, 0));
    for (int side = -1; side <= 1; side += 2) {
        vec2 tap = clamp(vec2(at) + 0.25 * float(side), vec2(0.0), last) + 0.5;
        seen += textureLod(msaa_colour, tap / size, 0.0) / 2.0;
    }
    depth = texelFetch(msaa_depth, at, 0).r;
#endif
    if (seen.a <= 0.0) discard;
    float forward_m = depths_m.x * depths_m.y / mix(depths_m.y, depths_m.x, depth);
    vec3 ray = ray_through(gl_FragCoord.xy / canvas_px * 2.0 - 1.0);
    float distance_m = (depth < 1.0 ? forward_m : depths_m.z) * length(ray);
    result = occluded(seen.rgb / seen.a * exposure, seen.a, distance_m, sky_behind());
}
