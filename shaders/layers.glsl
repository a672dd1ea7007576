// The occlusion rule: visible = product of (1 - hiding * nearer(layer, fragment)).
// Up to four masks take a slot each. For slot N, STATE_N says what its textures hold, HIDES_N is
// its rule, and FACTORS_N says whether its distance varies over the frame.
#include "lens.glsl"
#include "part.glsl"
#include "terrain.glsl"
uniform sampler2D guide;
uniform sampler2D paint;  // 1 where the user says sky, and 0 where they say not
// Values are, by the state: confidence, coefficients, or the classes that count.
uniform sampler2D values_0, values_1, values_2, values_3;
uniform usampler2D labels_0, labels_1, labels_2, labels_3;
uniform sampler2D factors_0, factors_1, factors_2, factors_3;
uniform vec4 layer_distance_m;
uniform sampler2D depth_nearness;  // of all but sky and bodies: 1 / (1 + distance over the unit)
uniform sampler2D depth_bodies;  // the nearest body's distance over the unit
uniform float depth_unit_m;
uniform sampler2D depth_uncertainty;  // of a distance, as a share of it
uniform vec3 support;  // the plane that the object stands on: dot(support, point) is 1 there
uniform float threshold;
uniform float softness;
uniform vec2 canvas_px;

const int PLAIN = 1, REFINED = 2, LABELLED = 3;
const int NOTHING = 0, OUTSIDE = 1, INSIDE = 2;
const float NEARER_SPAN = 0.02;  // of the layer's distance, to each side

#define SLOT(n) HIDES_##n, STATE_##n, values_##n, labels_##n
#define FACTOR(n) (FACTORS_##n == 1 ? small(factors_##n, place).r : 1.0)
#define DISTANCE(n) distance_of(HIDES_##n, layer_distance_m[n], FACTOR(n), earth.y)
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

// From -1, where the user says "not sky", to 1.
float said_at(vec2 place) {
    return HAS_PAINT == 1 ? max((small(paint, place).r * 255.0 - 128.0) / 127.0, -1.0) : 0.0;
}

// With the user's paint.
float confidence(int hides, int state, sampler2D values, usampler2D labels, vec2 place) {
    if (hides == NOTHING) return 0.0;
    float found = found_by_model(state, values, labels, place);
    if (HAS_PAINT == 0) return found;
    float said = said_at(place);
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
    return vec2(1.0, 1.0 - decided(level) * nearer(layer_m, distance_m));
}

float share_of(int rule, int hides, int state, sampler2D values, usampler2D labels, vec2 place) {
    return hides == rule ? decided(confidence(hides, state, values, labels, place)) : 0.0;
}

// How much of a pixel the classes of one rule cover.
float covered(int rule, vec2 place) {
    return max(max(share_of(rule, SLOT(0), place), share_of(rule, SLOT(1), place)),
               max(share_of(rule, SLOT(2), place), share_of(rule, SLOT(3), place)));
}

// Depth takes its outlines from the masks. The rest of a pixel is sky, which is infinitely far.
vec2 body_and_background(vec2 place) {
    float body = HAS_BODIES == 1 ? covered(INSIDE, place) : 0.0;
    return vec2(body, (1.0 - body) * (1.0 - covered(OUTSIDE, place)));
}

float body_m(vec2 place) {
    return HAS_BODIES == 1 ? depth_unit_m * small(depth_bodies, place).r : 0.0;
}

float background_m(vec2 place) {
    return depth_unit_m * (1.0 / max(small(depth_nearness, place).r, 1e-6) - 1.0);
}

#ifdef STANDS
const float LEAST_CLEARANCE = 0.04;  // of the eye's height

// A surface hides a standing object only if it rises clear of their ground, and is surely nearer.
float background_nearer(vec2 place, float fragment_m) {
    float surface_m = background_m(place), uncertainty = small(depth_uncertainty, place).r;
    vec3 ray = normalize(ray_through(gl_FragCoord.xy / canvas_px * 2.0 - 1.0));
    float height = 1.0 - surface_m * dot(support, ray);
    float clearance = LEAST_CLEARANCE + uncertainty;
    float ahead = (fragment_m / max(surface_m, 1e-3) - 1.0) / uncertainty;
    return smoothstep(clearance, 1.5 * clearance, height) * smoothstep(0.5, 1.5, ahead);
}
#else
float background_nearer(vec2 place, float fragment_m) {
    return nearer(background_m(place), fragment_m);
}
#endif

// The picture says where land is. With a factor of 0, the terrain says how far, if it can.
float distance_of(int hides, float layer_m, float factor, float by_terrain_m) {
#ifdef HAS_TERRAIN
    if (hides == OUTSIDE && factor <= 0.0) return by_terrain_m > 0.0 ? by_terrain_m : layer_m;
#endif
    return layer_m * factor;
}

// The share of a fragment that a backdrop such as the sky lets through, and that the others do.
vec2 passing(vec2 place, float distance_m) {
    vec2 earth = vec2(1.0, 0.0);
#ifdef HAS_TERRAIN
    earth = by_terrain(gl_FragCoord.xy / canvas_px * 2.0 - 1.0, distance_m);
    earth.x = max(earth.x, abs(said_at(place)));  // paint always wins
#endif
    vec2 shares = passing_one(SLOT(0), DISTANCE(0), place, distance_m)
                * passing_one(SLOT(1), DISTANCE(1), place, distance_m)
                * passing_one(SLOT(2), DISTANCE(2), place, distance_m)
                * passing_one(SLOT(3), DISTANCE(3), place, distance_m);
    shares.y *= min(earth.x / max(shares.x, 1e-4), 1.0);
    if (HAS_DEPTH == 0) return shares;
    vec2 before = vec2(nearer(body_m(place), distance_m), background_nearer(place, distance_m));
    // A mask and depth speak of the same outline, so the stricter counts, not both.
    float by_depth = 1.0 - dot(body_and_background(place), before);
    return vec2(shares.x, min(shares.y, min(by_depth / max(shares.x, 1e-4), 1.0)));
}

// How much the layers hide of something far away. Depth hides it all, so it counts by its nearness.
float far_hiding(vec2 place) {
    if (HAS_DEPTH == 1) {
        vec2 nearness = 1.0 / (1.0 + vec2(body_m(place), background_m(place)) / depth_unit_m);
        return min(2.0 * dot(body_and_background(place), nearness), 1.0);
    }
    vec2 shares = passing(place, 1e9);
    return 1.0 - shares.x * shares.y;
}
