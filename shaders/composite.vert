// The rectangle of the canvas that the object buffer covers.
uniform ivec4 target_px;  // its corners
uniform vec2 canvas_px;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 clip = mix(vec2(target_px.xy), vec2(target_px.zw), corner) / canvas_px * 2.0 - 1.0;
    gl_Position = vec4(clip, 0.0, 1.0);
}
