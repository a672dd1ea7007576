// Darkens the picture by a map that lies on the ground.
#include "occlusion.glsl"
uniform sampler2D darkness;

in vec2 in_card;
in vec3 position_m;
out vec4 result;

void main() {
    float depth = textureLod(darkness, in_card * vec2(0.5, -0.5) + 0.5, 0.0).r;
    if (depth < 0.004) discard;
    result = occluded(vec3(0.0), depth, length(position_m), vec3(0.0));
}
