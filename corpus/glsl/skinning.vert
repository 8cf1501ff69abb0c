// Linear blend skinning of a position and a normal with four joints.
#version 450

layout(binding = 0) uniform Rig { mat4 view_projection; mat4 joints[8]; } rig;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in uvec4 joint_indices;
layout(location = 3) in vec4 joint_weights;
layout(location = 0) out vec3 world_normal;
out gl_PerVertex { vec4 gl_Position; };

mat4 blend_joints() {
  vec4 weights = abs(joint_weights) + 0.01;
  weights /= dot(weights, vec4(1.0));
  mat4 blended = mat4(0.0);
  for (int i = 0; i < 4; i++) blended += rig.joints[joint_indices[i] & 7u] * weights[i];
  return blended;
}

void main() {
  mat4 skin = blend_joints();
  vec3 turned = mat3(skin) * normal;
  world_normal = turned / max(length(turned), 0.1);
  gl_Position = rig.view_projection * (skin * vec4(position, 1.0));
}
