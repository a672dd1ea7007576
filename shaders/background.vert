// Parts of the canvas.
#define IN_BOXES
#include "boxes.glsl"

void main() {
    gl_Position = vec4(corner_of_box() * 2.0 - 1.0, 0.0, 1.0);
}
