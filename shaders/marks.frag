// A line with round ends and a dark rim, so that it shows on any picture. Alpha is multiplied in.
uniform float pixel;

in vec2 from_middle;
flat in vec2 extent;
flat in vec3 ink;
out vec4 result;

void main() {
    float outside = length(vec2(max(abs(from_middle.x) - extent.x, 0.0), from_middle.y)) - extent.y;
    float core = clamp(0.5 - outside / pixel, 0.0, 1.0);
    float rim = 0.45 * clamp(0.5 - (outside - 1.0) / pixel, 0.0, 1.0);
    result = vec4(ink * core, max(core, rim));
}
