// The occlusion rule: visible = product of (1 - hiding * nearer(layer, fragment)).
// Up to four layers take a slot each. For slot N, STATE_N says what its textures hold, HIDES_N is
// its rule, and FACTORS_N says whether its distance varies over the frame.
#include "part.glsl"
uniform sampler2D guide;
uniform sampler2D paint;  // 1 where the user says sky, and 0 where they say not
// Values are, by the state: confidence, coefficients, or the classes that count.
uniform sampler2D values_0, values_1, values_2, values_3;
uniform usampler2D labels_0, labels_1, labels_2, labels_3;
uniform sampler2D factors_0, factors_1, factors_2, factors_3;
uniform vec4 layer_distance_m;  // for depth, of its unit
uniform float threshold;
uniform float softness;
uniform vec2 canvas_px;

const int PLAIN = 1, REFINED = 2, LABELLED = 3;
const int NOTHING = 0, OUTSIDE = 1, INSIDE = 2, BY_DEPTH = 3;
const float NEARER_SPAN = 0.02;  // of the layer's distance, to each side

#define SLOT(n) HIDES_##n, STATE_##n, values_##n, labels_##n
#define DISTANCE(n) layer_distance_m[n] * (FACTORS_##n == 1 ? small(factors_##n, place).r : 1.0)
#define ANY_HIDES(rule) (HIDES_0 == rule || HIDES_1 == rule || HIDES_2 == rule || HIDES_3 == rule)

vec2 place_in_frame() {
    return unmirrored(gl_FragCoord.xy / canvas_px);
}

// Compares the four nearest labels and filters after, so edges are smooth and no class is invented.
float picked(usampler2D labels, sampler2D chosen, vec2 place) {
    ivec2 size = textureSize(labels, 0);
    vec2 at = mix(part.xy, part.zw, place) * vec2(size) - 0.5;
    float sum = 0.0;
    for (int tap = 0; tap < 4; tap++) {
        vec2 texel = floor(at) + vec2(tap & 1, tap >> 1), weight = 1.0 - abs(at - texel);
        int label = int(texelFetch(labels, clamp(ivec2(texel), ivec2(0), size - 1), 0).r);
        sum += weight.x * weight.y * texelFetch(chosen, ivec2(label & 255, label >> 8), 0).r;
    }
    return sum;
}

float found_by_model(int state, sampler2D values, usampler2D labels, vec2 place) {
    if (state == PLAIN) return small(values, place).r;
    if (state == LABELLED) return picked(labels, values, place);
    // The last step of the guided filter (He, Sun and Tang, 2010), at the picture's full size.
    vec4 colour = vec4(textureLod(guide, place, 0.0).rgb, 1.0);
    return clamp(dot(small(values, place), colour), 0.0, 1.0);
}

// With the user's paint. For depth it is a nearness: 1 / (1 + distance over the unit).
float confidence(int hides, int state, sampler2D values, usampler2D labels, vec2 place) {
    if (hides == NOTHING) return 0.0;
    float found = found_by_model(state, values, labels, place);
    if (HAS_PAINT == 0 || hides == BY_DEPTH) return found;
    float said = max((small(paint, place).r * 255.0 - 128.0) / 127.0, -1.0);  // -1 is "not sky"
    return hides == OUTSIDE ? mix(found, step(0.0, said), abs(said)) : found * (1.0 - max(said, 0.0));
}

// The fade narrows near 0 and 1, so that a sure pixel is always wholly shown or wholly hidden.
float decided(float level) {
    float reach = max(min(softness / 2.0, min(threshold, 1.0 - threshold)), 1e-4);
    return clamp((level - threshold) / (2.0 * reach) + 0.5, 0.0, 1.0);
}

float nearer(float layer_m, float fragment_m) {
    return smoothstep(1.0 - NEARER_SPAN, 1.0 + NEARER_SPAN, fragment_m / max(layer_m, 1e-3));
}

vec2 passing_one(int hides, int state, sampler2D values, usampler2D labels,
                 float layer_m, vec2 place, float distance_m) {
    if (hides == NOTHING) return vec2(1.0);
    float level = confidence(hides, state, values, labels, place);
    if (hides == OUTSIDE) return vec2(1.0 - (1.0 - decided(level)) * nearer(layer_m, distance_m), 1.0);
    if (hides == INSIDE) return vec2(1.0, 1.0 - decided(level) * nearer(layer_m, distance_m));
    return vec2(1.0, 1.0 - nearer(layer_m * (1.0 / max(level, 1e-6) - 1.0), distance_m));
}

// The share of a fragment that a backdrop such as the sky lets through, and that the others do.
vec2 passing(vec2 place, float distance_m) {
    return passing_one(SLOT(0), DISTANCE(0), place, distance_m)
         * passing_one(SLOT(1), DISTANCE(1), place, distance_m)
         * passing_one(SLOT(2), DISTANCE(2), place, distance_m)
         * passing_one(SLOT(3), DISTANCE(3), place, distance_m);
}

float nearness(int hides, int state, sampler2D values, usampler2D labels, vec2 place) {
    return hides == BY_DEPTH ? small(values, place).r : 0.0;
}

// How much the layers hide of something far away. Depth hides it all, so it counts by its nearness.
float far_hiding(vec2 place) {
    if (ANY_HIDES(BY_DEPTH)) {
        float near = nearness(SLOT(0), place) + nearness(SLOT(1), place)
                   + nearness(SLOT(2), place) + nearness(SLOT(3), place);
        return min(2.0 * near, 1.0);
    }
    vec2 shares = passing(place, 1e9);
    return 1.0 - shares.x * shares.y;
}
