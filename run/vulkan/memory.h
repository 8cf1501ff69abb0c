/* Device memory, and buffers that the host can read and write. */
#ifndef SPVMORPH_RUN_VULKAN_MEMORY_H
#define SPVMORPH_RUN_VULKAN_MEMORY_H

#include "run/vulkan/driver.h"

/* Makes a buffer of zeroes, and maps it. */
bool create_buffer(const Driver *driver, uint32_t size, VkBufferUsageFlags usage,
                   VkDescriptorBufferInfo *buffer, uint8_t **contents);
/* Makes an image with memory of its own. Says so if the device has no such images. */
bool create_image(const Driver *driver, const VkImageCreateInfo *wanted, VkImage *image);

#endif
