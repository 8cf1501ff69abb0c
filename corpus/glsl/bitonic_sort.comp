// Sorts each run of 32 signed keys in place with a bitonic network in workgroup memory.
#version 450
layout(local_size_x = 16) in;

layout(binding = 0) buffer Keys { int keys[]; };
layout(push_constant) uniform Options { uint flags; };

const uint RUN = 32u;
const int LARGEST_KEY = 0x7fffffff;
shared int run[RUN];

void order(inout int low, inout int high) {
  if (low > high) {
    int held = low;
    low = high;
    high = held;
  }
}

void main() {
  uint lane = gl_LocalInvocationID.x;
  uint base = gl_WorkGroupID.x * RUN;
  uint count = uint(keys.length());
  bool descending = (flags & 1u) != 0u;

  // Padding must sort to the end, where it is not written back.
  int padding = descending ? ~LARGEST_KEY : LARGEST_KEY;
  for (uint slot = lane; slot < RUN; slot += gl_WorkGroupSize.x)
    run[slot] = base + slot < count ? keys[base + slot] : padding;
  barrier();

  for (uint size = 2u; size <= RUN; size <<= 1) {
    for (uint stride = size >> 1; stride > 0u; stride >>= 1) {
      uint left = 2u * lane - (lane & (stride - 1u));
      uint right = left + stride;
      if (((left & size) == 0u) != descending)
        order(run[left], run[right]);
      else
        order(run[right], run[left]);
      barrier();
    }
  }

  for (uint slot = lane; slot < RUN; slot += gl_WorkGroupSize.x)
    if (base + slot < count) keys[base + slot] = run[slot];
}
