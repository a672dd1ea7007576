// A small square over each nacelle. A lamp is a point, so it has a least size in the picture.
#include "lens.glsl"

in mat4 camera_from_object;
in vec4 build;  // as for turbine.vert

out vec2 in_glow;
out float distance_m;

void main() {
    float height_m = build.x + 0.025 * build.y;
    vec3 lamp_m = (camera_from_object * vec4(0.0, 0.0, height_m, 1.0)).xyz;
    distance_m = length(lamp_m);
    in_glow = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    vec2 corner_m = in_glow * max(4.0, distance_m * max(3.0 / focal_px, 0.0016));
    gl_Position = projected(lamp_m + vec3(corner_m.x, 0.0, corner_m.y));
    if (height_m < build.w) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
