// Reads and writes storage images of each dimension and each sort of format.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0, rgba8) uniform image2D as_rgba8;
layout(binding = 1, rgba8_snorm) uniform image2D as_rgba8_snorm;
layout(binding = 2, rg16f) uniform image1D as_rg16f;
layout(binding = 3, rgb10_a2) uniform image3D as_rgb10_a2;
layout(binding = 4, r16) uniform image2DArray as_r16;
layout(binding = 5, r32f) uniform imageCube as_r32f;
layout(binding = 6, rgba16i) uniform iimage1DArray as_rgba16i;
layout(binding = 7, rg8ui) uniform uimageCubeArray as_rg8ui;
layout(binding = 8, rgba16f) uniform imageBuffer as_rgba16f;
layout(binding = 9, r32ui) uniform uimageBuffer as_r32ui;
layout(binding = 10) writeonly uniform image2D unformatted[2];

void main() {
  int x = int(gl_LocalInvocationID.x);
  imageStore(as_rgba8, ivec2(x, 1), vec4(1.0, 0.2, 0.0, 0.6));
  imageStore(as_rgba8_snorm, ivec2(x, 2), -imageLoad(as_rgba8_snorm, ivec2(x, 2)));
  imageStore(as_rg16f, x, 1.0 - imageLoad(as_rg16f, x));
  imageStore(as_rgb10_a2, ivec3(x, 2, 3), 1.0 - imageLoad(as_rgb10_a2, ivec3(x, 2, 3)));
  imageStore(as_r16, ivec3(x, 2, 3), 1.0 - imageLoad(as_r16, ivec3(x, 2, 3)));
  imageStore(as_r32f, ivec3(x, 2, 5), 1.0 - imageLoad(as_r32f, ivec3(x, 2, 5)));
  imageStore(as_rgba16i, ivec2(x, 2), -imageLoad(as_rgba16i, ivec2(x, 2)));
  imageStore(as_rg8ui, ivec3(x, 2, 20), imageLoad(as_rg8ui, ivec3(x, 2, 20)) + 100);
  imageStore(as_rgba16f, x, 1.0 - imageLoad(as_rgba16f, x));
  imageStore(as_r32ui, x, imageLoad(as_r32ui, x) + 100);
  imageAtomicAdd(as_r32ui, 200, 1);
  imageStore(unformatted[1], ivec2(x, 31), vec4(x, 2, 3, 4));
}
