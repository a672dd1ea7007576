// Software GL pays for every fragment, so a large quad is drawn only in the boxes that need it.
#ifdef IN_BOXES
uniform sampler2D boxes;  // a row each: left, top, right and bottom, as fractions of the quad

// Six vertices make a box.
vec2 corner_of_box() {
    vec4 box = texelFetch(boxes, ivec2(0, gl_VertexID / 6), 0);
    int corner = gl_VertexID % 6 - 2 * (gl_VertexID % 6 / 3);
    return vec2((corner & 1) == 0 ? box.x : box.z, corner < 2 ? box.y : box.w);
}
#endif
