// A picture whose alpha is multiplied in. From behind it reads the right way round too.
#include "occlusion.glsl"
uniform sampler2D face;
uniform mat4 camera_from_object;

in vec2 in_card;
in vec3 position_m;
out vec4 result;

void main() {
    float side = dot(camera_from_object[1].xyz, position_m) > 0.0 ? 0.5 : -0.5;
    vec4 seen = texture(face, in_card * vec2(side, -0.5) + 0.5, log2(filter_px) - 0.5);
    vec2 inside = clamp((1.0 - abs(in_card)) / max(fwidth(in_card) * filter_px, 1e-6) + 0.5, 0.0, 1.0);
    vec3 colour = seen.rgb / max(seen.a, 1e-4) * exposure;
    result = occluded(colour, seen.a * inside.x * inside.y, length(position_m), sky_behind());
}
