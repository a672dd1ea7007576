// A convex outline on the canvas, as a fan.
uniform vec2 outline[MAX_CORNERS];  // in clip space

void main() {
    gl_Position = vec4(outline[gl_VertexID], 0.0, 1.0);
}
