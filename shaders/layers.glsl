// The occlusion rule: visible = product of (1 - hiding * nearer(layer, fragment)).
#include "lens.glsl"
#include "masks.glsl"

const float NEARER_SPAN = 0.02;  // of the layer's distance, to each side

// The shares of a fragment that are left in sight.
struct Visibility {
    float by_backdrop;
    float by_others;
};

float nearer(float layer_m, float fragment_m) {
    return smoothstep(1.0 - NEARER_SPAN, 1.0 + NEARER_SPAN, fragment_m / max(layer_m, 1e-3));
}

vec2 clip_position() {
    return gl_FragCoord.xy / canvas_px * 2.0 - 1.0;
}

#if HAS_DEPTH
uniform sampler2D depth_nearness;  // of all but sky and bodies: 1 / (1 + distance over the unit)
uniform float depth_unit_m;
const vec2 STEP_TAPS_PX[4] = vec2[](vec2(0.9, 0.35), vec2(-0.35, 0.9), vec2(-0.9, -0.35), vec2(0.35, -0.9));
#if HAS_DEPTH_BODIES
uniform sampler2D depth_bodies;  // the nearest body's distance over the unit
#endif

// Depth takes its outlines from the masks: these are the shares of a pixel that are body and
// background. The rest is sky, which is infinitely far.
vec2 depth_shares(float bodies, float backdrop) {
    float body = HAS_DEPTH_BODIES == 1 ? bodies : 0.0;
    return vec2(body, (1.0 - body) * (1.0 - backdrop));
}

// The distances of those two.
vec2 depth_distances_m(vec2 uv) {
    vec2 distances = vec2(0.0, 1.0 / max(over_frame(depth_nearness, uv).r, 1e-6) - 1.0);
#if HAS_DEPTH_BODIES
    distances.x = over_frame(depth_bodies, uv).r;
#endif
    return depth_unit_m * distances;
}

#if HAS_SUPPORT
uniform sampler2D depth_uncertainty;  // of a distance, as a share of it
uniform vec3 support;  // the plane that the object stands on: dot(support, point) is 1 there

const float LEAST_CLEARANCE = 0.04;  // of the eye's height

// A surface hides a standing object only if it rises clear of their ground, and is surely nearer.
float surface_nearer(float surface_m, float fragment_m, vec2 uv) {
    float uncertainty = over_frame(depth_uncertainty, uv).r;
    float height = 1.0 - surface_m * dot(support, normalize(ray_through(clip_position())));
    float clearance = LEAST_CLEARANCE + uncertainty;
    float ahead = (fragment_m / max(surface_m, 1e-3) - 1.0) / uncertainty;
    return smoothstep(clearance, 1.5 * clearance, height) * smoothstep(0.5, 1.5, ahead);
}
#else
float surface_nearer(float surface_m, float fragment_m, vec2 uv) {
    return nearer(surface_m, fragment_m);
}
#endif
#endif

#if HAS_TERRAIN
#include "terrain.glsl"
#endif
#if HAS_BACKDROP_FACTORS
uniform sampler2D backdrop_factors;
#endif
uniform float backdrop_distance_m;

// The picture says where land is. With a factor of 0, the terrain says how far, if it can.
float land_distance_m(vec2 uv, float by_terrain_m) {
    float factor = 1.0;
#if HAS_BACKDROP_FACTORS
    factor = over_frame(backdrop_factors, uv).r;
#endif
    if (HAS_TERRAIN == 1 && factor <= 0.0) return by_terrain_m > 0.0 ? by_terrain_m : backdrop_distance_m;
    return backdrop_distance_m * factor;
}

Visibility visibility_at(vec2 uv, float distance_m) {
    Visibility seen = Visibility(1.0, 1.0);
    vec2 earth = vec2(1.0, 0.0);
#if HAS_TERRAIN
    earth = by_terrain(clip_position(), distance_m);
    earth.x = max(earth.x, abs(paint_at(uv)));  // Paint always wins.
#endif
    float backdrop = 0.0;
#if BACKDROP != ABSENT
    backdrop = backdrop_coverage(uv);
    seen.by_backdrop -= (1.0 - backdrop) * nearer(land_distance_m(uv, earth.y), distance_m);
#endif
    float bodies = 0.0;
#if BODY_ROWS > 0
    for (int body = 0; body < BODY_COUNT; body++) {
        float covered = body_coverage(body, uv);
        bodies = max(bodies, covered);
        seen.by_others *= 1.0 - covered * nearer(body_distance_m(body, uv), distance_m);
    }
#endif
    seen.by_others *= min(earth.x / max(seen.by_backdrop, 1e-4), 1.0);
#if HAS_DEPTH
    vec2 depths_m = depth_distances_m(uv);
    vec2 before = vec2(nearer(depths_m.x, distance_m), surface_nearer(depths_m.y, distance_m, uv));
#if HAS_FINE_DEPTH
    // A step at the picture's own size is sampled several times, or it would be jagged.
    for (int tap = 0; tap < 4; tap++) {
        vec2 aside = STEP_TAPS_PX[tap] / vec2(textureSize(depth_nearness, 0)) / (part.zw - part.xy);
        before.y += surface_nearer(depth_distances_m(uv + aside).y, distance_m, uv);
    }
    before.y /= 5.0;
#endif
    // A mask and depth speak of the same outline, so the stricter counts, not both.
    float by_depth = 1.0 - dot(depth_shares(bodies, backdrop), before);
    seen.by_others = min(seen.by_others, by_depth / max(seen.by_backdrop, 1e-4));
#endif
    return seen;
}

float visible_share(vec2 uv, float distance_m) {
    Visibility seen = visibility_at(uv, distance_m);
    return seen.by_backdrop * seen.by_others;
}

// How much the layers hide of something far away. Depth hides it all, so it counts by its nearness.
float far_hiding(vec2 uv) {
#if HAS_DEPTH
    vec2 nearness = 1.0 / (1.0 + depth_distances_m(uv) / depth_unit_m);
    return min(2.0 * dot(depth_shares(bodies_coverage(uv), backdrop_coverage(uv)), nearness), 1.0);
#else
    return 1.0 - visible_share(uv, 1e9);
#endif
}
