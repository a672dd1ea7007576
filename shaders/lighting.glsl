// The light that reaches a mesh: from the environment, the ground and the sun, less its own shade.
// Irradiance is over pi. core/environment.py makes the harmonics and the reflection map.
uniform mat3 level_from_camera;
uniform vec3 harmonics[9];  // If it stands, they are those of the upper half alone.
uniform vec3 sky_gain;
uniform vec3 ground_radiance;  // 0 unless it stands
uniform vec4 ground_plane;  // gives a point's height, in radii of the object's footprint
uniform vec3 to_sun;
uniform vec3 sun_irradiance;
uniform float sun_radius;  // the sine

const float UNDER_ITS_SHADOW = 0.75;  // of the ground's light is lost right beneath the object

vec3 sky_irradiance(vec3 n) {
    return max(harmonics[0] + harmonics[1] * n.x + harmonics[2] * n.y + harmonics[3] * n.z
             + harmonics[4] * (n.x * n.y) + harmonics[5] * (n.y * n.z) + harmonics[6] * (n.x * n.z)
             + harmonics[7] * (n.x * n.x - n.y * n.y) + harmonics[8] * (3.0 * n.z * n.z - 1.0), 0.0);
}

// Looking down from low on the object, much of the ground in sight lies in its shadow.
vec3 ground_toward(float down, vec3 position_m) {
    float height = dot(ground_plane, vec4(position_m, 1.0));
    return ground_radiance * (1.0 - UNDER_ITS_SHADOW * down / (1.0 + height * height));
}

// A disc of light still reaches a surface that has turned a little away from its middle.
float wrapped_cosine(float NoL) {
    float within = clamp(NoL + sun_radius, 0.0, 2.0 * sun_radius);
    return max(NoL, within * within / (4.0 * sun_radius));
}

#if IS_GLOSSY
uniform sampler2D reflections;  // octahedral maps, one beneath another, from smooth to rough
uniform bool stands;

const float LEVELS = 5.0;
const float PATTERNED_BELOW = 0.5;  // a roughness

vec3 reflected_radiance(vec3 direction, float roughness, vec3 position_m) {
    vec3 unit = direction / (abs(direction.x) + abs(direction.y) + abs(direction.z));
    vec2 folded = unit.xy + sign(unit.xy) * max(-unit.z, 0.0);
    float side = float(textureSize(reflections, 0).x);
    vec2 uv = ((folded * 0.5 + 0.5) * (side - 1.0) + 0.5) / side;
    float level = roughness * (LEVELS - 1.0), lower = min(floor(level), LEVELS - 2.0);
    vec3 radiance = mix(textureLod(reflections, vec2(uv.x, (uv.y + lower) / LEVELS), 0.0).rgb,
                        textureLod(reflections, vec2(uv.x, (uv.y + lower + 1.0) / LEVELS), 0.0).rgb,
                        level - lower);
    float down = stands ? clamp(0.5 - 0.5 * direction.z / (roughness * roughness + 0.02), 0.0, 1.0) : 0.0;
    vec3 ground = ground_toward(0.5 - 0.5 * direction.z, position_m);
    if (roughness < PATTERNED_BELOW) {
        // The ground has its own colour, and takes only its pattern from the map.
        float around = textureLod(reflections, vec2(uv.x, (uv.y + 3.0) / LEVELS), 0.0).g;
        float pattern = clamp(radiance.g / max(around, 1e-4), 0.25, 1.5);
        ground *= mix(pattern, 1.0, roughness / PATTERNED_BELOW);
    }
    return mix(radiance * sky_gain, ground, down);
}
#endif

#if SHADES_ITSELF
// The object as it is seen from above, and from the sun. A map holds coverage times depth, and
// coverage. Its matrix gives its uv, and depth from 0 to 1. Its bias is a step along the normal,
// in metres, and the two depths between which shade fades in.
uniform sampler2D overhead_map;
uniform mat4 overhead_map_from_camera;
uniform vec3 overhead_map_bias;
uniform sampler2D sun_map;
uniform mat4 sun_map_from_camera;
uniform vec3 sun_map_bias;

float unshaded(sampler2D map, mat4 map_from_camera, vec3 bias, vec3 position_m, vec3 normal) {
    vec3 at = (map_from_camera * vec4(position_m + normal * bias.x, 1.0)).xyz;
    vec2 above = textureLod(map, at.xy, 0.0).rg;
    return 1.0 - above.y * smoothstep(bias.y, bias.z, at.z - above.x / max(above.y, 1e-3));
}
#endif

// The shares of the light from overhead, and of the sun's, that the object's own parts let by.
vec2 open_shares(vec3 position_m, vec3 normal) {
    vec2 open = vec2(1.0);
#if SHADES_ITSELF
    open.x = unshaded(overhead_map, overhead_map_from_camera, overhead_map_bias, position_m, normal);
#if HAS_SUN
    open.y = unshaded(sun_map, sun_map_from_camera, sun_map_bias, position_m, normal);
#endif
#endif
    return open;
}
