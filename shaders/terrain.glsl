// What the bare earth hides, from the table that windfarm/horizon.py casts. A slope is the tangent
// of an angle above the level.
#include "lens.glsl"
uniform sampler2D horizon;  // by bearing and log distance; its last row is the skyline's distance
uniform vec2 horizon_steps;  // the nearest distance, and the steps for each unit of log distance
uniform mat3 world_from_camera;

const float LOWEST = -999.0;
const float TREES = 0.012;  // of slope: how far above the bare skyline its own cover may reach

float horizon_at(float bearing, float step) {
    vec2 size = vec2(textureSize(horizon, 0));
    return textureLod(horizon, vec2(bearing + 0.5 / size.x, (step + 0.5) / size.y), 0.0).r;
}

// x: how much of the fragment the earth leaves in sight. y: how far away any land that the picture
// shows here is, if that could hide the fragment; 0 where the terrain cannot tell.
vec2 by_terrain(vec2 clip, float distance_m) {
    vec3 ray = world_from_camera * ray_through(clip);
    float level = length(ray.xy), slope = ray.z / level;
    float bearing = fract(atan(ray.x, ray.y) / radians(360.0));
    float last = float(textureSize(horizon, 0).y) - 2.0;
    float step = log(distance_m * level / length(ray) / horizon_steps.x) * horizon_steps.y - 1.0;
    float clearance = step < 0.0 ? 1.0 : slope - horizon_at(bearing, min(step, last));
    float skyline = horizon_at(bearing, last);
    float land_m = slope < skyline ? 1e30 : slope < skyline + TREES ? horizon_at(bearing, last + 1.0) : 0.0;
    return vec2(clamp(clearance * focal_px + 0.5, 0.0, 1.0), skyline > LOWEST ? land_m : 0.0);
}
