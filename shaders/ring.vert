// Half of a ring as a strip, with room for its antialiased edges. Software GL pays for every
// fragment, discarded or not, so the strip follows the band closely.
#include "lens.glsl"
uniform mat4 camera_from_object;
uniform vec2 radii;
uniform vec2 middle;  // the unit direction, in the ring's plane, that this half faces
uniform int segments;

out vec2 in_plane;
out vec3 position_m;

const float PI = 3.14159265;
const float MAX_GROWTH = 1.2;

void main() {
    int spoke = gl_VertexID >> 1;
    float angle = PI * float(spoke) / float(segments);
    // The two halves must meet exactly.
    vec2 turn = spoke == segments ? vec2(-1.0, 0.0) : vec2(cos(angle), sin(angle));
    vec2 outward = vec2(middle.y, -middle.x) * turn.x + middle * turn.y;

    vec3 rim_m = (camera_from_object * vec4(outward * radii.y, 0.0, 1.0)).xyz;
    vec3 normal = camera_from_object[2].xyz;  // as long as the object's scale
    float pixel = dot(rim_m, rim_m) / (focal_px * max(abs(dot(normal, rim_m)), 1e-9));
    float inner = max(radii.x - pixel, 0.0);
    float outer = min(radii.y + pixel, MAX_GROWTH * radii.y) / cos(PI / float(2 * segments));

    in_plane = outward * ((gl_VertexID & 1) == 1 ? outer : inner);
    position_m = (camera_from_object * vec4(in_plane, 0.0, 1.0)).xyz;
    gl_Position = projected(position_m);
}
