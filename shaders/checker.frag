// Stands for "transparent" behind the objects view.
out vec4 result;

void main() {
    ivec2 square = ivec2(gl_FragCoord.xy) / 16;
    result = vec4(vec3(((square.x + square.y) & 1) == 0 ? 0.24 : 0.29), 1.0);
}
