// Turns each section of a turbine toward the camera, and widens it for antialiasing.
#include "lens.glsl"
#include "turbine.glsl"

in float part_kind;
in vec2 corner;  // x: the side. y: a capsule's end, or 0 on a ribbon
in vec3 centre;
in vec3 axis;
in vec3 wide;    // with thin, the half-axes of the elliptical section
in vec3 thin;
in mat4 camera_from_object;
in vec4 build;   // hub height, rotor diameter, rotor angle, and the height that the horizon hides

out vec3 position_m;
out vec2 offset_m;  // across, and along a capsule
out vec2 extent_m;  // the half width, and half of a capsule's straight length
out vec3 edge_normal;
out vec3 face_normal;
out vec3 end_normal;
out float clearance_m;  // above the horizon
out vec3 small_colour;  // a turbine a few pixels across is lit here, not at each of them

const int TOWER = 0, NACELLE = 1, FAR_ROTOR = 2, NEAR_ROTOR = 3;
const float SHAFT_TILT = radians(5.0);

mat3 turbine_from_part(int kind, float angle) {
    float c = cos(SHAFT_TILT), s = sin(SHAFT_TILT);
    mat3 tilt = mat3(1, 0, 0, 0, c, s, 0, -s, c);
    if (kind == TOWER) return mat3(1.0);
    if (kind == NACELLE) return tilt;
    return tilt * mat3(cos(angle), 0, sin(angle), 0, 1, 0, -sin(angle), 0, cos(angle));
}

void main() {
    int kind = int(part_kind);
    vec3 hub = (camera_from_object * vec4(0.0, 0.0, build.x, 1.0)).xyz;
    mat3 to_camera = mat3(camera_from_object) * turbine_from_part(kind, build.z) * build.y;
    vec3 middle = kind == TOWER ? mix(camera_from_object[3].xyz, hub, centre.z)
                                : hub + to_camera * centre;
    vec3 along = to_camera * axis, a = to_camera * wide, b = to_camera * thin;
    vec3 ray = normalize(middle);
    vec3 side = normalize(cross(ray, normalize(along)) + vec3(1e-6, 0.0, 0.0));
    float margin_m = (IS_SMALL == 1 ? 0.55 : 1.2) * length(middle) / focal_px;

    vec2 reach = vec2(dot(a, side), dot(b, side));
    extent_m = vec2(length(reach), 0.0);
    offset_m = vec2(corner.x * (extent_m.x + margin_m), 0.0);
    if (corner.y == 0.0) {
        // Two conjugate half-diameters: one ends on the outline, the other faces the camera.
        reach /= extent_m.x;
        vec3 to_edge = a * reach.x + b * reach.y, to_face = a * reach.y - b * reach.x;
        edge_normal = cross(to_face, along);
        face_normal = cross(to_edge, along);
        float size = length(edge_normal) + length(face_normal);
        edge_normal *= sign(dot(edge_normal, side)) / size;
        face_normal *= -sign(dot(face_normal, ray)) / size;
        end_normal = vec3(0.0);
    } else {
        end_normal = cross(side, ray);
        edge_normal = side;
        face_normal = -ray;
        extent_m.y = abs(dot(along, end_normal));
        offset_m.y = corner.y * (extent_m.x + extent_m.y + margin_m);
    }
    position_m = middle + side * offset_m.x + end_normal * offset_m.y;
    gl_Position = projected(position_m);
    vec3 up = normalize(camera_from_object[2].xyz);
    clearance_m = dot(position_m - camera_from_object[3].xyz, up) - build.w;
    small_colour = vec3(0.0);
    if (IS_SMALL == 1) {
        vec3 sky = sky_over(unmirrored(gl_Position.xy / gl_Position.w * 0.5 + 0.5));
        vec3 normal = normalize(face_normal + 0.7 * corner.x * edge_normal);
        small_colour = min(hazed(painted(normal, sky), length(middle), sky), 1.0);
    }

    bool seen_from_upwind = dot(camera_from_object[1].xyz, hub) < 0.0;
    if (kind == (seen_from_upwind ? FAR_ROTOR : NEAR_ROTOR)) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
