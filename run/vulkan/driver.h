/* The child's connection to a driver. Only pipelines are destroyed: the process ends after some
 * jobs. A function that returns false has said why in the report. */
#ifndef SPVMORPH_RUN_VULKAN_DRIVER_H
#define SPVMORPH_RUN_VULKAN_DRIVER_H

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "run/vulkan/vulkan.h"

/* clang-format off */
#define VULKAN_FUNCTIONS(X) \
  X(vkAllocateCommandBuffers) X(vkAllocateDescriptorSets) X(vkAllocateMemory) \
  X(vkBeginCommandBuffer) X(vkBindBufferMemory) X(vkBindImageMemory) X(vkCmdBindDescriptorSets) \
  X(vkCmdBindPipeline) X(vkCmdCopyBufferToImage) X(vkCmdCopyImageToBuffer) X(vkCmdDispatchBase) \
  X(vkCmdPipelineBarrier) X(vkCmdPushConstants) X(vkCreateBuffer) X(vkCreateBufferView) \
  X(vkCreateCommandPool) X(vkCreateComputePipelines) X(vkCreateDescriptorPool) \
  X(vkCreateDescriptorSetLayout) X(vkCreateDevice) X(vkCreateImage) X(vkCreateImageView) \
  X(vkCreateInstance) X(vkCreatePipelineLayout) X(vkCreateSampler) X(vkCreateShaderModule) \
  X(vkEndCommandBuffer) X(vkEnumerateDeviceExtensionProperties) \
  X(vkEnumerateInstanceExtensionProperties) X(vkEnumeratePhysicalDevices) \
  X(vkGetBufferMemoryRequirements) X(vkGetDeviceQueue) X(vkGetImageMemoryRequirements) \
  X(vkGetInstanceProcAddr) X(vkGetPhysicalDeviceFeatures2) \
  X(vkGetPhysicalDeviceFormatProperties) X(vkGetPhysicalDeviceImageFormatProperties) \
  X(vkGetPhysicalDeviceMemoryProperties) X(vkGetPhysicalDeviceProperties) \
  X(vkGetPhysicalDeviceProperties2) X(vkGetPhysicalDeviceQueueFamilyProperties) X(vkMapMemory) \
  X(vkQueueSubmit) X(vkQueueWaitIdle) X(vkUpdateDescriptorSets) \
  X(vkCreateGraphicsPipelines) X(vkCreateRenderPass) X(vkDestroyDescriptorSetLayout) \
  X(vkDestroyPipeline) X(vkDestroyPipelineLayout) X(vkDestroyRenderPass) X(vkDestroyShaderModule) \
  X(vkCmdBeginRenderPass) X(vkCmdBindVertexBuffers) X(vkCmdClearColorImage) \
  X(vkCmdClearDepthStencilImage) X(vkCmdDraw) X(vkCmdEndRenderPass) X(vkCmdSetScissor) \
  X(vkCmdSetViewport) X(vkCreateFramebuffer) X(vkGetDeviceProcAddr) X(vkCmdDispatch)
/* clang-format on */

/* What the child tells its parent, in memory that they share. */
typedef struct {
  bool finished, failed;
  Error error;     /* If it failed. */
  Outcome outcome; /* Without outputs. */
  DeviceDescription device;
  char activity[64];  /* Completes "while ...". */
  uint64_t allocated; /* Bytes of device memory. */
} ChildReport;

/* The least value that a limit of a device must have. */
typedef struct {
  char name[64];
  uint64_t least;
} LimitNeed;

typedef ARRAY(LimitNeed) LimitNeeds;

typedef struct {
  ChildReport *report;
#define DECLARE_FUNCTION(name) PFN_##name name;
  VULKAN_FUNCTIONS(DECLARE_FUNCTION)
#undef DECLARE_FUNCTION
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkPhysicalDeviceProperties properties;
  uint32_t version; /* Of Vulkan: the highest that both the device and this runner know. */
  uint32_t queue_family;
  bool can_draw;
  struct Offer *offer; /* Its optional parts; see features.h. */
  ARRAY(struct LogicalDevice) devices;
  VkDevice device;                 /* The current job's, from choose_logical_device. */
  uint32_t required_subgroup_size; /* From the same; 0 for none. */
  LimitNeeds *exceeded; /* Null, or gets the limits that are exceeded, which are then no failure. */
} Driver;

/* Opens the loader and chooses a physical device, as VulkanOptions says. */
bool driver_open(Driver *driver, ChildReport *report, const char *wanted, const char *manifest);

/* Says what the child is about to do, in case it does not survive that. */
void set_activity(const Driver *driver, const char *activity);

/* Whether a call succeeded. If not, concludes with `verdict`, or with a crash for a lost device. */
bool check_result(const Driver *driver, VkResult result, const char *function, Verdict verdict);

/* Calls a function whose failure is no fault of the shader's. */
#define CALL(driver, function, ...) \
  check_result(driver, (driver)->function(__VA_ARGS__), #function, VERDICT_UNSUPPORTED)
/* Calls one that is given the shader. */
#define COMPILE(driver, function, ...) \
  check_result(driver, (driver)->function(__VA_ARGS__), #function, VERDICT_REJECTED)
#define LACKS(driver, ...) \
  (conclude(&(driver)->report->outcome, VERDICT_UNSUPPORTED, 0, __VA_ARGS__), false)

/* Whether a number is within a limit of the device's. If not, it is unsupported. */
bool is_within(const Driver *driver, uint64_t wanted, uint32_t limit, const char *name);
#define WITHIN(driver, wanted, limit) \
  is_within(driver, wanted, (driver)->properties.limits.limit, #limit)

#endif
