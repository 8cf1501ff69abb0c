#include "run/vulkan/descriptors.h"

#include <string.h>

#include "run/vulkan/memory.h"
#include "run/vulkan/texels.h"

VkDescriptorType descriptor_type(const Resource *resource) {
  const bool texels = resource->image.dim == SpvDimBuffer;
  if (is_input_attachment(resource)) return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
  switch (resource->kind) {
    case RESOURCE_UNIFORM_BUFFER: return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case RESOURCE_STORAGE_BUFFER: return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case RESOURCE_STORAGE_IMAGE:
      return texels ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case RESOURCE_SAMPLED_IMAGE:
      return texels ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case RESOURCE_COMBINED_IMAGE:
      return texels ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
                    : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    default: return VK_DESCRIPTOR_TYPE_SAMPLER;
  }
}

static bool create_sampler(const Driver *driver, bool linear, Descriptor *descriptor) {
  const VkFilter filter = linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  const VkSamplerCreateInfo sampler = {
      VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .magFilter = filter,
      .minFilter = filter,
      .mipmapMode = linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
      .addressModeU = VK_SAMPLER_ADDRESS_MODE_REPEAT,
      .addressModeV = VK_SAMPLER_ADDRESS_MODE_REPEAT,
      .addressModeW = VK_SAMPLER_ADDRESS_MODE_REPEAT,
      .maxLod = VK_LOD_CLAMP_NONE};
  return CALL(driver, vkCreateSampler, driver->device, &sampler, NULL, &descriptor->view.sampler);
}

static bool supports_format(const Driver *driver, const Resource *resource) {
  const Image *image = &resource->image;
  const bool storage = resource->kind == RESOURCE_STORAGE_IMAGE;
  VkFormatProperties properties;
  driver->vkGetPhysicalDeviceFormatProperties(driver->physical_device, vulkan_format(image),
                                              &properties);
  VkFormatFeatureFlags offered = properties.optimalTilingFeatures;
  VkFormatFeatureFlags needed =
      storage ? VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT : VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
  if (!storage && image->channel.kind == FLOATING) {
    needed |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
  }
  if (is_input_attachment(resource)) needed = VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT;
  if (image->dim == SpvDimBuffer) {
    offered = properties.bufferFeatures;
    needed = storage ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                     : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
  }
  return !(needed & ~offered) ||
         LACKS(driver, "the format of set %u, binding %u, which the device lacks",
               resource->binding.set, resource->binding.binding);
}

static VkImageSubresourceRange whole_of(const Image *image) {
  return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, image->levels, 0, image->layers};
}

static VkExtent3D extent_of(const Image *image, uint32_t level) {
  return (VkExtent3D){extent_at(image, 0, level), extent_at(image, 1, level),
                      extent_at(image, 2, level)};
}

static bool create_view(const Driver *driver, Descriptor *descriptor) {
  static const VkImageType types[] = {VK_IMAGE_TYPE_1D, VK_IMAGE_TYPE_2D, VK_IMAGE_TYPE_3D};
  static const VkImageViewType view_types[][2] = {
      [SpvDim1D] = {VK_IMAGE_VIEW_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY},
      [SpvDim2D] = {VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY},
      [SpvDim3D] = {VK_IMAGE_VIEW_TYPE_3D},
      [SpvDimCube] = {VK_IMAGE_VIEW_TYPE_CUBE, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY},
      [SpvDimSubpassData] = {VK_IMAGE_VIEW_TYPE_2D}};
  const Image *image = &descriptor->resource->image;
  const VkImageUsageFlags usage = is_writable(descriptor->resource)
                                      ? VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT
                                  : is_input_attachment(descriptor->resource)
                                      ? VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT
                                      : VK_IMAGE_USAGE_SAMPLED_BIT;
  descriptor->format = vulkan_format(image);
  descriptor->samples = (VkSampleCountFlagBits)image->samples;
  const VkImageCreateInfo wanted = {
      VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags = image->dim == SpvDimCube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
      .imageType = types[image->axes - 1],
      .format = descriptor->format,
      .extent = extent_of(image, 0),
      .mipLevels = image->levels,
      .arrayLayers = image->layers,
      .samples = descriptor->samples,
      .tiling = VK_IMAGE_TILING_OPTIMAL,
      .usage = usage | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  if (!create_image(driver, &wanted, &descriptor->image)) return false;
  const VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                      .image = descriptor->image,
                                      .viewType = view_types[image->dim][image->arrayed],
                                      .format = wanted.format, .subresourceRange = whole_of(image)};
  descriptor->view.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
  return CALL(driver, vkCreateImageView, driver->device, &view, NULL, &descriptor->view.imageView);
}

static bool create_texels(const Driver *driver, Descriptor *descriptor) {
  const Resource *resource = descriptor->resource;
  const Image *image = &resource->image;
  const VkBufferUsageFlags usage =
      image->dim != SpvDimBuffer
          ? VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT
      : is_writable(resource) ? VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT
                              : VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
  if (!supports_format(driver, resource) ||
      !create_buffer(driver, level_offset(image, image->levels), usage, &descriptor->buffer,
                     &descriptor->contents)) {
    return false;
  }
  pack_texels(resource, descriptor->contents);
  if (image->dim != SpvDimBuffer) {
    return create_view(driver, descriptor) &&
           (resource->kind != RESOURCE_COMBINED_IMAGE ||
            create_sampler(driver, image->channel.kind == FLOATING, descriptor));
  }
  const VkBufferViewCreateInfo view = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                       .buffer = descriptor->buffer.buffer,
                                       .format = vulkan_format(image), .range = VK_WHOLE_SIZE};
  return CALL(driver, vkCreateBufferView, driver->device, &view, NULL, &descriptor->buffer_view);
}

bool create_descriptor(const Driver *driver, const Resource *resource, Descriptor *descriptor) {
  *descriptor = (Descriptor){resource};
  if (resource->kind == RESOURCE_SAMPLER) return create_sampler(driver, true, descriptor);
  if (resource->image.axes) return create_texels(driver, descriptor);
  const VkBufferUsageFlags usage = is_writable(resource) ? VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
                                                         : VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
  if (!create_buffer(driver, resource->bytes.count, usage, &descriptor->buffer,
                     &descriptor->contents)) {
    return false;
  }
  if (resource->bytes.count) {
    memcpy(descriptor->contents, resource->bytes.items, resource->bytes.count);
  }
  return true;
}

static VkBufferImageCopy copy_of_level(const Image *image, uint32_t level) {
  return (VkBufferImageCopy){
      .bufferOffset = level_offset(image, level),
      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, image->layers},
      .imageExtent = extent_of(image, level)};
}

void record_upload(const Driver *driver, VkCommandBuffer commands, const Descriptor *descriptor) {
  if (!descriptor->image) return;
  const Image *image = &descriptor->resource->image;
  const VkImageMemoryBarrier transition = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                           .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                           .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                           .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                           .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .image = descriptor->image,
                                           .subresourceRange = whole_of(image)};
  driver->vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                               VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &transition);
  for (uint32_t level = 0; level < image->levels; level++) {
    const VkBufferImageCopy copy = copy_of_level(image, level);
    driver->vkCmdCopyBufferToImage(commands, descriptor->buffer.buffer, descriptor->image,
                                   VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
  }
}

void record_download(const Driver *driver, VkCommandBuffer commands, const Descriptor *descriptor) {
  if (!descriptor->image || !is_writable(descriptor->resource)) return;
  const VkBufferImageCopy copy = copy_of_level(&descriptor->resource->image, 0);
  driver->vkCmdCopyImageToBuffer(commands, descriptor->image, VK_IMAGE_LAYOUT_GENERAL,
                                 descriptor->buffer.buffer, 1, &copy);
}

void read_back(const Descriptor *descriptor, uint8_t *bytes) {
  const Resource *resource = descriptor->resource;
  if (resource->kind == RESOURCE_STORAGE_IMAGE) {
    unpack_texels(&resource->image, descriptor->contents, bytes);
  } else {
    memcpy(bytes, descriptor->contents, resource->bytes.count);
  }
}
