#version 460
layout(location = 0) in float weight;
layout(binding = 0) buffer Counts { uint count, mask; float weights[]; };
void main() {
  atomicAdd(count, 1);
  atomicOr(mask, 32 << gl_VertexIndex);
  weights[gl_VertexIndex] = weight;
}
