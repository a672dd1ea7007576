// The occlusion rule: visible = product of (1 - hiding * nearer(layer, fragment)).
// In each pair, x is the sky and y the person.
uniform sampler2D guide;
uniform sampler2D sky_confidence;
uniform sampler2D sky_coefficients;
uniform sampler2D person_confidence;
uniform sampler2D person_coefficients;
uniform ivec2 layer_state;
uniform vec2 layer_distance_m;
uniform bvec2 hidden_by;
uniform float threshold;
uniform float softness;
uniform bool mirrored;
uniform vec2 canvas_px;

const int ABSENT = 0, PLAIN = 1, REFINED = 2;
const float NEARER_SPAN = 0.02;  // of the layer's distance, to each side

vec2 place_in_frame() {
    vec2 place = gl_FragCoord.xy / canvas_px;
    return vec2(mirrored ? 1.0 - place.x : place.x, place.y);
}

// The last step of the guided filter (He, Sun and Tang, 2010), at the picture's full size.
float confidence(int state, sampler2D plain, sampler2D coefficients, vec2 place) {
    if (state == ABSENT) return 0.0;
    if (state == PLAIN) return textureLod(plain, place, 0.0).r;
    vec4 colour = vec4(textureLod(guide, place, 0.0).rgb, 1.0);
    return clamp(dot(textureLod(coefficients, place, 0.0), colour), 0.0, 1.0);
}

// The fade narrows near 0 and 1, so that a sure pixel is always wholly shown or wholly hidden.
float decided(float confidence) {
    float reach = max(min(softness / 2.0, min(threshold, 1.0 - threshold)), 1e-4);
    return clamp((confidence - threshold) / (2.0 * reach) + 0.5, 0.0, 1.0);
}

float nearer(float layer_m, float fragment_m) {
    return smoothstep(1.0 - NEARER_SPAN, 1.0 + NEARER_SPAN, fragment_m / max(layer_m, 1e-3));
}

// The share of a fragment that each layer lets through.
vec2 passing(vec2 place, float distance_m) {
    vec2 hiding = vec2(0.0);
    if (hidden_by.x && layer_state.x != ABSENT) {
        float sky = confidence(layer_state.x, sky_confidence, sky_coefficients, place);
        hiding.x = (1.0 - decided(sky)) * nearer(layer_distance_m.x, distance_m);
    }
    if (hidden_by.y && layer_state.y != ABSENT) {
        float person = confidence(layer_state.y, person_confidence, person_coefficients, place);
        hiding.y = decided(person) * nearer(layer_distance_m.y, distance_m);
    }
    return 1.0 - hiding;
}
