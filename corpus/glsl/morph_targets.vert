// Applies the enabled morph targets to a vertex, places it with a quaternion and clips it to planes.
#version 450

layout(binding = 0) uniform Model {
  mat4 view_projection;
  vec4 orientation;
  vec4 weights;
  vec4 clip_planes[2];
  uint enabled_targets;
} model;

layout(location = 0) in vec3 base_position;
layout(location = 1) in vec3 deltas[4];
layout(location = 0) out vec3 world_position;
layout(location = 1) out float strain;
out gl_PerVertex { invariant vec4 gl_Position; float gl_ClipDistance[2]; };

vec3 rotate(vec4 quaternion, vec3 v) {
  float scale = 2.0 / max(dot(quaternion, quaternion), 0.1);
  return v + scale * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

void main() {
  precise vec3 morphed = base_position;
  for (int target = 0; target < 4; target++) {
    if ((model.enabled_targets & (1u << target)) == 0u) continue;
    morphed += clamp(model.weights[target], -1.0, 1.0) * deltas[target];
  }

  strain = distance(morphed, base_position);
  vec4 position = vec4(rotate(model.orientation, morphed), 1.0);
  world_position = position.xyz;
  for (int i = 0; i < 2; i++) gl_ClipDistance[i] = dot(model.clip_planes[i], position);
  gl_Position = model.view_projection * position;
}
