// Reads the layers' masks. An object has at most one backdrop, such as the sky, whose textures are
// its own. All bodies are tiles of shared textures, so no sampler comes with another body.
// What a variant does not use is cut by the preprocessor: some drivers count every sampler named.
#include "part.glsl"

// The forms of a mask. render/masks.py numbers them the same.
#define ABSENT 0
#define PLAIN 1     // a small confidence
#define REFINED 2   // small coefficients of a guided filter
#define LABELLED 3  // a map of labels, and a table of those that count
#define MATTE 4     // true alpha, at any size

uniform sampler2D guide;  // the picture. With HAS_FOREGROUND, its mixed pixels have no background
uniform float threshold;
uniform float softness;
uniform vec2 canvas_px;

vec2 uv_in_frame() {
    return unmirrored(gl_FragCoord.xy / canvas_px);
}

// The last step of the guided filter (He, Sun and Tang, 2010), at the picture's full size.
float refined(vec4 coefficients, vec2 uv) {
    return clamp(dot(coefficients, vec4(textureLod(guide, uv, 0.0).rgb, 1.0)), 0.0, 1.0);
}

// The fade narrows near 0 and 1, so that a sure pixel is always wholly shown or wholly hidden.
float coverage_of(float confidence, int form) {
    float reach = max(min(softness / 2.0, min(threshold, 1.0 - threshold)), 1e-4);
    return form == MATTE ? confidence : clamp((confidence - threshold) / (2.0 * reach) + 0.5, 0.0, 1.0);
}

#if HAS_PAINT
uniform sampler2D paint;
#endif

// From -1, where the user has painted "not sky", to 1 for "sky".
float paint_at(vec2 uv) {
#if HAS_PAINT
    return max((over_frame(paint, uv).r * 255.0 - 128.0) / 127.0, -1.0);
#else
    return 0.0;
#endif
}

#if BACKDROP != ABSENT
uniform sampler2D backdrop_values;
#endif
#if BACKDROP == LABELLED
uniform usampler2D backdrop_labels;

// Compares the four nearest labels and filters after, so edges are smooth and no class is invented.
float chosen_labels(vec2 uv) {
    ivec2 size = textureSize(backdrop_labels, 0);
    vec2 at = frame_uv(uv) * vec2(size) - 0.5;
    float sum = 0.0;
    for (int tap = 0; tap < 4; tap++) {
        vec2 texel = floor(at) + vec2(tap & 1, tap >> 1);
        vec2 weight = 1.0 - abs(at - texel);
        int label = int(texelFetch(backdrop_labels, clamp(ivec2(texel), ivec2(0), size - 1), 0).r);
        sum += weight.x * weight.y * texelFetch(backdrop_values, ivec2(label & 255, label >> 8), 0).r;
    }
    return sum;
}
#endif

float backdrop_confidence(vec2 uv) {
#if BACKDROP == ABSENT
    return 0.0;
#else
#if BACKDROP == LABELLED
    float found = chosen_labels(uv);
#elif BACKDROP == REFINED
    float found = refined(over_frame(backdrop_values, uv), uv);
#else
    float found = over_frame(backdrop_values, uv).r;
#endif
    float painted = paint_at(uv);
    return mix(found, step(0.0, painted), abs(painted));
#endif
}

float backdrop_coverage(vec2 uv) {
    return coverage_of(backdrop_confidence(uv), BACKDROP);
}

#if BODY_ROWS > 0
// A tile is its left, top, width and height, in texels.
uniform vec4 body_tiles[BODY_ROWS];
uniform vec4 body_factor_tiles[BODY_ROWS];  // Its width is 0 if the body has one distance.
uniform vec2 body_facts[BODY_ROWS];         // its form, and its distance in metres
uniform int body_count;
#define BODY_COUNT (BODY_ROWS == 1 ? 1 : body_count)

#if HAS_BODY_LEVELS
uniform sampler2D body_levels;  // plain masks and mattes
#endif
#if HAS_BODY_COEFFICIENTS
uniform sampler2D body_coefficients;
#endif
#if HAS_BODY_FACTORS
uniform sampler2D body_factors;
#endif

vec4 over_tile(sampler2D atlas, vec4 tile, vec2 uv) {
    vec2 texel = tile.xy + clamp(frame_uv(uv) * tile.zw, vec2(0.5), max(tile.zw - 0.5, 0.5));
    return textureLod(atlas, texel / vec2(textureSize(atlas, 0)), 0.0);
}

float body_coverage(int body, vec2 uv) {
    int form = int(body_facts[body].x);
    float found = 0.0;
#if HAS_BODY_LEVELS
    found = over_tile(body_levels, body_tiles[body], uv).r;
#endif
#if HAS_BODY_COEFFICIENTS
    if (form == REFINED) found = refined(over_tile(body_coefficients, body_tiles[body], uv), uv);
#endif
    return coverage_of(found * (1.0 - max(paint_at(uv), 0.0)), form);
}

float body_distance_m(int body, vec2 uv) {
    float factor = 1.0;
#if HAS_BODY_FACTORS
    vec4 tile = body_factor_tiles[body];
    if (tile.z > 0.0) factor = over_tile(body_factors, tile, uv).r;
#endif
    return body_facts[body].y * factor;
}
#endif

// How much of a pixel any body covers.
float bodies_coverage(vec2 uv) {
    float covered = 0.0;
#if BODY_ROWS > 0
    for (int body = 0; body < BODY_COUNT; body++) covered = max(covered, body_coverage(body, uv));
#endif
    return covered;
}
