/* What shaders need of a device: its version of Vulkan, its features and its extensions. */
#ifndef SPVMORPH_RUN_VULKAN_REQUIREMENTS_H
#define SPVMORPH_RUN_VULKAN_REQUIREMENTS_H

#include "run/vulkan/features.h"
#include "run/vulkan/pipeline.h"

typedef ARRAY(const char *) Names;
typedef ARRAY(Feature) FeatureList;

/* Zeroed, it is empty. */
typedef struct {
  uint32_t minor_version; /* Of Vulkan; at least 1. */
  FeatureList features;
  Names extensions;
  Names float_controls;      /* Members of VkPhysicalDeviceFloatControlsProperties. */
  Names subgroup_operations; /* Such as "shuffleRelative". */
} Requirements;

/* The parts of a driver's offer that are taken up. */
typedef struct {
  Driver *driver;
  Offer *offer;
  const Module *module; /* That of the stage in hand. */
  Words
      widths; /* By its types: the widths of the scalars in each, which are powers of two, or-ed. */
  Features enabled;
  bool *extensions; /* Which of the offer's are enabled. */
  VkSubgroupFeatureFlags subgroup_operations;
  Requirements *listed; /* Null, or gets each feature and float control. */
} DeviceSetup;

/* Also settles the size of subgroups. On failure the driver's report says what is lacking. */
bool choose_features(DeviceSetup *setup, const Pipeline *pipeline);

/* Needs no device. On failure the outcome says what is unsupported, and they need freeing all the
 * same. */
bool list_requirements(Shader *const *stages, uint32_t count, Requirements *requirements,
                       Outcome *outcome);
void requirements_free(Requirements *requirements);

/* Those of the relaxations, as in Environment.relaxed, that a device can be asked to allow. */
uint32_t relaxations_in_vulkan(uint32_t relaxed);

#endif
