// The occlusion rule: visible = product of (1 - hiding * nearer(layer, fragment)).
// In each triple, x is the sky, y the person and z depth.
uniform sampler2D guide;
uniform sampler2D sky_confidence;
uniform sampler2D sky_coefficients;
uniform usampler2D sky_labels;
uniform sampler2D sky_chosen;  // 256 by 256: whether each class counts
uniform sampler2D person_confidence;
uniform sampler2D person_coefficients;
uniform usampler2D person_labels;
uniform sampler2D person_chosen;
uniform sampler2D person_factors;  // each person's distance, over the layer's
uniform sampler2D depth_confidence;  // nearness: 1 / (1 + distance over the layer's)
uniform ivec3 layer_state;
uniform vec3 layer_distance_m;
uniform bvec3 hidden_by;
uniform float threshold;
uniform float softness;
uniform bool mirrored;
uniform vec2 canvas_px;

const int ABSENT = 0, PLAIN = 1, REFINED = 2, LABELLED = 3;
const float NEARER_SPAN = 0.02;  // of the layer's distance, to each side

vec2 place_in_frame() {
    vec2 place = gl_FragCoord.xy / canvas_px;
    return vec2(mirrored ? 1.0 - place.x : place.x, place.y);
}

// Compares the four nearest labels and filters after, so edges are smooth and no class is invented.
float picked(usampler2D labels, sampler2D chosen, vec2 place) {
    ivec2 size = textureSize(labels, 0);
    vec2 at = place * vec2(size) - 0.5;
    float sum = 0.0;
    for (int tap = 0; tap < 4; tap++) {
        vec2 texel = floor(at) + vec2(tap & 1, tap >> 1), weight = 1.0 - abs(at - texel);
        int label = int(texelFetch(labels, clamp(ivec2(texel), ivec2(0), size - 1), 0).r);
        sum += weight.x * weight.y * texelFetch(chosen, ivec2(label & 255, label >> 8), 0).r;
    }
    return sum;
}

float confidence(int state, sampler2D plain, sampler2D coefficients, usampler2D labels,
                 sampler2D chosen, vec2 place) {
    if (state == ABSENT) return 0.0;
    if (state == PLAIN) return textureLod(plain, place, 0.0).r;
    if (state == LABELLED) return picked(labels, chosen, place);
    // The last step of the guided filter (He, Sun and Tang, 2010), at the picture's full size.
    vec4 colour = vec4(textureLod(guide, place, 0.0).rgb, 1.0);
    return clamp(dot(textureLod(coefficients, place, 0.0), colour), 0.0, 1.0);
}

float sky_at(vec2 place) {
    return confidence(layer_state.x, sky_confidence, sky_coefficients, sky_labels, sky_chosen, place);
}

float person_at(vec2 place) {
    return confidence(layer_state.y, person_confidence, person_coefficients, person_labels,
                      person_chosen, place);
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
    if (hidden_by.x && layer_state.x != ABSENT) {
        float sky = sky_at(place);
        hiding.x = (1.0 - decided(sky)) * nearer(layer_distance_m.x, distance_m);
    }
    if (hidden_by.y && layer_state.y != ABSENT) {
        float person = person_at(place);
        float person_m = layer_distance_m.y * textureLod(person_factors, place, 0.0).r;
        hiding.y = decided(person) * nearer(person_m, distance_m);
    }
    if (hidden_by.z && layer_state.z != ABSENT) {
        float nearness = max(textureLod(depth_confidence, place, 0.0).r, 1e-6);
        hiding.z = nearer(layer_distance_m.z * (1.0 / nearness - 1.0), distance_m);
    }
    return vec2(1.0 - hiding.x, (1.0 - hiding.y) * (1.0 - hiding.z));
}

// How much the layers hide of something far away. Depth hides it all, so it counts by its nearness.
float far_hiding(vec2 place) {
    if (hidden_by.z && layer_state.z != ABSENT) {
        return min(2.0 * textureLod(depth_confidence, place, 0.0).r, 1.0);
    }
    vec2 shares = passing(place, 1e9);
    return 1.0 - shares.x * shares.y;
}
