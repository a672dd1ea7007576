// glTF's metallic-roughness material under a sun, and under ambient light from the picture.
// GGX after Filament's documentation; the ambient term's fit is from Karis, "Physically Based
// Shading on Mobile" (2014). The result has its alpha multiplied in.
uniform sampler2D colour_map;
uniform sampler2D metal_rough_map;
uniform sampler2D normal_map;
uniform sampler2D emissive_map;
uniform sampler2D occlusion_map;
uniform sampler2D surroundings;
uniform mat3 ambient;  // its mean, and its change to the right and upward
uniform vec3 to_sun;
uniform vec3 sunlight;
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

const float AMBIENT = 0.5, DIRECT = 0.72, SHOULDER = 0.75;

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

vec3 ambient_from(vec3 direction) {
    return max(ambient * vec3(1.0, direction.x, direction.z), 0.0);
}

vec3 lit(vec3 base) {
    vec2 metal_rough = finish.xy;
    if (HAS_METAL_ROUGH_MAP == 1) metal_rough *= texture(metal_rough_map, uvs[METAL_ROUGH_MAP_UV]).bg;
    float roughness = clamp(metal_rough.y, 0.12, 1.0), alpha = roughness * roughness;
    vec3 diffuse = base * (1.0 - metal_rough.x), f0 = mix(vec3(0.04), base, metal_rough.x);
    vec3 to_eye = -normalize(position_m), normal = surface_normal(to_eye);
    float NoV = clamp(dot(normal, to_eye), 1e-3, 1.0), sun = max(dot(normal, to_sun), 0.0);

    vec3 half_vector = normalize(to_sun + to_eye);
    float NoH = max(dot(normal, half_vector), 0.0);
    float k = alpha / (1.0 + NoH * NoH * (alpha * alpha - 1.0));
    float D = k * k;  // times pi, as the sunlight is over it
    float V = 0.5 / mix(2.0 * sun * NoV, sun + NoV, alpha);
    vec3 F = mix(f0, vec3(1.0), pow(1.0 - clamp(dot(half_vector, to_eye), 0.0, 1.0), 5.0));
    vec3 direct = (diffuse + D * V * F) * sun * sunlight;

    vec3 reflected = reflect(-to_eye, normal);
    vec3 sharp = textureLod(surroundings, reflected.xz * vec2(0.5, -0.5) + 0.5, 0.0).rgb;
    vec4 fit = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    vec2 share = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * NoV)) * fit.x + fit.y) + fit.zw;
    vec3 around = diffuse * ambient_from(normal)
                + 1.5 * (f0 * share.x + share.y) * mix(sharp, ambient_from(reflected), roughness);
    if (HAS_OCCLUSION_MAP == 1) around *= mix(1.0, texture(occlusion_map, uvs[OCCLUSION_MAP_UV]).r, finish.w);

    vec3 colour = DIRECT * direct + AMBIENT * around;
    colour += HAS_EMISSIVE_MAP == 1 ? emissive * texture(emissive_map, uvs[EMISSIVE_MAP_UV]).rgb : emissive;
    vec3 over = max(colour - SHOULDER, 0.0);  // highlights roll off, as a camera's do
    return min(colour, SHOULDER) + over / (1.0 + over / (1.0 - SHOULDER));
}

void main() {
    vec4 base = HAS_PAINT == 1 ? base_colour * tint : base_colour;
    if (HAS_COLOUR_MAP == 1) base *= texture(colour_map, uvs[COLOUR_MAP_UV]);
    vec3 colour = HAS_LIGHT == 1 ? lit(base.rgb) : base.rgb;
    if (HAS_CUTOFF == 1 && base.a < cutoff) discard;
    result = vec4(colour, 1.0) * (blends ? base.a : 1.0);
}
