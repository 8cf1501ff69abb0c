/* The stages that a shader needs beside it. Those before it give each of its inputs a value that no
 * compiler can know, and those after it use each of its outputs. */
#ifndef SPVMORPH_RUN_VULKAN_PARTNERS_H
#define SPVMORPH_RUN_VULKAN_PARTNERS_H

#include "run/raster.h"
#include "run/vulkan/shader.h"

enum { MAX_PARTNERS = 3, CORNER_COUNT = 3 * TILE_COUNT };

/* A scalar's value at each corner of each tile's triangle: a 32-bit float, or else an integer. */
typedef struct {
  uint32_t bits[CORNER_COUNT];
} Corners;

/* What a fragment shader is drawn with. */
typedef struct {
  const Corners *inputs; /* For each of its input scalars. */
  Corners position[4];
  uint32_t point_location; /* Where PointCoord is given as a varying. */
} Varyings;

/* Returns how many it made. `varyings` is null unless a fragment shader is to be drawn. */
uint32_t make_partners(Shader *tested, const Varyings *varyings, Module partners[MAX_PARTNERS]);

/* Of the patches that a tessellation shader is given. */
uint32_t patch_size(const Shader *shader);
/* Whether a fragment shader has inputs that only a mesh shader can give. */
bool needs_mesh(const Shader *shader);

#endif
