// The occlusion rule: visible = product of (1 - hiding * nearer(layer, fragment)).
// SKY, PERSON and DEPTH are each layer's state, and HAS_... say which other textures there are.
#include "part.glsl"
uniform sampler2D guide;
uniform sampler2D sky_values;  // by the state: confidence, coefficients, or the classes that count
uniform usampler2D sky_labels;
uniform sampler2D person_values;
uniform usampler2D person_labels;
uniform sampler2D depth_values;  // nearness: 1 / (1 + distance over the layer's)
uniform sampler2D person_factors;  // each person's distance, over the layer's
uniform sampler2D land_factors;  // likewise for far hills and the sea
uniform sampler2D corrections;  // 1 where the user says sky, and 0 where they say not
uniform vec3 layer_distance_m;  // of the skyline, the person, and depth's unit
uniform float threshold;
uniform float softness;
uniform vec2 canvas_px;

const int ABSENT = 0, PLAIN = 1, REFINED = 2, LABELLED = 3;
const float NEARER_SPAN = 0.02;  // of the layer's distance, to each side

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

float confidence(int state, sampler2D values, usampler2D labels, vec2 place) {
    if (state == ABSENT) return 0.0;
    if (state == PLAIN) return small(values, place).r;
    if (state == LABELLED) return picked(labels, values, place);
    // The last step of the guided filter (He, Sun and Tang, 2010), at the picture's full size.
    vec4 colour = vec4(textureLod(guide, place, 0.0).rgb, 1.0);
    return clamp(dot(small(values, place), colour), 0.0, 1.0);
}

// From -1 for "not sky" to 1 for "sky".
float correction_at(vec2 place) {
    if (HAS_CORRECTIONS == 0) return 0.0;
    return max((small(corrections, place).r * 255.0 - 128.0) / 127.0, -1.0);
}

float sky_at(vec2 place) {
    float said = correction_at(place);
    return mix(confidence(SKY, sky_values, sky_labels, place), step(0.0, said), abs(said));
}

float person_at(vec2 place) {
    float found = confidence(PERSON, person_values, person_labels, place);
    return found * (1.0 - max(correction_at(place), 0.0));
}

// The fade narrows near 0 and 1, so that a sure pixel is always wholly shown or wholly hidden.
float decided(float confidence) {
    float reach = max(min(softness / 2.0, min(threshold, 1.0 - threshold)), 1e-4);
    return clamp((confidence - threshold) / (2.0 * reach) + 0.5, 0.0, 1.0);
}

float nearer(float layer_m, float fragment_m) {
    return smoothstep(1.0 - NEARER_SPAN, 1.0 + NEARER_SPAN, fragment_m / max(layer_m, 1e-3));
}

// The share of a fragment that the sky layer lets through, and the share that the others do.
vec2 passing(vec2 place, float distance_m) {
    vec3 hiding = vec3(0.0);
    if (SKY != ABSENT) {
        float factor = HAS_LAND_FACTORS == 1 ? small(land_factors, place).r : 1.0;
        hiding.x = (1.0 - decided(sky_at(place))) * nearer(layer_distance_m.x * factor, distance_m);
    }
    if (PERSON != ABSENT) {
        float factor = HAS_PERSON_FACTORS == 1 ? small(person_factors, place).r : 1.0;
        hiding.y = decided(person_at(place)) * nearer(layer_distance_m.y * factor, distance_m);
    }
    if (DEPTH != ABSENT) {
        float nearness = max(small(depth_values, place).r, 1e-6);
        hiding.z = nearer(layer_distance_m.z * (1.0 / nearness - 1.0), distance_m);
    }
    return vec2(1.0 - hiding.x, (1.0 - hiding.y) * (1.0 - hiding.z));
}

// How much the layers hide of something far away. Depth hides it all, so it counts by its nearness.
float far_hiding(vec2 place) {
    if (DEPTH != ABSENT) return min(2.0 * small(depth_values, place).r, 1.0);
    vec2 shares = passing(place, 1e9);
    return 1.0 - shares.x * shares.y;
}
