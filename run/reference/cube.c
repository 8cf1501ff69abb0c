#include "run/reference/cube.h"

#include <math.h>
#include <string.h>

/* Of each face: the directions across, down and out of it. */
static const double bases[CUBE_FACES][3][3] = {
    {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
    {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

uint32_t face_towards(const double direction[3]) {
  const double x = fabs(direction[0]);
  const double y = fabs(direction[1]);
  const double z = fabs(direction[2]);
  const uint32_t axis = z >= x && z >= y ? 2 : y >= x;
  return 2 * axis + (direction[axis] < 0);
}

void turn_to_face(uint32_t face, double vector[3]) {
  double turned[3] = {0};
  for (uint32_t i = 0; i < 3; i++) {
    for (uint32_t j = 0; j < 3; j++) turned[i] += bases[face][i][j] * vector[j];
  }
  memcpy(vector, turned, sizeof turned);
}

uint32_t cross_edge(uint32_t face, int64_t extent, int64_t position[2]) {
  /* In half texels from the cube's centre, the texel is folded over the edge. */
  const double size = (double)extent;
  double direction[3] = {0};
  for (uint32_t i = 0; i < 3; i++) {
    const double part =
        i < 2 ? fmin(fmax(2 * (double)position[i] + 1 - size, -size), size) : size - 1;
    for (uint32_t j = 0; j < 3; j++) direction[j] += bases[face][i][j] * part;
  }
  const uint32_t neighbour = face_towards(direction);
  turn_to_face(neighbour, direction);
  for (uint32_t i = 0; i < 2; i++) position[i] = (int64_t)(direction[i] + size - 1) / 2;
  return neighbour;
}
