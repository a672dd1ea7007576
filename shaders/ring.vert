// A square in the ring's plane, with room for its antialiased edge.
#include "lens.glsl"
uniform mat4 camera_from_object;
uniform vec2 radii;

out vec2 in_plane;
out vec3 position_m;

void main() {
    in_plane = (vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0) * radii.y * 1.2;
    position_m = (camera_from_object * vec4(in_plane, 0.0, 1.0)).xyz;
    gl_Position = clip_from_camera * vec4(position_m, 1.0);
}
