/* A launch's resources as Vulkan objects. */
#ifndef SPVMORPH_RUN_VULKAN_DESCRIPTORS_H
#define SPVMORPH_RUN_VULKAN_DESCRIPTORS_H

#include "run/resource.h"
#include "run/vulkan/multisample.h"

enum { DESCRIPTOR_TYPE_COUNT = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT + 1 };

typedef struct {
  const Resource *resource;
  /* All but samplers have a buffer. An image's texels are copied through it. */
  VkDescriptorBufferInfo buffer;
  uint8_t *contents;
  VkBufferView buffer_view;
  VkImage image;
  VkDescriptorImageInfo view;
  /* Of an image. It has the resource's extent, and record_upload leaves it in the general layout.
   * So a render pass takes an input attachment in that layout, loads it, and is no larger. */
  VkFormat format;
  VkSampleCountFlagBits samples;
  Image stored; /* The resource's texels, in a format that the device has. */
  SampleCopier copier;
} Descriptor;

static inline bool is_input_attachment(const Resource *resource) {
  return resource->image.dim == SpvDimSubpassData;
}

/* The resource is anything but push constants. */
VkDescriptorType descriptor_type(const Resource *resource);
bool create_descriptor(const Driver *driver, const Resource *resource, Descriptor *descriptor);

/* These record the copies that an image needs, before the dispatch and after it. */
void record_upload(const Driver *driver, VkCommandBuffer commands, const Descriptor *descriptor);
void record_download(const Driver *driver, VkCommandBuffer commands, const Descriptor *descriptor);

/* What a writable resource holds now, in the form of Resource.bytes. */
void read_back(const Descriptor *descriptor, uint8_t *bytes);

#endif
