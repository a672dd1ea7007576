// Puts the object buffer into the picture: lens distortion, a slight blur, the tone curve, and `occluded`.
#include "object_buffer.glsl"
#include "occlusion.glsl"
#if DEPTH_SAMPLES > 0
uniform sampler2DMS buffer_depth;
#else
uniform sampler2D buffer_depth;
#endif
uniform vec4 buffer_box_px;  // its corners on a canvas with no distortion
uniform vec2 buffer_scale;  // its pixels for each of the canvas's
uniform vec4 spread_px;  // two bilinear taps, with two more opposite them
uniform float own_forward_m;  // for clear parts and blurred edges, which have no depth

out vec4 result;

// Where a pixel of the canvas lies in the buffer. The buffer's lens is an ideal one.
vec2 in_buffer_px() {
    vec2 ideal_px = gl_FragCoord.xy;
#ifdef DISTORTED
    vec2 clip = (clip_from_camera * vec4(ray_through(clip_position()), 1.0)).xy;
    ideal_px = (clip * 0.5 + 0.5) * canvas_px;
    if (ideal_px != clamp(ideal_px, buffer_box_px.xy, buffer_box_px.zw - 0.01)) discard;
#endif
    return (ideal_px - buffer_box_px.xy) * buffer_scale;
}

vec4 softened(vec2 at_px) {
#if SPREADS
    return (colour_at(at_px + spread_px.xy) + colour_at(at_px - spread_px.xy)
          + colour_at(at_px + spread_px.zw) + colour_at(at_px - spread_px.zw)) / 4.0;
#else
    return colour_at(at_px);
#endif
}

// Of the nearest sample.
float distance_at_m(vec2 at_px) {
    float depth = texelFetch(buffer_depth, ivec2(at_px), 0).r;
    for (int i = 1; i < DEPTH_SAMPLES; i++) depth = min(depth, texelFetch(buffer_depth, ivec2(at_px), i).r);
    float per_forward = length(ray_through(clip_position()));
    if (depth == 1.0) return own_forward_m * per_forward;
    if (RASTERISED_DEPTH == 0) return mix(range_m.x, range_m.y, depth);
    return range_m.x * range_m.y / mix(range_m.y, range_m.x, depth) * per_forward;
}

void main() {
    vec2 at_px = in_buffer_px();
    vec4 seen = softened(at_px);
    if (seen.a <= 0.0) discard;
    vec3 colour = seen.rgb / seen.a;
    if (TONE_MAPS == 1) colour = tone_mapped(colour);
    result = occluded(colour, seen.a, distance_at_m(at_px), sky_behind());
}
