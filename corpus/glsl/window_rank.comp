// A rank filter whose window, workgroup size and treatment of edges are specialization constants.
#version 450
layout(local_size_x = 8, local_size_x_id = 0) in;
layout(constant_id = 1) const int RADIUS = 2;
layout(constant_id = 2) const bool WRAPS = false;
layout(constant_id = 3) const uint SALT = 0x51u;
layout(constant_id = 4) const float GAIN = 0.5;

const int WIDTH = 2 * RADIUS + 1;
const uint TILE = gl_WorkGroupSize.x;
const ivec3 REACH = ivec3(-RADIUS, RADIUS, WIDTH / 2);
const ivec2 MIRRORED = REACH.yx * ivec2(3, -1);
const uint STAMP = WRAPS || SALT > 99u ? ~SALT : SALT << 4 ^ uint(MIRRORED.x);

layout(binding = 0) readonly buffer Signal { int samples[]; };
layout(binding = 1) writeonly buffer Ranks { uvec2 ranks[]; };
layout(binding = 2) buffer Levels { float levels[]; };

shared int tile[TILE];

int gather(int centre, out int window[WIDTH]) {
  int total = 0;
  for (int i = REACH.x; i <= REACH.y; i++) {
    int at = WRAPS ? int(uint(centre + i) % TILE) : clamp(centre + i, 0, int(TILE) - 1);
    window[i + RADIUS] = tile[at];
    total += tile[at];
  }
  return total;
}

uint count_below(int values[WIDTH], int limit) {
  uint count = 0u;
  for (int i = 0; i < values.length(); i++) count += uint(values[i] < limit);
  return count;
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  tile[gl_LocalInvocationID.x] = index < uint(samples.length()) ? samples[index] : MIRRORED.y;
  barrier();

  int window[WIDTH];
  int total = gather(int(gl_LocalInvocationID.x), window);
  uvec2 rank = uvec2(count_below(window, window[REACH.z]), 0u);
  window[0] = total;
  rank.y = count_below(window, 16);
  if (index < uint(ranks.length())) ranks[index] = rank + STAMP;
  if (index < uint(levels.length())) levels[index] *= GAIN;
}
