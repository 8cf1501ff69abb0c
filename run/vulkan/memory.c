#include "run/vulkan/memory.h"

#include <string.h>

/* Drivers read uniform buffers by whole vectors. */
enum { BUFFER_GRANULE = 16 };

static bool allocate_memory(const Driver *driver, VkMemoryRequirements needs,
                            VkMemoryPropertyFlags flags, bool has_address, VkDeviceMemory *memory) {
  const VkMemoryAllocateFlagsInfo address = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkPhysicalDeviceMemoryProperties offered;
  driver->vkGetPhysicalDeviceMemoryProperties(driver->physical_device, &offered);
  for (uint32_t i = 0; i < offered.memoryTypeCount; i++) {
    if (!(needs.memoryTypeBits >> i & 1) || (flags & ~offered.memoryTypes[i].propertyFlags)) {
      continue;
    }
    const VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                             has_address ? &address : NULL, needs.size, i};
    driver->report->allocated += needs.size;
    return CALL(driver, vkAllocateMemory, driver->device, &allocation, NULL, memory);
  }
  return LACKS(driver, "a resource that the device has no memory for");
}

bool create_buffer(const Driver *driver, uint32_t size, VkBufferUsageFlags usage,
                   VkDescriptorBufferInfo *buffer, uint8_t **contents) {
  const uint32_t padded = (MAX(size, 1U) + BUFFER_GRANULE - 1) / BUFFER_GRANULE * BUFFER_GRANULE;
  const VkBufferCreateInfo wanted = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = padded,
                                     .usage = usage};
  /* The range of a storage buffer gives its runtime array a length. */
  *buffer = (VkDescriptorBufferInfo){
      .range = usage == VK_BUFFER_USAGE_STORAGE_BUFFER_BIT && size ? size : padded};
  if (!CALL(driver, vkCreateBuffer, driver->device, &wanted, NULL, &buffer->buffer)) return false;
  VkMemoryRequirements needs;
  driver->vkGetBufferMemoryRequirements(driver->device, buffer->buffer, &needs);
  VkDeviceMemory memory = VK_NULL_HANDLE;
  void *mapped = NULL;
  if (!allocate_memory(driver, needs,
                       VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                       (usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0, &memory) ||
      !CALL(driver, vkBindBufferMemory, driver->device, buffer->buffer, memory, 0) ||
      !CALL(driver, vkMapMemory, driver->device, memory, 0, VK_WHOLE_SIZE, 0, &mapped)) {
    return false;
  }
  *contents = memset(mapped, 0, padded);
  return true;
}

bool create_image(const Driver *driver, const VkImageCreateInfo *wanted, VkImage *image) {
  VkImageFormatProperties possible;
  if (!CALL(driver, vkGetPhysicalDeviceImageFormatProperties, driver->physical_device,
            wanted->format, wanted->imageType, wanted->tiling, wanted->usage, wanted->flags,
            &possible)) {
    return false;
  }
  if (!(possible.sampleCounts & wanted->samples)) {
    return LACKS(driver, "an image of %u samples in a format that the device has none for",
                 wanted->samples);
  }
  if (!is_within(driver, wanted->mipLevels, possible.maxMipLevels, "maxMipLevels") ||
      !is_within(driver, wanted->arrayLayers, possible.maxArrayLayers, "maxArrayLayers") ||
      !CALL(driver, vkCreateImage, driver->device, wanted, NULL, image)) {
    return false;
  }
  VkMemoryRequirements needs;
  driver->vkGetImageMemoryRequirements(driver->device, *image, &needs);
  VkDeviceMemory memory = VK_NULL_HANDLE;
  return allocate_memory(driver, needs, 0, false, &memory) &&
         CALL(driver, vkBindImageMemory, driver->device, *image, memory, 0);
}
