// A colour for each class, to blend over the picture. Alpha is multiplied in.
#include "part.glsl"
uniform usampler2D labels;

in vec2 uv;
out vec4 result;

const uint NO_CLASS = 65535u;

void main() {
    uint label = texture(labels, frame_uv(unmirrored(uv))).r;
    // Steps of the golden ratio keep neighbouring numbers far apart in hue.
    float hue = fract(0.6 + float(label) * 0.618034);
    vec3 colour = clamp(abs(fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
    result = label == NO_CLASS ? vec4(0.0) : vec4(colour * (1.0 - 0.2 * float(label % 3u)), 1.0) * 0.6;
}
