// A wash over what the layers hide, and a line along its edge. Alpha is multiplied in.
#include "layers.glsl"
uniform vec3 tint;

out vec4 result;

void main() {
    float hidden = far_hiding(uv_in_frame());
    float to_edge_px = abs(hidden - 0.5) / max(fwidth(hidden), 1e-4);
    result = vec4(tint, 1.0) * max(0.22 * hidden, clamp(1.5 - to_edge_px, 0.0, 0.9));
}
