// A mesh's vertices, skinned if they have joints. Morphs are already applied.
#include "lens.glsl"
uniform mat4 camera_from_part;
uniform sampler2D joint_matrices;  // a row each, and a column a texel

in vec3 position;
in vec3 normal;
in vec2 uv0, uv1, uv2, uv3, uv4;
in vec4 paint;
in vec4 joints;
in vec4 weights;

out vec3 position_m;
out vec3 smooth_normal;
centroid out vec2 uvs[UV_SETS];
centroid out vec4 tint;

mat4 joint(float index) {
    mat4 matrix;
    for (int i = 0; i < 4; i++) matrix[i] = texelFetch(joint_matrices, ivec2(i, int(index)), 0);
    return matrix;
}

void main() {
    mat4 pose = camera_from_part;
    if (HAS_SKIN == 1) {
        pose *= weights.x * joint(joints.x) + weights.y * joint(joints.y)
              + weights.z * joint(joints.z) + weights.w * joint(joints.w);
    }
    position_m = (pose * vec4(position, 1.0)).xyz;
    gl_Position = projected(position_m);
    // The cofactors turn a normal rightly under any scaling.
    mat3 turn = mat3(pose) / max(length(pose[0].xyz), 1e-20);
    mat3 cofactors = mat3(cross(turn[1], turn[2]), cross(turn[2], turn[0]), cross(turn[0], turn[1]));
    smooth_normal = cofactors * normal;
    vec2 sets[5] = vec2[](uv0, uv1, uv2, uv3, uv4);
    for (int i = 0; i < UV_SETS; i++) uvs[i] = sets[i];
    tint = paint;
}
