// A quad around each line, on a toolkit's framebuffer, whose first row is the bottom.
uniform vec2 target_px;

in vec4 ends;
in float radius;
in vec3 colour;

out vec2 from_middle;
flat out vec2 extent;  // half the length, and the radius
flat out vec3 ink;

void main() {
    vec2 half_way = (ends.zw - ends.xy) / 2.0;
    extent = vec2(length(half_way), radius);
    vec2 along = extent.x > 0.0 ? half_way / extent.x : vec2(1.0, 0.0);
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    from_middle = corner * (vec2(extent.x, 0.0) + radius + 2.0);
    vec2 at_px = ends.xy + half_way + along * from_middle.x + vec2(-along.y, along.x) * from_middle.y;
    gl_Position = vec4((at_px / target_px * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
    ink = colour;
}
