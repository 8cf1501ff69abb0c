#include "run/vulkan/device.h"

#include <string.h>

#include "run/vulkan/requirements.h"

typedef struct LogicalDevice {
  Features features; /* Not chained. */
  bool *extensions;
  VkDevice handle;
  uint64_t objects; /* How many allocations or samplers its jobs may have left behind. */
} LogicalDevice;

static bool create_device(DeviceSetup *setup) {
  Driver *driver = setup->driver;
  ARRAY(const char *) names = {0};
  for (uint32_t i = 0; i < setup->offer->extensions.count; i++) {
    if (setup->extensions[i]) ARRAY_PUSH(names, setup->offer->extensions.items[i].extensionName);
  }
  LogicalDevice device = {.extensions = setup->extensions};
  memcpy(&device.features, &setup->enabled, sizeof device.features);
  link_groups(driver, setup->offer, setup->extensions, &setup->enabled);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = driver->queue_family, .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo wanted = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &setup->enabled.core,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = names.count,
                                     .ppEnabledExtensionNames = names.items};
  const bool created =
      CALL(driver, vkCreateDevice, driver->physical_device, &wanted, NULL, &device.handle);
  ARRAY_FREE(names);
  if (!created) return false;
  ARRAY_PUSH(driver->devices, device);
  setup->extensions = NULL;
  return true;
}

static bool are_same_bytes(const void *a, const void *b, size_t size) {
  return memcmp(a, b, size) == 0;
}

/* Null if none has just these features, and room for the objects. */
static LogicalDevice *find_device(const DeviceSetup *setup, uint64_t objects) {
  const VkPhysicalDeviceLimits *limits = &setup->driver->properties.limits;
  const uint32_t room = MIN(limits->maxMemoryAllocationCount, limits->maxSamplerAllocationCount);
  FOR_EACH (LogicalDevice, device, setup->driver->devices) {
    if (device->objects + objects <= room &&
        are_same_bytes(&device->features, &setup->enabled, sizeof setup->enabled) &&
        are_same_bytes(device->extensions, setup->extensions, setup->offer->extensions.count)) {
      return device;
    }
  }
  return NULL;
}

bool choose_logical_device(Driver *driver, const Pipeline *pipeline) {
  set_activity(driver, "creating the device");
  driver->report->outcome.device.sub_texel_bits = driver->properties.limits.subTexelPrecisionBits;
  driver->report->outcome.device.mipmap_bits = driver->properties.limits.mipmapPrecisionBits;
  driver->report->outcome.device.greatest_bias = driver->properties.limits.maxSamplerLodBias;
  DeviceSetup setup;
  /* Features are compared with their padding. */
  memset(&setup, 0, sizeof setup);
  setup.driver = driver;
  setup.offer = driver->offer;
  setup.extensions = allocate(driver->offer->extensions.count, sizeof(bool));
  const uint64_t objects = most_objects(pipeline);
  LogicalDevice *device = NULL;
  if (choose_features(&setup, pipeline)) {
    device = find_device(&setup, objects);
    if (!device && create_device(&setup)) {
      device = &driver->devices.items[driver->devices.count - 1];
    }
  }
  if (device) {
    device->objects += objects;
    driver->device = device->handle;
  }
  free(setup.extensions);
  ARRAY_FREE(setup.widths);
  return device != NULL;
}
