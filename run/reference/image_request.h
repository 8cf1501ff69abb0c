/* The operands of an image instruction, as texels.c and sampling.c need them. */
#ifndef SPVMORPH_RUN_REFERENCE_IMAGE_REQUEST_H
#define SPVMORPH_RUN_REFERENCE_IMAGE_REQUEST_H

#include "run/reference/machine.h"

typedef struct {
  const Image *image;
  uint32_t object;
  Handle undefined;
  double coordinate[4], reference, lod, bias, min_lod, gradients[2][3];
  int64_t offsets[4][3], sample;
  uint32_t mask, component;
  bool has_reference, projective, gathers;
  bool filters; /* Linearly. Otherwise it takes the nearest texel of the nearest level. */
  /* The greatest errors among the numbers of each sort. A bias and a least level count as levels.
   */
  double coordinate_error, reference_error, lod_error, gradient_error;
  bool is_uncertain; /* The image or an integer is inexact, or some operand is unbounded. */
  bool coherent;
  Access access;
} ImageRequest;

/* These are false if they have ended the run. The first reads only the image. */
bool find_image(Machine *machine, Invocation *invocation, const Action *action,
                ImageRequest *request);
bool decode_request(Machine *machine, Invocation *invocation, const Action *action,
                    ImageRequest *request);

/* For integer coordinates. False if there is no such texel. */
bool locate_texel(const Invocation *invocation, const ImageRequest *request, uint32_t *level,
                  uint32_t *texel);

#endif
