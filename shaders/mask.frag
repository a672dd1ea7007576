// White where the layers hide something far away. Bare, the confidence of the layer in the backdrop's place.
#include "layers.glsl"
uniform bool bare;

out vec4 result;

void main() {
    vec2 uv = uv_in_frame();
    float level = bare ? backdrop_confidence(uv) : far_hiding(uv);
    result = vec4(vec3(level), 1.0);
}
