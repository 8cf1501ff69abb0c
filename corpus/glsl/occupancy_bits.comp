// Marks the cells that short rays cross in two bitmaps, one of visits and one of their parity, and
// lets each ray advance a counter of its own by compare-exchange.
#version 450
layout(local_size_x = 8) in;

layout(binding = 0) readonly buffer Rays { uint rays[]; };
layout(binding = 1) buffer Grid {
  uint unvisited[4];
  uint parity[4];
} grid;
layout(binding = 2) buffer Counters { uint counters[]; };

shared uint touched_words;

void main() {
  uint index = gl_GlobalInvocationID.x;
  if (gl_LocalInvocationIndex == 0u) touched_words = 0u;
  barrier();

  uint ray = index < uint(rays.length()) ? rays[index] : index;
  uint cell = ray * 37u;
  for (uint i = 0u; i < (ray & 3u) + 1u; i++) {
    uint word = cell >> 5 & 3u;
    uint bit = 1u << (cell & 31u);
    atomicAnd(grid.unvisited[word], ~bit);
    atomicXor(grid.parity[word], bit);
    atomicOr(touched_words, 1u << word);
    cell += ray | 1u;
  }
  barrier();

  if (index >= uint(counters.length())) return;
  uint seen = counters[index];
  uint earlier = atomicCompSwap(counters[index], seen & ~1u, seen + touched_words);
  if (earlier != (seen & ~1u)) atomicExchange(counters[index], earlier * 2u);
}
