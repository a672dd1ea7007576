// Reads the object buffer, of which only a corner may be in use. Alpha is multiplied in.
#if COLOUR_SAMPLES > 0
uniform sampler2DMS buffer_colour;

vec4 colour_at(vec2 at_px) {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < COLOUR_SAMPLES; i++) sum += texelFetch(buffer_colour, ivec2(at_px), i);
    return sum / float(COLOUR_SAMPLES);
}
#else
uniform sampler2D buffer_colour;
uniform vec2 used_px;

vec4 colour_at(vec2 at_px) {
    vec2 within_px = clamp(at_px, vec2(0.5), used_px - 0.5);
    return textureLod(buffer_colour, within_px / vec2(textureSize(buffer_colour, 0)), 0.0);
}
#endif
