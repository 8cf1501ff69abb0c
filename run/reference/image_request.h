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
  Rounding rounding;
  bool coherent;
  Access access;
} ImageRequest;

/* These are false if they have ended the run. The first reads only the image. */
bool find_image(Machine *machine, Invocation *invocation, const Action *action,
                ImageRequest *request);
bool decode_request(Machine *machine, Invocation *invocation, const Action *action,
                    ImageRequest *request);

#endif
