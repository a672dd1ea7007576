// Traces a sphere, so that its outline and its distance are exact at every size.
#include "lens.glsl"
#include "occlusion.glsl"
uniform vec3 centre_m;
uniform float radius_m;
uniform mat3 planet_from_camera;
uniform sampler2D surface;
uniform vec3 air;

in vec3 position_m;
out vec4 result;

const float PI = 3.14159265;

void main() {
    vec3 ray = normalize(position_m);
    float along_m = dot(centre_m, ray);
    vec3 miss = (ray * along_m - centre_m) / radius_m;
    float radius_px = radius_m * focal_px / length(centre_m) / filter_px;
    float coverage = clamp((1.0 - length(miss)) * radius_px + 0.5, 0.0, 1.0);
    if (coverage <= 0.0) discard;

    float facing = sqrt(max(1.0 - dot(miss, miss), 0.0));
    vec3 normal = normalize(miss - ray * facing);
    vec3 local = planet_from_camera * normal;
    vec2 uv = vec2(atan(local.y, local.x) / (2.0 * PI), acos(clamp(local.z, -1.0, 1.0)) / PI);
    // Derivatives would jump at the map's seam, so the level comes from the planet's size.
    float level = log2(float(textureSize(surface, 0).y) / (PI * radius_px * max(facing, 0.3)));
    vec4 ground = textureLod(surface, uv, level);

    float sun = dot(normal, to_sun);
    vec3 colour = ground.rgb * (0.09 + 1.15 * max(sun + 0.1, 0.0));
    colour += 0.4 * ground.a * pow(max(dot(normal, normalize(to_sun - ray)), 0.0), 70.0);
    colour += air * pow(1.0 - facing, 2.5) * (0.2 + 0.8 * smoothstep(-0.3, 0.6, sun));
    colour *= exposure;
    vec3 sky = sky_behind();
    if (IN_THE_SKY == 1) {
        // Dust throws light straight back, so the real moon is a flat disc, not a shaded ball.
        float lit = smoothstep(-0.03, 0.4, sun + 0.4 * pow(max(-dot(to_sun, ray), 0.0), 2.0));
        // The air before it is thinned where the sky is so bright that the surface would be lost.
        vec3 veil = sky * min(0.85, 0.36 / max(sky.g, 1e-3) - 0.2 * smoothstep(0.5, 1.0, sky.r));
        colour = veil + (1.0 - veil) * min(ground.rgb * 1.3, 1.0) * lit;
        colour = mix(sky, colour, lit);
    }
    result = occluded(colour, coverage, along_m - facing * radius_m, sky);
}
