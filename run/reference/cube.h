/* The geometry of cube images. Faces are numbered as their layers are: +x, -x, +y, -y, +z, -z. */
#ifndef SPVMORPH_RUN_REFERENCE_CUBE_H
#define SPVMORPH_RUN_REFERENCE_CUBE_H

#include "run/image.h"

/* The face that a direction points at. */
uint32_t face_towards(const double direction[3]);
/* Turns a vector into its parts across, down and out of a face. */
void turn_to_face(uint32_t face, double vector[3]);
/* For a texel just beyond one edge of a face: moves it to the neighbour, which it returns. */
uint32_t cross_edge(uint32_t face, int64_t extent, int64_t position[2]);

#endif
