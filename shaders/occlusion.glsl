// Puts a lit fragment into the picture: haze, occlusion and unmixing, all in linear light.
#include "air.glsl"
#include "layers.glsl"
uniform sampler2D picture;
uniform bool unmix;
uniform bool alone;
uniform float least_visible;
uniform float opacity;
uniform float tie_rank;  // of two cards in one plane, the higher shows
uniform vec3 exposure;  // for objects that take their light from the picture
uniform vec2 grain;  // its deviation in sRGB, and a seed

vec3 sky_behind() {
    return sky_over(uv_in_frame());
}

// Triangular noise of deviation 1, from the PCG hash (Jarzynski and Olano, 2020).
float speck() {
    uint state = uint(gl_FragCoord.x) + 4099u * uint(gl_FragCoord.y) + 26699u * 4099u * uint(grain.y);
    state = state * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    word ^= word >> 22u;
    return (float(word & 65535u) - float(word >> 16u)) / 65535.0 * sqrt(6.0);
}

// The result has its alpha multiplied in.
vec4 occluded(vec3 colour, float coverage, float distance_m, vec3 sky) {
    vec2 uv = uv_in_frame();
    Visibility shares = visibility_at(uv, distance_m);
    float visible = max(shares.by_backdrop * shares.by_others, least_visible);
    coverage *= opacity;
    if (visible * coverage < 0.002) discard;
    // The logarithm parts 0.3 m and 30 km equally well: to three parts in a million.
    gl_FragDepth = (log2(max(distance_m, 1e-3)) + 11.0) / 64.0 - 1e-6 * tie_rank;

    colour = hazed(colour, distance_m, sky);
    if (HAS_GRAIN == 1) colour += 2.2 * pow(colour + 0.002, vec3(0.545)) * grain.x * speck();
    colour = clamp(colour, 0.0, 1.0);
    if (alone) return vec4(colour, 1.0) * coverage * visible;

    // A mixed pixel is share * sky + (1 - share) * branch. Fading it toward the object would leave
    // a halo of sky, so take the sky's share out and put the object in its uv.
    vec3 seen = linear_from_srgb(textureLod(picture, uv, 0.0).rgb);
    vec3 replaced = seen;
    if (unmix && HAS_SKY_COLOUR == 1 && BACKDROP != ABSENT) {
        float mixed = smoothstep(0.0, 0.1, shares.by_backdrop) * smoothstep(0.0, 0.1, 1.0 - shares.by_backdrop);
        replaced = mix(seen, min(sky, seen / visible), mixed * shares.by_others);
    }
    return vec4(seen + visible * (colour - replaced), 1.0) * coverage;
}
