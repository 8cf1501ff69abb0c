// Sum, extremes, parity and sign count of an array: reduced per subgroup, then merged with atomics,
// so that the result does not depend on how invocations are grouped.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 32) in;

layout(binding = 0) readonly buffer Samples { int samples[]; };
layout(binding = 1) buffer Summary {
  int sum;
  int least;
  int greatest;
  uint parity;
  uint negatives;
  uint flags;
} summary;

const uint HAS_ODD_SAMPLE = 1u;

void main() {
  uint index = gl_GlobalInvocationID.x;
  bool present = index < uint(samples.length());
  int value = 0;
  if (present) value = samples[index];

  int sum = subgroupAdd(value);
  int least = subgroupMin(present ? value : 0x7fffffff);
  int greatest = subgroupMax(present ? value : ~0x7fffffff);
  uint parity = subgroupXor(uint(value));
  uint negatives = subgroupBallotBitCount(subgroupBallot(value < 0));
  bool any_odd = subgroupAny((value & 1) != 0);

  if (subgroupElect()) {
    atomicAdd(summary.sum, sum);
    atomicMin(summary.least, least);
    atomicMax(summary.greatest, greatest);
    atomicXor(summary.parity, parity);
    atomicAdd(summary.negatives, negatives);
    if (any_odd) atomicOr(summary.flags, HAS_ODD_SAMPLE);
  }
}
