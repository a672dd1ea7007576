// The camera's picture, byte for byte.
uniform sampler2D picture;
uniform bool mirrored;

in vec2 place;
out vec4 result;

void main() {
    result = texture(picture, vec2(mirrored ? 1.0 - place.x : place.x, place.y));
}
