#version 460
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec2 uv;
layout(binding = 0) buffer Counts { uint count, mask; float values[]; };
layout(binding = 1, r32ui) uniform uimage2D marks;
layout(location = 0) out vec2 slope;
void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  imageStore(marks, pixel, uvec4(5));
  if (uv.x < 0.45) demote;
  atomicAdd(count, 1);
  atomicXor(mask, pixel.x << pixel.y);
  imageAtomicAdd(marks, pixel, 2u);
  values[pixel.y % 8 * 8 + pixel.x % 8] = uv.y;
  slope = vec2(dFdxFine(uv.y), dFdyFine(float(helperInvocationEXT())));
}
