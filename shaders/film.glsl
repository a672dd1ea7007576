// What a camera does to the light that reaches it: the tone curve, its black and white, and grain.
uniform vec2 levels;  // the picture's black and white, in linear light
uniform vec2 grain;   // its deviation in sRGB, and a seed

// The shoulder of Khronos's PBR Neutral, up to the picture's white. Its toe takes away the 4% that
// all materials reflect under a light of 1, which would crush a dim room. `filmed` has the toe.
vec3 tone_mapped(vec3 colour) {
    const float START_COMPRESSION = 0.8 - 0.04, DESATURATION = 0.15, D = 1.0 - START_COMPRESSION;
    colour /= levels.y;
    float peak = max(max(colour.r, colour.g), max(colour.b, START_COMPRESSION));
    float new_peak = 1.0 - D * D / (peak + D - START_COMPRESSION);
    float g = 1.0 - 1.0 / (DESATURATION * (peak - new_peak) + 1.0);
    return mix(colour * (new_peak / peak), vec3(new_peak), g) * levels.y;
}

// Triangular noise of deviation 1, from the PCG hash (Jarzynski and Olano, 2020).
float noise_here() {
    uint state = uint(gl_FragCoord.x) + 4099u * uint(gl_FragCoord.y) + 26699u * 4099u * uint(grain.y);
    state = state * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    word ^= word >> 22u;
    return (float(word & 65535u) - float(word >> 16u)) / 65535.0 * sqrt(6.0);
}

// No darker than the picture's black, no brighter than its white, and as noisy.
vec3 filmed(vec3 colour) {
#if IS_FILMED
    colour = min(colour, levels.y);
    colour += max(levels.x - colour / 2.0, 0.0);
    // That is about the slope of the sRGB curve.
    colour += 2.1 * sqrt(colour + 0.001) * grain.x * noise_here();
#endif
    return colour;
}
