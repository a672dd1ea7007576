// The share of its light that a real surface loses beside an object.
#include "occlusion.glsl"
uniform sampler2D sky_shadow;  // on the ground: the share of the sky's light that is lost
uniform mat4 ground_from_camera;  // centred under the object, in units of that map's reach
uniform vec3 sun_share;  // of the light on sunlit ground

out vec4 result;

const float LEAST_DROP = 0.12;  // of the eye's height: depth errs more than a table is low

// The map covers the whole plane, and is finest in its middle.
vec3 sky_lost_at(vec3 point_m) {
    vec2 on_ground = (ground_from_camera * vec4(point_m, 1.0)).xy;
    return textureLod(sky_shadow, on_ground / (1.0 + abs(on_ground)) * 0.5 + 0.5, 0.0).rgb;
}

#if HAS_SUN
uniform sampler2D sun_shadow;  // as the sun sees the object
uniform mat4 sun_from_camera;  // to its uv, and to depth: the object lies between 0 and 1
uniform vec2 sunlit_levels;  // the luminances of real shade and of sunlit ground

const float TEXTURE_REACH = 0.004;  // of the frame
const float TEXTURE_CONTRAST = 1.6;  // More is the edge of a shadow.

// The square is near enough to sRGB's curve.
float luminance_at(vec2 uv) {
    vec3 seen = textureLod(picture, uv, 0.0).rgb;
    return luminance(seen * seen);
}

// 0 in a real shadow. A dark blade of sunlit grass goes with its neighbours, or shadows would be mottled.
float sunlit_at(vec2 uv) {
    vec2 reach = TEXTURE_REACH / (part.zw - part.xy) * vec2(1.0, 1.5);
    float own = luminance_at(uv);
    float around = luminance_at(uv + reach * vec2(1.0, 0.4)) + luminance_at(uv + reach * vec2(-0.4, 1.0))
                 + luminance_at(uv - reach * vec2(1.0, 0.4)) + luminance_at(uv - reach * vec2(-0.4, 1.0));
    float level = clamp((own + around) / 5.0, own / TEXTURE_CONTRAST, own * TEXTURE_CONTRAST);
    return smoothstep(sunlit_levels.x, sunlit_levels.y, level);
}

float sun_lost_at(vec3 point_m) {
    vec3 at = (sun_from_camera * vec4(point_m, 1.0)).xyz;
    return textureLod(sun_shadow, at.xy, 0.0).r * (1.0 - smoothstep(0.7 * LONGEST, LONGEST, at.z));
}
#endif

void main() {
    vec2 uv = uv_in_frame();
    vec3 ray = normalize(ray_through(clip_position()));
    float rise = (mat3(ground_from_camera) * ray).z;
    float ground_m = ground_from_camera[3].z / max(-rise, 1e-6);
    // How far the real surface here rises above the ground's plane, and how far it drops below.
    vec2 off_the_plane = vec2(0.0);
    float surface_m = ground_m;
#if HAS_SUPPORT
    surface_m = depth_distances_m(uv).y;
    float clearance = LEAST_CLEARANCE + over_frame(depth_uncertainty, uv).r;
    float height = 1.0 - surface_m / ground_m;
    off_the_plane = smoothstep(1.0, 1.5, vec2(height / clearance, -height / (clearance + LEAST_DROP)));
#endif
    float on_the_plane = (1.0 - off_the_plane.x) * (1.0 - off_the_plane.y);
    vec3 lost = sky_lost_at(ray * ground_m) * on_the_plane;
#if HAS_SUN
    // Only what lies beyond the object, as the sun sees it, can be in its shadow.
    float is_beyond = smoothstep(0.4, 0.7, (sun_from_camera * vec4(ray * surface_m, 1.0)).z);
    float sun_lost = sun_lost_at(ray * (off_the_plane.x > 0.5 ? surface_m : ground_m));
    sun_lost *= off_the_plane.x > 0.5 ? is_beyond : 1.0 - off_the_plane.y;
    vec3 sun = sun_share * sunlit_at(uv);  // A real shadow has no sun left to lose.
    lost = ((1.0 - sun_share) * lost + sun * sun_lost) / (1.0 - sun_share + sun);
#endif
    float distance_m = off_the_plane.x > 0.5 ? surface_m : ground_m;
    lost *= opacity * max(visible_share(uv, distance_m), least_visible);
    result = vec4(lost, 1.0);
}
