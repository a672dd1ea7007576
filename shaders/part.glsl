// A uv is a fraction of the unmirrored picture, which may be only a tile of the frame.
uniform bool mirrored;
uniform vec4 part;  // the tile's corners in the whole frame

vec2 unmirrored(vec2 on_canvas) {
    return vec2(mirrored ? 1.0 - on_canvas.x : on_canvas.x, on_canvas.y);
}

vec2 frame_uv(vec2 uv) {
    return mix(part.xy, part.zw, uv);
}

// For a texture that covers the whole frame.
vec4 over_frame(sampler2D values, vec2 uv) {
    return textureLod(values, frame_uv(uv), 0.0);
}
