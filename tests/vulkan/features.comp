// Needs features from several structures, some of which no capability names.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_null_initializer : require
layout(local_size_x = 8) in;
layout(constant_id = 0) const int64_t WIDE = 3;
layout(push_constant) uniform Push { uint16_t small; } push;
layout(binding = 0) buffer Result {
  int64_t sum;
  double precise_value;
  float total;
  float16_t half_value;
  uint8_t bytes[8];
};
shared uint zero = {};

void main() {
  int64_t all_of_them = subgroupAdd(WIDE << 33);
  bytes[gl_LocalInvocationIndex] = uint8_t(100 + push.small + zero);
  if (gl_LocalInvocationIndex != 0) return;
  sum = all_of_them;
  precise_value *= 3.0lf;
  half_value += 1.0hf;
  atomicAdd(total, 2.0);
}
