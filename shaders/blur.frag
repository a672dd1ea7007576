// Blurs the object buffer along a line: evenly, as a shutter does, or by a Gaussian.
#include "object_buffer.glsl"
uniform int taps;
uniform float falloff;  // The weight at each end is exp(-falloff).

in vec2 reach_px;
out vec4 result;

void main() {
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int tap = 0; tap < taps; tap++) {
        float along = (2.0 * float(tap) + 1.0) / float(taps) - 1.0;
        float weight = exp(-falloff * along * along);
        sum += weight * colour_at(gl_FragCoord.xy + along * reach_px);
        total += weight;
    }
    result = sum / total;
}
