// The real sky's colour, and the haze that fades things toward it. Any stage may include it.
#include "colour.glsl"
#include "part.glsl"
#if HAS_SKY_COLOUR
uniform sampler2D sky_colour;
#endif
uniform float visibility_m;
uniform float brightness;
uniform vec3 to_sun;
uniform vec3 sunlight;

vec3 sky_over(vec2 uv) {
#if HAS_SKY_COLOUR
    return linear_from_srgb(over_frame(sky_colour, uv).rgb);
#else
    return vec3(0.48, 0.58, 0.72);
#endif
}

// Koschmieder's law.
vec3 hazed(vec3 colour, float distance_m, vec3 sky) {
    return mix(sky, colour * brightness, exp(-3.912 * distance_m / visibility_m));
}
