#version 450
// Infinities, NaNs, signed zeros and denormals, of which Vulkan promises little.
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer In { uint seeds[8]; float xs[8]; };
layout(binding = 1) writeonly buffer Out { vec4 values[8][2]; uvec4 tests[8][2]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  float x = xs[i];
  float nan = uintBitsToFloat(0x7fc00000u | seeds[i]), tiny = uintBitsToFloat(seeds[i]);
  float huge = x * 3e38, zero = x * 0.0;
  values[i][0] = vec4(nan - nan, huge * 40.0 / 40.0, tiny * 1e30, -zero);
  values[i][1] = vec4(min(nan, x), 1.0 / zero, tiny, x + tiny);
  tests[i][0] = uvec4(nan == nan, isinf(huge * 40.0), tiny > 0.0, floatBitsToUint(-zero));
  tests[i][1] = uvec4(!(nan < x), isnan(x), x > zero, floatBitsToUint(x));
}
