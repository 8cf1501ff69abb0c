/* A Vulkan layer that misbehaves in the way that $SPVMORPH_FAULT names. */
#define VK_NO_PROTOTYPES
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>

PFN_vkVoidFunction find_instance_function(VkInstance instance, const char *name);
PFN_vkVoidFunction find_device_function(VkDevice device, const char *name);

/* Vulkan gives a layer no context of its own. The runner makes one instance and one device. */
static struct {
  VkInstance instance;
  PFN_vkGetInstanceProcAddr find_in_instance;
  PFN_vkGetDeviceProcAddr find_in_device;
  PFN_vkGetPhysicalDeviceProperties get_properties;
} next;

static bool is_fault(const char *name) {
  const char *fault = getenv("SPVMORPH_FAULT");
  return fault && strcmp(fault, name) == 0;
}

/* The loader's two kinds of link start alike. */
static void *find_link(VkBaseOutStructure *item, VkStructureType type) {
  while (item->sType != type ||
         ((VkLayerInstanceCreateInfo *)item)->function != VK_LAYER_LINK_INFO) {
    item = item->pNext;
  }
  return item;
}

static VkResult create_instance(VkInstanceCreateInfo *wanted,
                                const VkAllocationCallbacks *allocator, VkInstance *instance) {
  VkLayerInstanceCreateInfo *link =
      find_link((VkBaseOutStructure *)wanted, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  next.find_in_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  const VkResult result = ((PFN_vkCreateInstance)next.find_in_instance(NULL, "vkCreateInstance"))(
      wanted, allocator, instance);
  if (result != VK_SUCCESS) return result;
  next.instance = *instance;
  /* Asked later, the loader would answer with this layer's own function. */
  next.get_properties = (PFN_vkGetPhysicalDeviceProperties)next.find_in_instance(
      *instance, "vkGetPhysicalDeviceProperties");
  return result;
}

static VkResult create_device(VkPhysicalDevice physical, VkDeviceCreateInfo *wanted,
                              const VkAllocationCallbacks *allocator, VkDevice *device) {
  VkLayerDeviceCreateInfo *link =
      find_link((VkBaseOutStructure *)wanted, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  next.find_in_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  for (VkBaseOutStructure *item = (VkBaseOutStructure *)wanted; item; item = item->pNext) {
    if (item->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2) continue;
    VkPhysicalDeviceFeatures *features = &((VkPhysicalDeviceFeatures2 *)item)->features;
    if (is_fault("drop-features")) *features = (VkPhysicalDeviceFeatures){0};
    if (is_fault("refuse-features") &&
        memcmp(features, &(VkPhysicalDeviceFeatures){0}, sizeof *features) != 0) {
      return VK_ERROR_FEATURE_NOT_PRESENT;
    }
  }
  return ((PFN_vkCreateDevice)next.find_in_instance(next.instance, "vkCreateDevice"))(
      physical, wanted, allocator, device);
}

static void hide_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features) {
  (void)physical;
  features->features = (VkPhysicalDeviceFeatures){0};
}

static void describe_as_old(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties) {
  next.get_properties(physical, properties);
  properties->apiVersion = VK_API_VERSION_1_1;
}

/* These two stand in for functions whose arguments they have no use for. */
static VkResult fail_to_compile(void) {
  if (is_fault("abort")) {
    for (int i = 0; i < 10000; i++) fprintf(stderr, "chatter %d\n", i);
    fputs("last words\n", stderr);
    abort();
  }
  if (is_fault("segfault")) raise(SIGSEGV);
  if (is_fault("exit")) exit(EXIT_SUCCESS);
  while (is_fault("stall")) pause();
  return VK_ERROR_UNKNOWN;
}

static VkResult lose_device(void) { return VK_ERROR_DEVICE_LOST; }

PFN_vkVoidFunction find_device_function(VkDevice device, const char *name) {
  const bool compiler_fails = is_fault("abort") || is_fault("segfault") || is_fault("exit") ||
                              is_fault("stall") || is_fault("reject");
  if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)find_device_function;
  if (strcmp(name, "vkCreateComputePipelines") == 0 && compiler_fails) {
    return (PFN_vkVoidFunction)fail_to_compile;
  }
  if (strcmp(name, "vkQueueSubmit") == 0 && is_fault("lose")) {
    return (PFN_vkVoidFunction)lose_device;
  }
  return next.find_in_device(device, name);
}

PFN_vkVoidFunction find_instance_function(VkInstance instance, const char *name) {
  if (strcmp(name, "vkGetInstanceProcAddr") == 0) return (PFN_vkVoidFunction)find_instance_function;
  if (strcmp(name, "vkCreateInstance") == 0) return (PFN_vkVoidFunction)create_instance;
  if (strcmp(name, "vkCreateDevice") == 0) return (PFN_vkVoidFunction)create_device;
  if (strcmp(name, "vkGetPhysicalDeviceFeatures2") == 0 && is_fault("hide-features")) {
    return (PFN_vkVoidFunction)hide_features;
  }
  if (strcmp(name, "vkGetPhysicalDeviceProperties") == 0 && is_fault("old")) {
    return (PFN_vkVoidFunction)describe_as_old;
  }
  return next.find_in_instance ? next.find_in_instance(instance, name) : NULL;
}
