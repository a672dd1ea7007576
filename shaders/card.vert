// A rectangle in the object's x-z plane, with room for its antialiased edge.
#include "boxes.glsl"
#include "lens.glsl"
uniform mat4 camera_from_object;
uniform vec2 reach_m;

out vec2 in_card;  // from -1 to 1 across it, and upward
out vec3 position_m;

void main() {
    float pixel_m = length(camera_from_object[3].xyz) / focal_px / length(camera_from_object[0].xyz);
#ifdef IN_BOXES
    in_card = (corner_of_box() * 2.0 - 1.0) * vec2(1.0, -1.0);
#else
    in_card = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
#endif
    in_card *= 1.0 + step(1.0, abs(in_card)) * 2.0 * pixel_m / reach_m;
    position_m = (camera_from_object * vec4(in_card.x * reach_m.x, 0.0, in_card.y * reach_m.y, 1.0)).xyz;
    gl_Position = projected(position_m);
}
