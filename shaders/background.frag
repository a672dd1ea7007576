// Lays another background over all but the people. Alpha is multiplied in.
#include "layers.glsl"
uniform sampler2D fill;
uniform sampler2D surroundings;  // the real background, blurred, and continued behind the people
uniform vec4 fill_part;  // the canvas's corners in the fill

out vec4 result;

const float CHOKE = 0.3;  // of a person's share: the fringe that is left to the background

void main() {
    vec2 place = place_in_frame();
    float person = decided(confidence(SLOT(0), place));
    if (REPLACES == 0) {
        result = vec4(small(surroundings, place).rgb, 1.0) * (1.0 - person);
        return;
    }
    float kept = smoothstep(CHOKE, 1.0, person);
    vec3 colour = textureLod(fill, mix(fill_part.xy, fill_part.zw, gl_FragCoord.xy / canvas_px), 0.0).rgb;
    // A mixed pixel still holds some of the real background. Taking that out leaves no halo.
    vec3 seen = textureLod(guide, place, 0.0).rgb, behind = small(surroundings, place).rgb;
    vec3 unmixed = clamp(seen + (seen - behind) * min(1.0 / max(person, 0.1) - 1.0, 0.5), 0.0, 1.0);
    result = kept == 1.0 ? vec4(0.0) : vec4(mix(colour, unmixed, kept), 1.0);
}
