// White where the layers hide something far away. Bare, the first layer's own confidence.
#include "layers.glsl"
uniform bool bare;

out vec4 result;

void main() {
    vec2 place = place_in_frame();
    float level = bare ? confidence(SLOT(0), place) : far_hiding(place);
    result = vec4(vec3(level), 1.0);
}
