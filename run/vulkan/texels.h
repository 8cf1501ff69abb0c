/* Texels as a driver stores them: in their format, level after level, with no padding. */
#ifndef SPVMORPH_RUN_VULKAN_TEXELS_H
#define SPVMORPH_RUN_VULKAN_TEXELS_H

#include "run/resource.h"
#include "run/vulkan/driver.h"

/* VK_FORMAT_UNDEFINED if no format suits both the image's own and its sampled type. */
VkFormat vulkan_format(const Image *image);
/* As Vulkan has it after VK_FORMAT_, for an image that has a format. */
const char *format_name_of(const Resource *resource);
/* A multisampled image is not packed: each sample has four channels of the sampled type.
 * Where a level starts. That of Image.levels is the size of the whole. */
uint32_t level_offset(const Image *image, uint32_t level);

/* Writes an image's initial texels over zeroes. */
void pack_texels(const Image *image, uint8_t *packed);
/* Gives a storage image's texels the form of Resource.bytes. */
void unpack_texels(const Image *image, const uint8_t *packed, uint8_t *bytes);

#endif
