// Light grey paint. The real sky sets the exposure, and how much light is direct: blue means sun.
#include "air.glsl"

const vec3 PAINT = vec3(0.80, 0.81, 0.80);

vec3 painted(vec3 normal, vec3 sky) {
    float daylight = clamp(luminance(sky) * 2.6, 0.0, 1.0);
    float clear = clamp((sky.b - sky.r) / max(sky.b, 1e-3) * 2.2, 0.0, 1.0);
    vec3 ambient = mix(sky, vec3(luminance(sky)), 0.55) * (0.46 + 0.2 * normal.z);
    vec3 direct = sunlight * max(dot(normal, to_sun), 0.0) * daylight * mix(0.5, 1.15, clear);
    return PAINT * (ambient + direct);
}
