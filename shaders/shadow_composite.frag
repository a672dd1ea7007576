// Multiplies the picture by the light that a shadow leaves, blurred as the shutter would blur it.
#include "colour.glsl"
#include "object_buffer.glsl"
uniform vec2 buffer_scale;  // its pixels for each of the canvas's
uniform vec2 reach_px;  // from a pixel to one end of its streak
uniform int taps;
uniform bool alone;

out vec4 result;

void main() {
    vec3 lost = vec3(0.0);
    for (int tap = 0; tap < taps; tap++) {
        float along = (2.0 * float(tap) + 1.0) / float(taps) - 1.0;
        lost += colour_at((gl_FragCoord.xy + along * reach_px) * buffer_scale).rgb;
    }
    lost /= float(taps);
    result = alone ? vec4(0.0, 0.0, 0.0, luminance(lost)) : vec4(1.0 - lost, 1.0);
}
