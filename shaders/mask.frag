// White where the layers hide something far away. Bare, the first layer's own confidence.
#include "layers.glsl"
uniform bool bare;

out vec4 result;

void main() {
    vec2 place = place_in_frame();
    float level;
    if (bare) {
        level = confidence(layer_state.x, sky_confidence, sky_coefficients, place);
    } else {
        vec2 shares = passing(place, 1e9);
        level = 1.0 - shares.x * shares.y;
    }
    result = vec4(vec3(level), 1.0);
}
