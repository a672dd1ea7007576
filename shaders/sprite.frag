// A notice, pixel for pixel, on a window, whose first row is the bottom. Alpha is multiplied in.
uniform sampler2D sprite;

in vec2 place;
out vec4 result;

void main() {
    result = texture(sprite, vec2(place.x, 1.0 - place.y));
}
