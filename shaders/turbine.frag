// Light grey paint under sun and sky. Coverage is a box filter, right even for a blade far
// thinner than a pixel.
#include "occlusion.glsl"

in vec3 position_m;
in vec2 offset_m;
in vec2 extent_m;
in vec3 edge_normal;
in vec3 face_normal;
in vec3 end_normal;
in float clearance_m;
out vec4 result;

const vec3 PAINT = vec3(0.80, 0.81, 0.80);

void main() {
    float pixel_m = length(vec2(dFdx(offset_m.x), dFdy(offset_m.x)));
    vec2 off_axis = vec2(offset_m.x, offset_m.y - clamp(offset_m.y, -extent_m.y, extent_m.y));
    float away_px = length(off_axis) / pixel_m, half_px = extent_m.x / pixel_m;
    float coverage = min(away_px + 0.5, half_px) - max(away_px - 0.5, -half_px);
    coverage *= clamp(clearance_m / pixel_m + 0.5, 0.0, 1.0);
    if (!(coverage > 0.0)) discard;

    vec2 around = off_axis / max(extent_m.x + 0.5 * pixel_m, length(off_axis));
    float facing = sqrt(max(1.0 - dot(around, around), 0.0));
    vec3 normal = normalize(edge_normal * around.x + end_normal * around.y + face_normal * facing);

    // The real sky sets the exposure, and how much of the light is direct: blue means sun.
    vec3 sky = sky_behind();
    float daylight = clamp(luminance(sky) * 2.6, 0.0, 1.0);
    float clear = clamp((sky.b - sky.r) / max(sky.b, 1e-3) * 2.2, 0.0, 1.0);
    vec3 ambient = mix(sky, vec3(luminance(sky)), 0.55) * (0.46 + 0.2 * normal.z);
    vec3 direct = sunlight * max(dot(normal, to_sun), 0.0) * daylight * mix(0.5, 1.15, clear);
    result = occluded(PAINT * (ambient + direct), coverage, length(position_m), sky);
}
