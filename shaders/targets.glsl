// What a painter draws on. render/targets.py numbers them the same.
#define CANVAS 0
#define OBJECT_BUFFER 1  // linear light, for the camera's effects
#define LIGHT_VIEW 2     // coverage and distance, for shadows

uniform vec2 range_m;  // the nearest and the farthest that the object can be

#define LEAST_STORED (TARGET == LIGHT_VIEW ? 0.1 : 0.002)

float depth_in_range(float distance_m) {
    return (distance_m - range_m.x) / (range_m.y - range_m.x);
}

// Alpha is multiplied in.
vec4 stored(vec3 colour, float coverage, float distance_m) {
    return vec4(TARGET == LIGHT_VIEW ? vec3(depth_in_range(distance_m)) : colour, 1.0) * coverage;
}
