// Lays another background over all but the foreground's bodies. Alpha is multiplied in.
#include "layers.glsl"
// The real background, blurred, and continued behind the bodies. If that is replaced and the bodies'
// own colours are known, it is instead how much of the new one's light wraps around them.
uniform sampler2D surroundings;
#if REPLACES
uniform sampler2D fill;
uniform vec4 fill_part;  // the canvas's corners in the fill
uniform float choke;  // of a body's coverage: the fringe that is left to the background

const float GLOW_REACH = 0.012;  // of the canvas: how far away the light that wraps comes from

vec3 fill_at(vec2 aside) {
    return textureLod(fill, mix(fill_part.xy, fill_part.zw, gl_FragCoord.xy / canvas_px + aside), 0.0).rgb;
}
#endif

out vec4 result;

void main() {
    vec2 uv = uv_in_frame();
    float covered = bodies_coverage(uv);
    vec3 behind = over_frame(surroundings, uv).rgb;
    vec3 seen = textureLod(guide, uv, 0.0).rgb;
#if REPLACES && HAS_FOREGROUND
    vec2 aslant = vec2(GLOW_REACH, -GLOW_REACH);
    vec3 glow = (fill_at(aslant.xx) + fill_at(aslant.xy) + fill_at(aslant.yx) + fill_at(aslant.yy)) / 4.0;
    vec3 wrapped = 1.0 - (1.0 - seen) * (1.0 - glow * behind.r);
    result = vec4(mix(fill_at(vec2(0.0)), wrapped, covered), 1.0);
#elif REPLACES
    float kept = choke > 0.0 ? smoothstep(choke, 1.0, covered) : covered;
    // A mixed pixel still holds some of the real background. Taking that out leaves no halo.
    vec3 unmixed = clamp(seen + (seen - behind) * min(1.0 / max(covered, 0.1) - 1.0, 0.5), 0.0, 1.0);
    result = kept == 1.0 ? vec4(0.0) : vec4(mix(fill_at(vec2(0.0)), unmixed, kept), 1.0);
#elif HAS_FOREGROUND
    result = vec4(mix(behind, seen, covered), 1.0);
#else
    result = vec4(behind, 1.0) * (1.0 - covered);
#endif
}
