// glTF's metallic-roughness material, in linear light and with its alpha multiplied in.
// GGX and its symbols follow Filament's documentation. The split sum's fit is from Karis,
// "Physically Based Shading on Mobile" (2014).
#include "targets.glsl"
#if HAS_LIGHT
#include "lighting.glsl"
#endif
uniform sampler2D colour_map;
uniform sampler2D metal_rough_map;
uniform sampler2D normal_map;
uniform sampler2D emissive_map;
uniform sampler2D occlusion_map;
uniform vec3 exposure;
uniform float brightness;
uniform vec4 base_colour;
uniform vec4 finish;  // metallic, roughness, the normal map's scale, the occlusion map's strength
uniform vec3 emissive;
uniform float cutoff;
uniform bool blends;

in vec3 position_m;
in vec3 smooth_normal;
centroid in vec2 uvs[UV_SETS];
centroid in vec4 tint;
out vec4 result;

const float BRIGHTEST = 8.0;
const float FROM_OVERHEAD = 0.7;  // of the sky's light

#if HAS_LIGHT
vec3 surface_normal(vec3 to_eye) {
    vec3 across = dFdx(position_m), down = dFdy(position_m);
    float size = max(length(across) + length(down), 1e-20);
    across /= size, down /= size;
    vec3 facet = normalize(cross(across, down));
    facet *= sign(dot(facet, to_eye));
    vec3 normal = facet;
    if (HAS_NORMAL == 1 && dot(smooth_normal, smooth_normal) > 1e-20) {
        normal = normalize(smooth_normal) * (dot(smooth_normal, facet) < 0.0 ? -1.0 : 1.0);
    }
    if (HAS_NORMAL_MAP == 0) return normal;
    // Tangents from derivatives (Schueler, 2013). glTF's v runs down, and a map's green up.
    vec2 step_x = dFdx(uvs[NORMAL_MAP_UV]), step_y = dFdy(uvs[NORMAL_MAP_UV]);
    float turned = sign(dot(cross(across, down), normal));
    vec3 first = cross(down, normal) * turned, second = cross(normal, across) * turned;
    vec3 along_u = first * step_x.x + second * step_y.x, along_v = first * step_x.y + second * step_y.y;
    vec3 bump = texture(normal_map, uvs[NORMAL_MAP_UV]).xyz * 2.0 - 1.0;
    float scale = finish.z * inversesqrt(max(max(dot(along_u, along_u), dot(along_v, along_v)), 1e-30));
    return normalize((along_u * bump.x - along_v * bump.y) * scale + normal * bump.z);
}

#if HAS_SUN
// The share of the sun's irradiance that goes toward the eye.
vec3 sun_response(vec3 normal, vec3 to_eye, vec3 diffuse, vec3 f0, float roughness) {
    float NoV = clamp(dot(normal, to_eye), 1e-3, 1.0);
    float NoL = wrapped_cosine(dot(normal, to_sun));
    float alpha = min(max(roughness * roughness, 0.015) + sun_radius / 2.0, 1.0);
    vec3 half_vector = normalize(to_sun + to_eye);
    float NoH = max(dot(normal, half_vector), 0.0);
    float k = alpha / (1.0 + NoH * NoH * (alpha * alpha - 1.0));
    float D = k * k;  // times pi, as the irradiance is over it
    float V = 0.5 / mix(2.0 * NoL * NoV, NoL + NoV, alpha);
    float grazing = 1.0 - clamp(dot(half_vector, to_eye), 0.0, 1.0);
    vec3 F = mix(f0, vec3(1.0), grazing * grazing * grazing * grazing * grazing);
    return (diffuse + D * V * F) * NoL;
}
#endif

vec3 lit(vec3 base) {
    vec2 metal_rough = finish.xy;
    if (HAS_METAL_ROUGH_MAP == 1) metal_rough *= texture(metal_rough_map, uvs[METAL_ROUGH_MAP_UV]).bg;
    float roughness = clamp(metal_rough.y, 0.0, 1.0);
    vec3 f0 = mix(vec3(0.04), base, metal_rough.x);
    vec3 to_eye = -normalize(position_m);
    vec3 normal = surface_normal(to_eye);
    float NoV = clamp(dot(normal, to_eye), 1e-3, 1.0);
    vec4 fit = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    vec2 dfg = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * NoV)) * fit.x + fit.y) + fit.zw;
    vec3 specular = f0 * dfg.x + dfg.y;
    vec3 diffuse = base * (1.0 - metal_rough.x) * (1.0 - specular);

    vec2 open = open_shares(position_m, normal);
    float open_to_the_sky = mix(1.0, open.x, FROM_OVERHEAD);
    vec3 level_normal = level_from_camera * normal;
    float down = 0.5 - 0.5 * level_normal.z;
    vec3 irradiance = sky_irradiance(level_normal) * open_to_the_sky + ground_toward(down, position_m) * down;
#if IS_GLOSSY
    vec3 reflected = level_from_camera * reflect(-to_eye, normal);
    vec3 radiance = reflected_radiance(reflected, roughness, position_m) * open_to_the_sky;
#else
    vec3 radiance = irradiance;
#endif
    vec3 colour = diffuse * irradiance + specular * radiance;
    if (HAS_OCCLUSION_MAP == 1) colour *= mix(1.0, texture(occlusion_map, uvs[OCCLUSION_MAP_UV]).r, finish.w);
#if HAS_SUN
    colour += sun_response(normal, to_eye, diffuse, f0, roughness) * sun_irradiance * open.y;
#endif
    return colour + (HAS_EMISSIVE_MAP == 1 ? emissive * texture(emissive_map, uvs[EMISSIVE_MAP_UV]).rgb : emissive);
}
#else
vec3 lit(vec3 base) {
    return base * exposure;
}
#endif

void main() {
    vec4 base = HAS_PAINT == 1 ? base_colour * tint : base_colour;
    if (HAS_COLOUR_MAP == 1) base *= texture(colour_map, uvs[COLOUR_MAP_UV]);
    // The buffer holds half floats, and one glint must not outweigh a whole blur.
    vec3 colour = min(lit(base.rgb) * brightness, BRIGHTEST);
    if (HAS_CUTOFF == 1 && base.a < cutoff) discard;
    result = stored(colour, blends ? base.a : 1.0, position_m.y);
}
