// An oval that darkens the picture, most at its middle.
#include "occlusion.glsl"
uniform float darkness;

in vec2 in_card;
in vec3 position_m;
out vec4 result;

void main() {
    float depth = smoothstep(0.0, 1.0, 1.0 - length(in_card));
    result = occluded(vec3(0.0), darkness * depth, length(position_m), vec3(0.0));
}
