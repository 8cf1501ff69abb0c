// The least and greatest depth in each half of a tile, gathered atomically in a nested shared struct
// that is set up and read back with plain accesses.
#version 450
layout(local_size_x = 8) in;

struct Range {
  int least;
  int greatest;
};

struct Tile {
  Range halves[2];
  uint covered;
  uint bias;
};

layout(binding = 0) readonly buffer Depths { int depths[]; };
layout(binding = 1) buffer Spans { uint spans[]; };

shared Tile tile;

void main() {
  uint lane = gl_LocalInvocationIndex;
  uint index = gl_GlobalInvocationID.x;
  if (lane < 2u) {
    tile.halves[lane].least = 1024;
    tile.halves[lane].greatest = -1024;
  } else if (lane == 2u) {
    tile.covered = 0u;
    tile.bias = gl_WorkGroupID.x + 3u;
  }
  barrier();

  if (index < uint(depths.length())) {
    int depth = clamp(depths[index], -1000, 1000) - int(tile.bias & 15u);
    atomicMin(tile.halves[lane >> 2].least, depth);
    atomicMax(tile.halves[lane >> 2].greatest, depth);
    atomicAdd(tile.covered, 1u);
  }
  barrier();

  if (index >= uint(spans.length())) return;
  int span = tile.halves[lane & 1u].greatest - tile.halves[lane & 1u].least;
  spans[index] = uint(max(span, 0)) * 16u + tile.covered;
}
