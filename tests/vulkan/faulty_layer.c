/* A Vulkan layer that misbehaves in the way that $SPVMORPH_FAULT names. */
#define VK_NO_PROTOTYPES
#include <signal.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>

PFN_vkVoidFunction find_instance_function(VkInstance instance, const char *name);
PFN_vkVoidFunction find_device_function(VkDevice device, const char *name);

/* Vulkan gives a layer no context of its own. The runner makes one instance. */
static struct {
  VkInstance instance;
  PFN_vkGetInstanceProcAddr find_in_instance;
  PFN_vkGetDeviceProcAddr find_in_device;
  PFN_vkGetPhysicalDeviceProperties get_properties;
  PFN_vkQueueSubmit submit;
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

/* Under "reset", the device is away for a second or two after $SPVMORPH_RESET was written. */
static bool is_being_reset(void) {
  struct stat mark;
  const char *path = getenv("SPVMORPH_RESET");
  return path && stat(path, &mark) == 0 && time(NULL) <= mark.st_mtime + 1;
}

static VkResult create_device(VkPhysicalDevice physical, VkDeviceCreateInfo *wanted,
                              const VkAllocationCallbacks *allocator, VkDevice *device) {
  VkLayerDeviceCreateInfo *link =
      find_link((VkBaseOutStructure *)wanted, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  next.find_in_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  if (is_being_reset()) return VK_ERROR_INITIALIZATION_FAILED;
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

/* Once $SPVMORPH_RESET.armed is there, the next submission takes the device from every process. */
static VkResult submit_and_reset(VkQueue queue, uint32_t count, const VkSubmitInfo *submissions,
                                 VkFence fence) {
  const char *path = getenv("SPVMORPH_RESET");
  char armed[FILENAME_MAX];
  snprintf(armed, sizeof armed, "%s.armed", path ? path : "");
  FILE *mark = path && unlink(armed) == 0 ? fopen(path, "we") : NULL;
  if (mark) fclose(mark);
  return is_being_reset() ? VK_ERROR_DEVICE_LOST : next.submit(queue, count, submissions, fence);
}

static void miscompile(uint32_t *instruction, uint32_t stage) {
  enum { EXTENDED_NUMBER = 4 };
  const uint32_t opcode = *instruction & SpvOpCodeMask;
  if (is_fault("fragment-max") && stage == SpvExecutionModelFragment && opcode == SpvOpExtInst &&
      instruction[EXTENDED_NUMBER] == GLSLstd450FMax) {
    instruction[EXTENDED_NUMBER] = GLSLstd450FMin;
  }
  if (is_fault("vertex-subtract") && stage == SpvExecutionModelVertex && opcode == SpvOpFSub) {
    *instruction ^= SpvOpFSub ^ SpvOpFAdd;
  }
  if (is_fault("compute-xor") && stage == SpvExecutionModelGLCompute && opcode == SpvOpBitwiseXor) {
    *instruction ^= SpvOpBitwiseXor ^ SpvOpBitwiseOr;
  }
  if (is_fault("switch") && opcode == SpvOpSwitch) abort();
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *wanted,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module) {
  enum { HEADER_WORDS = 5, WEARS_OUT_AFTER = 5 };
  static int modules;
  if (is_fault("wear") && ++modules > WEARS_OUT_AFTER) abort();
  uint32_t *words = malloc(wanted->codeSize);
  if (!words) return VK_ERROR_OUT_OF_HOST_MEMORY;
  memcpy(words, wanted->pCode, wanted->codeSize);
  uint32_t stage = 0;
  for (size_t at = HEADER_WORDS; at < wanted->codeSize / 4; at += words[at] >> SpvWordCountShift) {
    if ((words[at] & SpvOpCodeMask) == SpvOpEntryPoint) stage = words[at + 1];
    miscompile(&words[at], stage);
  }
  VkShaderModuleCreateInfo changed = *wanted;
  changed.pCode = words;
  const VkResult result = ((PFN_vkCreateShaderModule)next.find_in_device(
      device, "vkCreateShaderModule"))(device, &changed, allocator, module);
  free(words);
  return result;
}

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
  if (strcmp(name, "vkQueueSubmit") == 0 && is_fault("reset")) {
    next.submit = (PFN_vkQueueSubmit)next.find_in_device(device, name);
    return (PFN_vkVoidFunction)submit_and_reset;
  }
  if (strcmp(name, "vkCreateShaderModule") == 0) return (PFN_vkVoidFunction)create_module;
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
