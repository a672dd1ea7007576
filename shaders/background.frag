// Lays another background over all but the foreground's bodies. Alpha is multiplied in.
#include "layers.glsl"
uniform sampler2D surroundings;  // the real background, blurred, and continued behind the bodies
#if REPLACES
uniform sampler2D fill;
uniform vec4 fill_part;  // the canvas's corners in the fill
uniform float choke;  // of a body's coverage: the fringe that is left to the background
#endif

out vec4 result;

void main() {
    vec2 uv = uv_in_frame();
    float covered = bodies_coverage(uv);
    vec3 behind = over_frame(surroundings, uv).rgb;
#if REPLACES
    float kept = choke > 0.0 ? smoothstep(choke, 1.0, covered) : covered;
    vec3 colour = textureLod(fill, mix(fill_part.xy, fill_part.zw, gl_FragCoord.xy / canvas_px), 0.0).rgb;
    // A mixed pixel still holds some of the real background. Taking that out leaves no halo.
    vec3 seen = textureLod(guide, uv, 0.0).rgb;
    vec3 unmixed = clamp(seen + (seen - behind) * min(1.0 / max(covered, 0.1) - 1.0, 0.5), 0.0, 1.0);
    result = kept == 1.0 ? vec4(0.0) : vec4(mix(colour, unmixed, kept), 1.0);
#else
    result = vec4(behind, 1.0) * (1.0 - covered);
#endif
}
