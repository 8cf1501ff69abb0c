/* Vulkan has no copies between a buffer and a multisampled image, so a compute shader makes them.
 */
#ifndef SPVMORPH_RUN_VULKAN_MULTISAMPLE_H
#define SPVMORPH_RUN_VULKAN_MULTISAMPLE_H

#include "run/image.h"
#include "run/vulkan/driver.h"

typedef struct {
  VkPipeline pipeline;
  VkPipelineLayout layout;
  VkDescriptorSet set;
  uint32_t texels;
} SampleCopier;

/* The view is of a storage image with 32-bit channels, in the general layout. The storage buffer
 * has four of those for each sample, as in Resource.bytes. */
bool create_sample_copier(const Driver *driver, const Image *image,
                          const VkDescriptorImageInfo *view, const VkDescriptorBufferInfo *buffer,
                          SampleCopier *copier);

typedef enum { COPY_TO_BUFFER, COPY_TO_IMAGE } CopyDirection;

/* Replaces the bound compute pipeline, its descriptors and the push constants. */
void record_sample_copy(const Driver *driver, VkCommandBuffer commands, const SampleCopier *copier,
                        CopyDirection direction);

#endif
