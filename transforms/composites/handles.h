/* Other ways for an image access to come by its image and sampler, as HLSL compilers write them. */
#ifndef SPVMORPH_TRANSFORMS_COMPOSITES_HANDLES_H
#define SPVMORPH_TRANSFORMS_COMPOSITES_HANDLES_H

#include "transforms/core/step.h"

typedef enum {
  HANDLE_RELOADED,     /* They are loaded and combined again, just before the access. */
  HANDLE_THROUGH_COPY, /* The same, through copies of their pointers. */
  HANDLE_NON_UNIFORM,  /* The same without the copies, and marked NonUniform. */
  HANDLE_RECOMBINED,   /* The image is taken out of its sampled image, and combined again. */
} HandleForm;

bool can_remake_handle(const Module *module, Handle access, HandleForm form);
void remake_handle(Step *step, Handle access, HandleForm form);

#endif
