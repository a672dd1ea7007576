// Picks classes from a label map, texel for texel. Filtering comes after, so no class is invented.
uniform usampler2D labels;
uniform sampler2D chosen;  // 256 by 256: whether each class counts

out vec4 result;

void main() {
    int label = int(texelFetch(labels, ivec2(gl_FragCoord.xy), 0).r);
    result = texelFetch(chosen, ivec2(label & 255, label >> 8), 0);
}
