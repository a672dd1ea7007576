// Places are fractions of the unmirrored picture, which may be only a tile of the frame.
uniform bool mirrored;
uniform vec4 part;  // the tile's corners in the whole frame

vec2 unmirrored(vec2 on_canvas) {
    return vec2(mirrored ? 1.0 - on_canvas.x : on_canvas.x, on_canvas.y);
}

// The small textures cover the whole frame.
vec4 small(sampler2D values, vec2 place) {
    return textureLod(values, mix(part.xy, part.zw, place), 0.0);
}
