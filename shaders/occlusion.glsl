// The last step of every object: haze, the camera's levels and grain, and then occlusion.
// A painter gives its lit fragment to `occluded`. Off the canvas, that only stores it for later.
#include "air.glsl"
#include "lens.glsl"
#include "targets.glsl"
uniform vec3 exposure;  // for objects that take only their brightness and tint from the picture
uniform float filter_px;  // the width over which a painter fades its edges

#if TARGET == CANVAS
#include "film.glsl"
#include "layers.glsl"
uniform sampler2D picture;
uniform bool unmix;
uniform bool alone;
uniform float least_visible;
uniform float opacity;
uniform float depth_bias;  // below 1 for what lies on a real surface, whose depth may err
uniform float tie_rank;  // of two cards in one plane, the higher shows

vec3 sky_behind() {
    return sky_over(uv_in_frame());
}

// All is in linear light, and the result has its alpha multiplied in.
vec4 occluded(vec3 colour, float coverage, float distance_m, vec3 sky) {
    vec2 uv = uv_in_frame();
    Visibility shares = visibility_at(uv, distance_m * depth_bias);
    float visible = max(shares.by_backdrop * shares.by_others, least_visible);
    coverage *= opacity;
    if (visible * coverage < 0.002) discard;
    // The logarithm parts 0.3 m and 30 km equally well: to three parts in a million.
    gl_FragDepth = (log2(max(distance_m, 1e-3)) + 11.0) / 64.0 - 1e-6 * tie_rank;

    colour = clamp(filmed(hazed(colour, distance_m, sky)), 0.0, 1.0);
#if HAS_FOREGROUND
    // What hides keeps its own colour, so that no old background stays in hair. A matte holds the
    // shares of sRGB values, so those are mixed.
    if (!alone && visible < 0.998) {
        vec3 mixed = mix(textureLod(guide, uv, 0.0).rgb, srgb_from_linear(colour), visible);
        return vec4(linear_from_srgb(mixed), 1.0) * coverage;
    }
#elif HAS_SKY_COLOUR && BACKDROP != ABSENT
    // A mixed pixel is share * sky + (1 - share) * branch. Fading it toward the object would leave
    // a halo of sky, so take the sky's share out and put the object in its place.
    if (unmix && !alone) {
        vec3 seen = linear_from_srgb(textureLod(picture, uv, 0.0).rgb);
        float mixed = smoothstep(0.0, 0.1, shares.by_backdrop) * smoothstep(0.0, 0.1, 1.0 - shares.by_backdrop);
        vec3 replaced = mix(seen, min(sky, seen / visible), mixed * shares.by_others);
        return vec4(seen + visible * (colour - replaced), 1.0) * coverage;
    }
#endif
    return vec4(colour, 1.0) * coverage * visible;
}
#else
uniform vec4 canvas_from_target;  // the scale and the offset of pixels, to fractions of the canvas

vec3 sky_behind() {
    return sky_over(unmirrored(gl_FragCoord.xy * canvas_from_target.xy + canvas_from_target.zw));
}

vec4 occluded(vec3 colour, float coverage, float distance_m, vec3 sky) {
    if (coverage < LEAST_STORED) discard;
    gl_FragDepth = depth_in_range(distance_m);
    return stored(colour * brightness, coverage, distance_m);
}
#endif
