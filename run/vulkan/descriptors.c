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

static bool create_sampler(const Driver *driver, Descriptor *descriptor) {
  const Resource *resource = descriptor->resource;
  const bool linear = !takes_nearest(resource->uses);
  const VkFilter filter = linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  const VkSamplerCreateInfo sampler = {
      VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .magFilter = filter,
      .minFilter = filter,
      .mipmapMode = linear ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
      .addressModeU = VK_SAMPLER_ADDRESS_MODE_REPEAT,
      .addressModeV = VK_SAMPLER_ADDRESS_MODE_REPEAT,
      .addressModeW = VK_SAMPLER_ADDRESS_MODE_REPEAT,
      .compareEnable = (resource->uses & USE_COMPARED) != 0,
      .compareOp = VK_COMPARE_OP_LESS,
      .maxLod = VK_LOD_CLAMP_NONE};
  return CALL(driver, vkCreateSampler, driver->device, &sampler, NULL, &descriptor->view.sampler);
}

static bool is_depth(const Resource *resource) { return (resource->uses & USE_COMPARED) != 0; }

/* A variant may sample, in dead code, an image that its seed only fetches from. */
static bool is_filtered(const Resource *resource) {
  const Image *image = &resource->image;
  const bool can_be_sampled = !is_writable(resource) && !is_input_attachment(resource) &&
                              !image->multisampled && image->channel.kind == FLOATING;
  return can_be_sampled && (image->format_name == SpvImageFormatUnknown ||
                            ((resource->uses & USE_SAMPLED) && !takes_nearest(resource->uses)));
}

static VkFormatFeatureFlags needed_features(const Resource *resource) {
  const Image *image = &resource->image;
  if (image->dim == SpvDimBuffer) {
    return is_writable(resource) ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT
                                 : VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT;
  }
  VkFormatFeatureFlags needed = is_writable(resource) ? VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT
                                : is_input_attachment(resource)
                                    ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT
                                    : VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
  if (image->multisampled) needed |= VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
  if (is_filtered(resource)) {
    needed |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
  }
  return needed;
}

static bool try_format(const Driver *driver, Descriptor *descriptor) {
  const Resource *resource = descriptor->resource;
  descriptor->format =
      is_depth(resource) ? VK_FORMAT_D32_SFLOAT : vulkan_format(&descriptor->stored);
  VkFormatProperties properties;
  driver->vkGetPhysicalDeviceFormatProperties(driver->physical_device, descriptor->format,
                                              &properties);
  const VkFormatFeatureFlags offered = resource->image.dim == SpvDimBuffer
                                           ? properties.bufferFeatures
                                           : properties.optimalTilingFeatures;
  return !(needed_features(resource) & ~offered);
}

static bool choose_format(const Driver *driver, Descriptor *descriptor) {
  const Resource *resource = descriptor->resource;
  const Image *image = &resource->image;
  descriptor->stored = *image;
  if (try_format(driver, descriptor)) return true;
  /* Every device filters 16-bit floats, and they hold the derived texels exactly. */
  const bool may_narrow = !is_writable(resource) && image->channel.kind == FLOATING &&
                          image->format_name == SpvImageFormatUnknown;
  return (may_narrow && set_format(&descriptor->stored, SpvImageFormatRgba16f) &&
          try_format(driver, descriptor)) ||
         LACKS(driver, "the format of set %u, binding %u, which the device lacks",
               resource->binding.set, resource->binding.binding);
}

static VkImageAspectFlags aspect_of(const Resource *resource) {
  return is_depth(resource) ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

static VkImageSubresourceRange whole_of(const Resource *resource) {
  return (VkImageSubresourceRange){aspect_of(resource), 0, resource->image.levels, 0,
                                   resource->image.layers};
}

static VkImageUsageFlags image_usage(const Resource *resource) {
  const VkImageUsageFlags filling =
      resource->image.multisampled ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  if (is_writable(resource)) {
    return filling | VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
  }
  return filling | (is_input_attachment(resource) ? VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT
                                                  : VK_IMAGE_USAGE_SAMPLED_BIT);
}

static VkBufferUsageFlags texel_usage(const Resource *resource) {
  if (resource->image.multisampled) return VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  if (resource->image.dim != SpvDimBuffer) {
    return VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  }
  return is_writable(resource) ? VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT
                               : VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT;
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
      .usage = image_usage(descriptor->resource)};
  if (!create_image(driver, &wanted, &descriptor->image)) return false;
  const VkImageViewCreateInfo view = {
      VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = descriptor->image,
      .viewType = view_types[image->dim][image->arrayed], .format = wanted.format,
      .subresourceRange = whole_of(descriptor->resource)};
  descriptor->view.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
  return CALL(driver, vkCreateImageView, driver->device, &view, NULL, &descriptor->view.imageView);
}

static bool create_texels(const Driver *driver, Descriptor *descriptor) {
  const Resource *resource = descriptor->resource;
  const Image *image = &descriptor->stored;
  if (!choose_format(driver, descriptor) ||
      !create_buffer(driver, level_offset(image, image->levels), texel_usage(resource),
                     &descriptor->buffer, &descriptor->contents)) {
    return false;
  }
  pack_texels(image, descriptor->contents);
  if (image->dim != SpvDimBuffer) {
    return create_view(driver, descriptor) &&
           (!image->multisampled ||
            create_sample_copier(driver, image, &descriptor->view, &descriptor->buffer,
                                 &descriptor->copier)) &&
           (resource->kind != RESOURCE_COMBINED_IMAGE || create_sampler(driver, descriptor));
  }
  const VkBufferViewCreateInfo view = {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                       .buffer = descriptor->buffer.buffer,
                                       .format = descriptor->format, .range = VK_WHOLE_SIZE};
  return CALL(driver, vkCreateBufferView, driver->device, &view, NULL, &descriptor->buffer_view);
}

bool create_descriptor(const Driver *driver, const Resource *resource, Descriptor *descriptor) {
  *descriptor = (Descriptor){resource};
  if (resource->kind == RESOURCE_SAMPLER) return create_sampler(driver, descriptor);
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

static VkBufferImageCopy copy_of_level(const Descriptor *descriptor, uint32_t level) {
  const Image *image = &descriptor->stored;
  return (VkBufferImageCopy){
      .bufferOffset = level_offset(image, level),
      .imageSubresource = {aspect_of(descriptor->resource), level, 0, image->layers},
      .imageExtent = extent_of(image, level)};
}

void record_upload(const Driver *driver, VkCommandBuffer commands, const Descriptor *descriptor) {
  if (!descriptor->image) return;
  const Image *image = &descriptor->resource->image;
  const VkImageMemoryBarrier transition = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                           .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                           .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                           .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                           .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .image = descriptor->image,
                                           .subresourceRange = whole_of(descriptor->resource)};
  driver->vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                               &transition);
  if (image->multisampled) {
    record_sample_copy(driver, commands, &descriptor->copier, COPY_TO_IMAGE);
    return;
  }
  for (uint32_t level = 0; level < image->levels; level++) {
    const VkBufferImageCopy copy = copy_of_level(descriptor, level);
    driver->vkCmdCopyBufferToImage(commands, descriptor->buffer.buffer, descriptor->image,
                                   VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
  }
}

void record_download(const Driver *driver, VkCommandBuffer commands, const Descriptor *descriptor) {
  if (!descriptor->image || !is_writable(descriptor->resource)) return;
  if (descriptor->stored.multisampled) {
    record_sample_copy(driver, commands, &descriptor->copier, COPY_TO_BUFFER);
    return;
  }
  const VkBufferImageCopy copy = copy_of_level(descriptor, 0);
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
