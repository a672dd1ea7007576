// An octagon that faces the camera and just covers a sphere's outline.
#include "lens.glsl"
uniform vec3 centre_m;
uniform float radius_m;

out vec3 position_m;

const float EIGHTH = radians(45.0);

void main() {
    float distance_m = length(centre_m);
    vec3 ray = centre_m / distance_m;
    vec3 right = normalize(cross(ray, abs(ray.z) < 0.9 ? vec3(0, 0, 1) : vec3(1, 0, 0)));
    float outline = radius_m / sqrt(distance_m * distance_m - radius_m * radius_m);
    float angle = (float(gl_VertexID) + 0.5) * EIGHTH;
    vec2 corner = vec2(cos(angle), sin(angle)) / cos(EIGHTH / 2.0);
    corner *= distance_m * (outline + 1.5 / focal_px);
    position_m = centre_m + right * corner.x + cross(right, ray) * corner.y;
    gl_Position = projected(position_m);
}
