/* What vertex and fragment shaders run on, in the interpreter and on a driver alike. */
#ifndef SPVMORPH_RUN_RASTER_H
#define SPVMORPH_RUN_RASTER_H

#include <stdint.h>

/* Fragments fill a square grid, which lies within any image. It is made of square tiles, and each
 * of those is a draw of one triangle. */
enum {
  VERTEX_COUNT = 18,
  GRID_SIZE = 8,
  GRID_LEFT = 10,
  GRID_TOP = 6,
  FRAGMENT_COUNT = GRID_SIZE * GRID_SIZE,
  TILE_SIZE = 4,
  TILE_FRAGMENTS = TILE_SIZE * TILE_SIZE,
  TILE_COUNT = FRAGMENT_COUNT / TILE_FRAGMENTS,
  FRAMEBUFFER_WIDTH = GRID_LEFT + GRID_SIZE,
  FRAMEBUFFER_HEIGHT = GRID_TOP + GRID_SIZE,
};

/* From the grid's upper left. */
typedef struct {
  uint32_t x, y;
} Pixel;

/* Invocations are numbered by tile, then by quad, then by pixel, each of them row by row. */
static inline Pixel pixel_of(uint32_t invocation) {
  Pixel pixel = {0};
  for (uint32_t bit = 0; 1U << bit < GRID_SIZE; bit++) {
    pixel.x |= (invocation >> 2 * bit & 1) << bit;
    pixel.y |= (invocation >> (2 * bit + 1) & 1) << bit;
  }
  return pixel;
}

#endif
