// One generation of Conway's Game of Life on a torus 32 cells wide, a row to a word.
#version 450
layout(local_size_x = 16, local_size_x_id = 0) in;

layout(binding = 0) readonly buffer Current { uint rows[]; };
layout(binding = 1) buffer Next { int growth; uint quiet_columns; uint next_rows[]; };

// A bit-sliced counter for each column; `many` sticks once it reaches four.
struct Counter { uint ones; uint twos; uint many; };

void count(inout Counter counter, uint cells) {
  uint carry = counter.ones & cells;
  counter.ones ^= cells;
  counter.many |= counter.twos & carry;
  counter.twos ^= carry;
}

void count_sides(inout Counter counter, uint row) {
  count(counter, (row << 1) | (row >> 31));
  count(counter, (row >> 1) | (row << 31));
}

void main() {
  uint y = gl_GlobalInvocationID.x;
  uint height = uint(min(rows.length(), next_rows.length()));
  if (y >= height) return;

  Counter neighbors = Counter(0u, 0u, 0u);
  for (uint i = 0u; i < 3u; i++) {
    uint row = rows[(y + height + i - 1u) % height];
    count_sides(neighbors, row);
    if (i != 1u) count(neighbors, row);
  }

  uint before = rows[y];
  uint after = neighbors.twos & ~neighbors.many & (neighbors.ones | before);
  next_rows[y] = after;
  atomicAdd(growth, bitCount(after) - bitCount(before));
  atomicAnd(quiet_columns, ~(before ^ after));
}
