// Averages a patch's samples, and hides the result by the nearest one's distance.
#include "occlusion.glsl"
uniform sampler2DMS patch_colour;
uniform sampler2DMS patch_depth;
uniform ivec4 patch_px;
uniform vec3 depths_m;  // near, far, and the object's own, for clear parts, which write no depth

in vec3 ray;
out vec4 result;

const int SAMPLES = 4;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) - patch_px.xy;
    vec4 seen = vec4(0.0);
    float depth = 1.0;
    for (int i = 0; i < SAMPLES; i++) {
        seen += texelFetch(patch_colour, at, i) / float(SAMPLES);
        depth = min(depth, texelFetch(patch_depth, at, i).r);
    }
    if (seen.a <= 0.0) discard;
    float forward_m = depths_m.x * depths_m.y / mix(depths_m.y, depths_m.x, depth);
    float distance_m = (depth < 1.0 ? forward_m : depths_m.z) * length(ray);
    result = occluded(seen.rgb / seen.a * exposure, seen.a, distance_m, sky_behind());
}
