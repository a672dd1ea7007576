// glTF's metallic-roughness material under a sun, and under ambient light from the picture.
// GGX after Filament's documentation; the ambient term's fit is from Karis, "Physically Based
// Shading on Mobile" (2014). The result has its alpha multiplied in.
uniform sampler2D colour_map;
uniform sampler2D metal_rough_map;
uniform sampler2D normal_map;
uniform sampler2D glow_map;
uniform sampler2D shade_map;
uniform sampler2D surroundings;
uniform mat3 ambient;  // its mean, and its change to the right and upward
uniform vec3 to_sun;
uniform vec3 sunlight;
uniform vec4 base_colour;
uniform vec4 finish;  // metallic, roughness, the normal map's scale, the shade map's strength
uniform vec3 glow;
uniform float cutoff;
uniform bool blends;

in vec3 position_m;
in vec3 smooth_normal;
centroid in vec2 places[UV_SETS];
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
    vec2 step_x = dFdx(places[NORMAL_MAP_UV]), step_y = dFdy(places[NORMAL_MAP_UV]);
    float turned = sign(dot(cross(across, down), normal));
    vec3 first = cross(down, normal) * turned, second = cross(normal, across) * turned;
    vec3 along_u = first * step_x.x + second * step_y.x, along_v = first * step_x.y + second * step_y.y;
    vec3 bump = texture(normal_map, places[NORMAL_MAP_UV]).xyz * 2.0 - 1.0;
    float scale = finish.z * inversesqrt(max(max(dot(along_u, along_u), dot(along_v, along_v)), 1e-30));
    return normalize((along_u * bump.x - along_v * bump.y) * scale + normal * bump.z);
}

vec3 ambient_from(vec3 direction) {
    return max(ambient * vec3(1.0, direction.x, direction.z), 0.0);
}

vec3 lit(vec3 base) {
    vec2 metal_rough = finish.xy;
    if (HAS_METAL_ROUGH_MAP == 1) metal_rough *= texture(metal_rough_map, places[METAL_ROUGH_MAP_UV]).bg;
    float roughness = clamp(metal_rough.y, 0.12, 1.0), slope = roughness * roughness;
    vec3 diffuse = base * (1.0 - metal_rough.x), mirror = mix(vec3(0.04), base, metal_rough.x);
    vec3 to_eye = -normalize(position_m), normal = surface_normal(to_eye);
    float facing = clamp(dot(normal, to_eye), 1e-3, 1.0), sun = max(dot(normal, to_sun), 0.0);

    vec3 between = normalize(to_sun + to_eye);
    float aligned = max(dot(normal, between), 0.0);
    float peak = slope / (1.0 + aligned * aligned * (slope * slope - 1.0));
    float unmasked = 0.5 / mix(2.0 * sun * facing, sun + facing, slope);
    vec3 fresnel = mix(mirror, vec3(1.0), pow(1.0 - clamp(dot(between, to_eye), 0.0, 1.0), 5.0));
    vec3 direct = (diffuse + peak * peak * unmasked * fresnel) * sun * sunlight;

    vec3 bounced = reflect(-to_eye, normal);
    vec3 sharp = textureLod(surroundings, bounced.xz * vec2(0.5, -0.5) + 0.5, 0.0).rgb;
    vec4 fit = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    vec2 share = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * facing)) * fit.x + fit.y) + fit.zw;
    vec3 around = diffuse * ambient_from(normal)
                + 1.5 * (mirror * share.x + share.y) * mix(sharp, ambient_from(bounced), roughness);
    if (HAS_SHADE_MAP == 1) around *= mix(1.0, texture(shade_map, places[SHADE_MAP_UV]).r, finish.w);

    vec3 colour = DIRECT * direct + AMBIENT * around;
    colour += HAS_GLOW_MAP == 1 ? glow * texture(glow_map, places[GLOW_MAP_UV]).rgb : glow;
    vec3 over = max(colour - SHOULDER, 0.0);  // highlights roll off, as a camera's do
    return min(colour, SHOULDER) + over / (1.0 + over / (1.0 - SHOULDER));
}

void main() {
    vec4 base = HAS_PAINT == 1 ? base_colour * tint : base_colour;
    if (HAS_COLOUR_MAP == 1) base *= texture(colour_map, places[COLOUR_MAP_UV]);
    vec3 colour = HAS_LIGHT == 1 ? lit(base.rgb) : base.rgb;
    if (HAS_CUTOFF == 1 && base.a < cutoff) discard;
    result = vec4(colour, 1.0) * (blends ? base.a : 1.0);
}
