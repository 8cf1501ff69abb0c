// Tiled matrix product C = alpha * A * B + beta * C, one 4x4 tile of C per workgroup.
#version 450
layout(local_size_x = 4, local_size_y = 4) in;

layout(constant_id = 0) const uint DEPTH_TILES = 3u;
layout(constant_id = 1) const bool RECTIFY = false;
layout(constant_id = 2) const float BIAS = 0.25;

layout(binding = 0) readonly buffer MatrixA { float a[]; };
layout(binding = 1) readonly buffer MatrixB { float b[]; };
layout(binding = 2) buffer MatrixC { float c[]; };
layout(push_constant) uniform Scale { float alpha; float beta; };

const uint TILE = 4u;
shared float tile_a[TILE][TILE];
shared float tile_b[TILE][TILE];

void main() {
  uvec2 lane = gl_LocalInvocationID.xy;
  uint row = gl_WorkGroupID.x * TILE + lane.y;
  uint tiles = min(DEPTH_TILES, 4u);

  float sum = BIAS;
  for (uint tile = 0u; tile < tiles; tile++) {
    uint index_a = (row * tiles + tile) * TILE + lane.x;
    uint index_b = (tile * TILE + lane.y) * TILE + lane.x;
    tile_a[lane.y][lane.x] = index_a < uint(a.length()) ? a[index_a] : 0.0;
    tile_b[lane.y][lane.x] = index_b < uint(b.length()) ? b[index_b] : 0.0;
    barrier();
    for (uint k = 0u; k < TILE; k++) sum = fma(tile_a[lane.y][k], tile_b[k][lane.x], sum);
    barrier();
  }

  uint index_c = row * TILE + lane.x;
  if (index_c < uint(c.length())) {
    float value = alpha * sum + beta * c[index_c];
    c[index_c] = RECTIFY ? max(value, 0.0) : value;
  }
}
