// Levels of a recording, reduced per subgroup at 8, 16 and 64 bits and merged with atomics. No sum
// overflows, so the result does not depend on how invocations are grouped.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 16) in;

layout(binding = 0) buffer Recording { uint frames[]; };
layout(binding = 1) buffer Meter { ivec2 sums; int trough; uint peak; uvec2 parity; } meter;

void main() {
  uint index = gl_GlobalInvocationID.x;
  bool present = index < uint(frames.length());
  uint frame = present ? frames[index] * 0x9e3779b1u : 0u;
  i8vec4 channels = unpack8(int(frame));

  i16vec2 own = i16vec2(channels.xy);
  i16vec2 sums = subgroupAdd(own);
  int8_t trough = subgroupMin(channels.z);
  float16_t peak = subgroupMax(float16_t(uint8_t(channels.w)));
  uint64_t parity = subgroupXor(uint64_t(frame) << (index & 31u));

  // The two scans differ by the invocation's own value, which a shuffle to itself returns too.
  int16_t left = subgroupInclusiveAdd(own.x) - subgroupExclusiveAdd(own.x);
  int16_t right = subgroupShuffle(own.y, gl_SubgroupInvocationID);
  uint16_t group = subgroupBroadcastFirst(uint16_t(gl_WorkGroupID.x));
  if (present) frames[index] = uint(pack32(i16vec2(left, right))) + uint(group);

  if (subgroupElect()) {
    atomicAdd(meter.sums.x, int(sums.x));
    atomicAdd(meter.sums.y, int(sums.y));
    atomicMin(meter.trough, int(trough));
    atomicMax(meter.peak, uint(peak));
    atomicXor(meter.parity.x, unpack32(parity).x);
    atomicXor(meter.parity.y, unpack32(parity).y);
  }
}
