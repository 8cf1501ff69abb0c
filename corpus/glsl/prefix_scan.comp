// Exclusive prefix sum of each block of 32 values (up-sweep, down-sweep), and each block's total.
#version 450
layout(local_size_x = 16) in;

layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };
layout(binding = 2) buffer Totals { uint totals[]; };

const uint BLOCK = 32u;
shared uint tree[BLOCK];

uint load_value(uint index) {
  return index < uint(values.length()) ? values[index] : 0u;
}

void store_sum(uint index, uint sum) {
  if (index < uint(sums.length())) sums[index] = sum;
}

void main() {
  uint lane = gl_LocalInvocationID.x;
  uint first = 2u * gl_GlobalInvocationID.x;
  tree[2u * lane] = load_value(first);
  tree[2u * lane + 1u] = load_value(first + 1u);

  for (uint stride = 1u; stride < BLOCK; stride *= 2u) {
    barrier();
    uint node = (lane + 1u) * stride * 2u - 1u;
    if (node < BLOCK) tree[node] += tree[node - stride];
  }

  barrier();
  if (lane == 0u) {
    if (gl_WorkGroupID.x < uint(totals.length())) totals[gl_WorkGroupID.x] = tree[BLOCK - 1u];
    tree[BLOCK - 1u] = 0u;
  }

  for (uint stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
    barrier();
    uint node = (lane + 1u) * stride * 2u - 1u;
    if (node < BLOCK) {
      uint left = tree[node - stride];
      tree[node - stride] = tree[node];
      tree[node] += left;
    }
  }

  barrier();
  store_sum(first, tree[2u * lane]);
  store_sum(first + 1u, tree[2u * lane + 1u]);
}
