// Chooses the tessellation levels of a terrain patch from the apparent size of its edges.
#version 450
layout(vertices = 4) out;

layout(binding = 0) uniform View { vec3 eye; float detail; } view;

layout(location = 0) in vec3 corner[];
layout(location = 0) out vec3 control_point[];
layout(location = 1) patch out float mean_level;

vec3 corner_at(int index) { return corner[min(index, gl_PatchVerticesIn - 1) & 3]; }

float edge_level(vec3 from, vec3 to) {
  float range = distance(view.eye, 0.5 * (from + to)) + 0.5;
  return clamp(4.0 * abs(view.detail) * distance(from, to) / range, 1.0, 32.0);
}

void main() {
  control_point[gl_InvocationID] = corner_at(gl_InvocationID);

  if (gl_InvocationID == 0) {
    vec4 levels = vec4(0.0);
    for (int edge = 0; edge < 4; edge++) {
      levels[edge] = edge_level(corner_at((edge + 3) & 3), corner_at(edge));
      gl_TessLevelOuter[edge] = levels[edge];
    }
    gl_TessLevelInner[0] = max(levels.y, levels.w);
    gl_TessLevelInner[1] = max(levels.x, levels.z);
    mean_level = dot(levels, vec4(0.25));
  }
}
