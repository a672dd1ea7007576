// Coverage is a box filter, right even for a blade far thinner than a pixel.
#include "occlusion.glsl"
#include "turbine.glsl"

in vec3 position_m;
in vec2 offset_m;
in vec2 extent_m;
in vec3 edge_normal;
in vec3 face_normal;
in vec3 end_normal;
in float clearance_m;
in vec3 small_colour;
out vec4 result;

void main() {
    float pixel_m = length(vec2(dFdx(offset_m.x), dFdy(offset_m.x)));
    vec2 off_axis = vec2(offset_m.x, offset_m.y - clamp(offset_m.y, -extent_m.y, extent_m.y));
    float away_px = length(off_axis) / pixel_m, half_px = extent_m.x / pixel_m;
    float coverage = min(away_px + 0.5, half_px) - max(away_px - 0.5, -half_px);
    coverage *= clamp(clearance_m / pixel_m + 0.5, 0.0, 1.0);
    if (!(coverage > 0.0)) discard;

#if IS_SMALL && TARGET == CANVAS
    float visible = visible_share(uv_in_frame(), length(position_m));
    result = vec4(small_colour, 1.0) * coverage * opacity * max(visible, least_visible);
#else
    vec2 around = off_axis / max(extent_m.x + 0.5 * pixel_m, length(off_axis));
    float facing = sqrt(max(1.0 - dot(around, around), 0.0));
    vec3 normal = normalize(edge_normal * around.x + end_normal * around.y + face_normal * facing);
    vec3 sky = sky_behind();
    result = occluded(painted(normal, sky), coverage, length(position_m), sky);
#endif
}
