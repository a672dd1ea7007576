// IEC 61966-2-1.
vec3 linear_from_srgb(vec3 colour) {
    vec3 curved = pow((colour + 0.055) / 1.055, vec3(2.4));
    return mix(colour / 12.92, curved, step(0.04045, colour));
}

vec3 srgb_from_linear(vec3 colour) {
    return mix(12.92 * colour, 1.055 * pow(colour, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, colour));
}

float luminance(vec3 colour) {
    return dot(colour, vec3(0.2126, 0.7152, 0.0722));
}
