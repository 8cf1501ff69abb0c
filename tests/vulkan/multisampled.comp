// Reads and writes each sample of multisampled images.
#version 450
layout(local_size_x = 32) in;
struct Record { vec4 fetched, layered, loaded; uvec4 number; };
layout(binding = 0) buffer Result { Record records[]; };
layout(binding = 1) uniform sampler2DMS plane;
layout(binding = 2) uniform sampler2DMSArray layers;
layout(binding = 3, rgba16f) uniform image2DMS halves;
layout(binding = 4, r32ui) uniform uimage2DMSArray counts;
layout(binding = 5, rgba8) uniform image2DMS bytes;

void main() {
  int i = int(gl_GlobalInvocationID.x);
  ivec3 at = ivec3(i / 4 * 3, 31 - i / 4, i / 8);
  records[i].fetched = texelFetch(plane, at.xy, i % textureSamples(plane));
  records[i].layered = texelFetch(layers, at, i % 4);
  records[i].loaded = imageLoad(halves, at.xy, i % 4);
  records[i].number = imageLoad(counts, at, i % 4);
  imageStore(halves, at.yx, i % 4, vec4(i, 1, 2, 3));
  imageAtomicAdd(counts, at, i % 4, 100 + i);
  imageStore(bytes, at.xy, i % 4, vec4(i & 1, 0, 1, i >> 1 & 1));
}
