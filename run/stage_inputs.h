/* The derived values of vertex attributes and varyings. Like those of buffers, they depend only on
 * their site and their sort of scalar. */
#ifndef SPVMORPH_RUN_STAGE_INPUTS_H
#define SPVMORPH_RUN_STAGE_INPUTS_H

#include "run/interface.h"
#include "run/launch.h"
#include "run/raster.h"

/* A tile's triangle has a corner at its upper left, and sides of this many pixels along the axes.
 * With a power of two, the weights that a device interpolates by are exact. */
enum { TRIANGLE_SIZE = 2 * TILE_SIZE };

/* A varying that is not flat, within one tile. */
typedef struct {
  double corner;   /* At the tile's upper left, half a pixel each way from the first centre. */
  double slope[2]; /* For each pixel, across and down. */
} Plane;

static inline double plane_at(Plane plane, double x, double y) {
  return plane.corner + plane.slope[0] * x + plane.slope[1] * y;
}

static inline bool is_back_facing(uint32_t tile) { return tile == 2; }
static inline double depth_of_tile(uint32_t tile) { return 0.5 + tile / 8.0; }

/* Whether a fragment shader's input comes from the stage before. PointCoord is made to. */
bool is_varying(const InterfaceScalar *scalar);
Plane plane_of(const Launch *launch, const InterfaceScalar *scalar, uint32_t tile);
/* How far a device may interpolate from the plane. */
double interpolation_error(Plane plane, uint32_t width, bool is_relaxed);
uint64_t flat_varying(const Launch *launch, const InterfaceScalar *scalar, uint32_t tile);
uint64_t vertex_attribute(const Launch *launch, const InterfaceScalar *scalar, uint32_t vertex);

/* Corners are numbered through the tiles' triangles, which face the front if they go clockwise. */

/* In clip space, where the viewport is TRIANGLE_SIZE square and starts at the tile. */
double corner_position(uint32_t number, uint32_t axis);
/* A 32-bit float, or else an integer, whatever the varying's width. */
uint32_t value_at_corner(const Launch *launch, const InterfaceScalar *scalar, uint32_t number);

#endif
