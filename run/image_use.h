/* How an entry point uses its images and samplers. Types do not tell: DXC and Slang leave Depth
 * and the format open, and all samplers have one type. */
#ifndef SPVMORPH_RUN_IMAGE_USE_H
#define SPVMORPH_RUN_IMAGE_USE_H

#include "base/map.h"
#include "ir/declarations.h"

/* The first three hold of both the image and the sampler. */
typedef enum {
  USE_COMPARED = 1 << 0, /* By a sample or a gather with a depth reference. */
  USE_SAMPLED = 1 << 1,  /* By one without. */
  USE_INTEGERS = 1 << 2, /* By one that gives integers. */
  USE_WRITES_ONE_CHANNEL = 1 << 3,
  USE_WRITES_FEW_CHANNELS = 1 << 4, /* Fewer than four. */
  /* It is sampled, in an entry point that samples some depth image without a comparison too. */
  USE_BESIDE_DEPTHS = 1 << 5,
} ImageUse;

/* Fills an empty map. Code counts whether or not it runs. */
void find_image_uses(const Module *module, Handle entry_point, Map *uses);

/* The uses of all descriptors at the binding, or-ed. */
uint32_t uses_at(const Map *uses, Binding binding);

/* Otherwise a sampler filters linearly. Vulkan forbids that for integers, leaves the result of
 * it open for comparisons, and lets a device lack it for depths. */
static inline bool takes_nearest(uint32_t uses) {
  return (uses & (USE_COMPARED | USE_INTEGERS | USE_BESIDE_DEPTHS)) != 0;
}

#endif
