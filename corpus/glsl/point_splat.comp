// Draws small diamond-shaped points into a visibility image, where the nearest depth wins.
#version 450
layout(local_size_x = 8) in;

struct Point { uint position; uint depth; };

layout(binding = 0) readonly buffer Points { Point points[]; };
layout(binding = 1, r32ui) uniform uimage2D visibility;
layout(binding = 2) buffer Totals { int drawn; int clipped; } totals;

bool inside(ivec2 pixel, ivec2 size) {
  return all(greaterThanEqual(pixel, ivec2(0))) && all(lessThan(pixel, size));
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  if (index >= uint(points.length())) return;

  ivec2 size = imageSize(visibility);
  uint position = points[index].position;
  ivec2 center = ivec2(uvec2(position & 0xffffu, position >> 16) % uvec2(max(size, 1)));
  uint key = (points[index].depth << 8) | (index & 0xffu);

  int drawn = 0;
  for (int y = -1; y <= 1; y++) {
    for (int x = -1; x <= 1; x++) {
      if (abs(x) + abs(y) > 1) continue;
      ivec2 pixel = center + ivec2(x, y);
      if (!inside(pixel, size)) continue;
      imageAtomicMin(visibility, pixel, key);
      drawn++;
    }
  }
  atomicAdd(totals.drawn, drawn);
  if (drawn < 5) atomicAdd(totals.clipped, 1);
}
