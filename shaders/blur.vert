// A quad that fills the used part of the object buffer.
uniform vec2 reach_at_corners_px[4];

out vec2 reach_px;  // from a pixel to one end of its blur

void main() {
    reach_px = reach_at_corners_px[gl_VertexID];
    gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0, 0.0, 1.0);
}
