// Fetches each vertex through its mesh's buffer references, at the level of detail that the draw asks
// for. The pointers are loaded from push constants and from each other, and chosen in a loop.
#version 450
#extension GL_EXT_buffer_reference : require

layout(buffer_reference, std430) readonly buffer Positions { vec4 positions[]; };
layout(buffer_reference, std430) readonly buffer Indices { uint indices[]; };
layout(buffer_reference) buffer Mesh;
layout(buffer_reference, std430) readonly buffer Mesh {
  vec4 tint;
  Mesh coarser;
  Indices triangles;
  Positions vertices;
  uint detail;
};

layout(push_constant) uniform Draw {
  vec4 offset;
  Mesh mesh;
  uint wanted_detail;
};

layout(location = 0) out vec4 color;
layout(location = 1) flat out uint level;

void main() {
  Mesh chosen = mesh;
  uint steps = 0;
  while (steps < 3 && chosen.detail >= wanted_detail) {
    chosen = chosen.coarser;
    steps++;
  }
  uint index = chosen.triangles.indices[gl_VertexIndex & 63] & 31;
  gl_Position = chosen.vertices.positions[index] + offset;
  color = (index & 1) == 0 ? chosen.tint : mesh.tint;
  level = steps;
}
