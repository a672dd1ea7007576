// Light grey paint. The real sky sets the exposure, and how much light is direct: blue means sun.
#include "air.glsl"

const vec3 PAINT = vec3(0.80, 0.81, 0.80);
const float SUNLIT = 3.5;  // over the exposure: white paint in full sun is far brighter than blue sky
const float GROUND_ALBEDO = 0.2;
uniform float stand_out;  // for the worst case: the level that the paint is to have. Else 0

vec3 painted(vec3 normal, vec3 sky) {
    if (stand_out > 0.0) return vec3(stand_out * (0.7 - 0.3 * normal.y));
    float daylight = clamp(luminance(sky) * 2.6, 0.0, 1.0);
    float clear = clamp((sky.b - sky.r) / max(sky.b, 1e-3) * 2.2, 0.0, 1.0);
    vec3 ambient = mix(sky, vec3(luminance(sky)), 0.55) * (0.46 + 0.2 * normal.z);
    // A warm sky lies toward a low sun, so what stands before it is seen from its shaded side.
    float frontlit = 1.0 - smoothstep(0.02, 0.2, (sky.r - sky.b) / max(sky.r, 1e-3));
    vec3 sun = sunlight * daylight * frontlit * mix(0.5, SUNLIT, clear);
    // The sunlit ground fills half of a tower's view, so even its shaded side is lighter than land.
    float from_ground = GROUND_ALBEDO * max(to_sun.z, 0.0) * (0.5 - 0.5 * normal.z);
    return PAINT * (ambient + sun * (max(dot(normal, to_sun), 0.0) + from_ground));
}
