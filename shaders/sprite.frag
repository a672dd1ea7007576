// A notice, pixel for pixel, on a window, whose first row is the bottom. Alpha is multiplied in.
uniform sampler2D sprite;

in vec2 uv;
out vec4 result;

void main() {
    result = texture(sprite, vec2(uv.x, 1.0 - uv.y));
}
