/* A runner for compute shaders that use buffers, on the first Vulkan device. See docs/runners.md.
 *
 *   cc vulkan_runner.c -ljansson -lvulkan -o vulkan_runner
 *   spvmorph campaign out --target './vulkan_runner {in} {inputs} {results}'
 *
 * It runs one shader and exits, so it destroys nothing. */
#include <jansson.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { MAX_SETS = 4, MAX_BUFFERS = 16, MAX_CONSTANTS = 64, MAX_WORDS = 1 << 22 };

#define CHECK(call) check(call, #call, "unsupported")
#define FEATURE(name) \
  { #name, offsetof(VkPhysicalDeviceFeatures, name) }
#define LIMIT(name) \
  { #name, offered->name }

typedef struct {
  json_t *inputs, *results;
  const char *results_path;
  VkPhysicalDevice gpu;
  VkDevice device;
  uint32_t queue_family;
  VkDescriptorSetLayout set_layouts[MAX_SETS];
  VkDescriptorSet sets[MAX_SETS];
  uint8_t *contents[MAX_BUFFERS];
} Runner;

static Runner runner;

static void finish(void) {
  exit(json_dump_file(runner.results, runner.results_path, JSON_COMPACT) == 0 ? 0 : 1);
}

/* `verdict` is "unsupported" where the shader is not to blame. */
static void give_up(const char *verdict, const char *reason) {
  json_object_set_new(runner.results, verdict, json_string(reason));
  finish();
}

static void check(VkResult result, const char *call, const char *verdict) {
  char reason[100];
  snprintf(reason, sizeof reason, "%.*s gave %d", (int)strcspn(call, "("), call, result);
  if (result != VK_SUCCESS) give_up(result == VK_ERROR_DEVICE_LOST ? "crash" : verdict, reason);
}

static uint32_t number(const json_t *object, const char *key) {
  return (uint32_t)json_integer_value(json_object_get(object, key));
}

static int says(const json_t *object, const char *key, const char *text) {
  const char *own = json_string_value(json_object_get(object, key));
  return own && strcmp(own, text) == 0;
}

static uint32_t size_of(const json_t *object) {
  return (uint32_t)json_array_size(json_object_get(object, "u8"));
}

static void copy_bytes(const json_t *object, uint8_t *to) {
  const json_t *bytes = json_object_get(object, "u8");
  for (uint32_t i = 0; i < size_of(object); i++) {
    to[i] = (uint8_t)json_integer_value(json_array_get(bytes, i));
  }
}

/* To run a shader without some of what it needs would raise a false alarm. */
static void refuse_unknown_keys(json_t *object, const char *known) {
  const char *key = NULL;
  const json_t *value = NULL;
  json_object_foreach(object, key, value) {
    char word[64];
    snprintf(word, sizeof word, " %s ", key);
    if (!strstr(known, word)) give_up("unsupported", key);
  }
}

static void refuse_what_is_unknown(void) {
  if (number(runner.inputs, "format") != 1) give_up("unsupported", "this format");
  if (!says(runner.inputs, "stage", "GLCompute")) give_up("unsupported", "this stage");
  if (json_object_get(runner.inputs, "compileOnly")) {
    give_up("unsupported", "compiling a shader that cannot be run");
  }
  refuse_unknown_keys(runner.inputs,
                      " format entryPoint stage requires specConstants dispatch pushConstants "
                      "buffers derivedFrom ");
  refuse_unknown_keys(json_object_get(runner.inputs, "requires"), " vulkan features limits ");
}

static void check_limits(const json_t *needed, const VkPhysicalDeviceLimits *offered) {
  const struct {
    const char *name;
    uint32_t value;
  } known[] = {LIMIT(maxPerStageDescriptorStorageBuffers), LIMIT(maxComputeSharedMemorySize),
               LIMIT(maxComputeWorkGroupInvocations), LIMIT(maxComputeWorkGroupSize[0])};
  size_t i = 0;
  const json_t *limit = NULL;
  json_array_foreach(json_object_get(needed, "limits"), i, limit) {
    int is_met = 0;
    for (size_t j = 0; j < sizeof known / sizeof *known; j++) {
      is_met |= says(limit, "name", known[j].name) && number(limit, "least") <= known[j].value;
    }
    if (!is_met) give_up("unsupported", json_string_value(json_object_get(limit, "name")));
  }
}

static VkPhysicalDeviceFeatures choose_features(const json_t *needed) {
  static const struct {
    const char *name;
    size_t offset;
  } known[] = {FEATURE(shaderInt16), FEATURE(shaderInt64), FEATURE(shaderFloat64)};
  VkPhysicalDeviceFeatures offered;
  VkPhysicalDeviceFeatures enabled = {0};
  vkGetPhysicalDeviceFeatures(runner.gpu, &offered);
  size_t i = 0;
  const json_t *name = NULL;
  json_array_foreach(json_object_get(needed, "features"), i, name) {
    VkBool32 has = VK_FALSE;
    for (size_t j = 0; j < sizeof known / sizeof *known; j++) {
      if (strcmp(known[j].name, json_string_value(name)) != 0) continue;
      memcpy(&has, (char *)&offered + known[j].offset, sizeof has);
      memcpy((char *)&enabled + known[j].offset, &has, sizeof has);
    }
    if (!has) give_up("unsupported", json_string_value(name));
  }
  return enabled;
}

static void open_device(void) {
  const json_t *needed = json_object_get(runner.inputs, "requires");
  const uint32_t version = says(needed, "vulkan", "1.1")   ? VK_API_VERSION_1_1
                           : says(needed, "vulkan", "1.2") ? VK_API_VERSION_1_2
                                                           : VK_API_VERSION_1_3;
  const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = version};
  const VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                              .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  uint32_t count = 1;
  CHECK(vkCreateInstance(&instance_info, NULL, &instance));
  if (vkEnumeratePhysicalDevices(instance, &count, &runner.gpu) < 0 || !count) {
    give_up("unsupported", "there is no device");
  }
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(runner.gpu, &properties);
  check_limits(needed, &properties.limits);
  json_object_set_new(runner.results, "device", json_pack("{ss}", "name", properties.deviceName));
  if (properties.apiVersion < version) give_up("unsupported", "this version of Vulkan");

  VkQueueFamilyProperties families[8];
  count = sizeof families / sizeof *families;
  vkGetPhysicalDeviceQueueFamilyProperties(runner.gpu, &count, families);
  while (runner.queue_family + 1 < count &&
         !(families[runner.queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT)) {
    runner.queue_family++;
  }
  const float priority = 1;
  const VkPhysicalDeviceFeatures features = choose_features(needed);
  const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = runner.queue_family, .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue, .pEnabledFeatures = &features};
  CHECK(vkCreateDevice(runner.gpu, &info, NULL, &runner.device));
}

static VkBuffer upload(const json_t *json, uint8_t **contents) {
  const VkBufferCreateInfo info = {
      VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size_of(json) ? size_of(json) : 4,
      .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  const VkMemoryPropertyFlags wanted =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkBuffer buffer = VK_NULL_HANDLE;
  VkMemoryRequirements needs;
  VkPhysicalDeviceMemoryProperties offered;
  CHECK(vkCreateBuffer(runner.device, &info, NULL, &buffer));
  vkGetBufferMemoryRequirements(runner.device, buffer, &needs);
  vkGetPhysicalDeviceMemoryProperties(runner.gpu, &offered);
  VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .allocationSize = needs.size};
  /* Vulkan promises that there is such a type. */
  while (!(needs.memoryTypeBits >> allocation.memoryTypeIndex & 1) ||
         (offered.memoryTypes[allocation.memoryTypeIndex].propertyFlags & wanted) != wanted) {
    allocation.memoryTypeIndex++;
  }
  VkDeviceMemory memory = VK_NULL_HANDLE;
  CHECK(vkAllocateMemory(runner.device, &allocation, NULL, &memory));
  CHECK(vkBindBufferMemory(runner.device, buffer, memory, 0));
  CHECK(vkMapMemory(runner.device, memory, 0, VK_WHOLE_SIZE, 0, (void **)contents));
  copy_bytes(json, *contents);
  return buffer;
}

static VkDescriptorType type_of(const json_t *buffer) {
  return says(buffer, "kind", "uniform") ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                         : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static void create_sets(const json_t *buffers) {
  VkDescriptorSetLayoutBinding bindings[MAX_SETS][MAX_BUFFERS];
  uint32_t counts[MAX_SETS] = {0};
  size_t i = 0;
  const json_t *buffer = NULL;
  json_array_foreach(buffers, i, buffer) {
    const uint32_t set = number(buffer, "set");
    if (set >= MAX_SETS || i >= MAX_BUFFERS || number(buffer, "element")) {
      give_up("unsupported", "so many sets or buffers, or arrays of them");
    }
    bindings[set][counts[set]++] = (VkDescriptorSetLayoutBinding){
        number(buffer, "binding"), type_of(buffer), 1, VK_SHADER_STAGE_COMPUTE_BIT};
  }
  for (uint32_t set = 0; set < MAX_SETS; set++) {
    const VkDescriptorSetLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = counts[set],
        .pBindings = bindings[set]};
    CHECK(vkCreateDescriptorSetLayout(runner.device, &info, NULL, &runner.set_layouts[set]));
  }
  const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MAX_BUFFERS},
                                        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MAX_BUFFERS}};
  const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                           .maxSets = MAX_SETS, .poolSizeCount = 2,
                                           .pPoolSizes = sizes};
  VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorSetCount = MAX_SETS,
                                            .pSetLayouts = runner.set_layouts};
  CHECK(vkCreateDescriptorPool(runner.device, &pool, NULL, &allocation.descriptorPool));
  CHECK(vkAllocateDescriptorSets(runner.device, &allocation, runner.sets));
  json_array_foreach(buffers, i, buffer) {
    const VkDescriptorBufferInfo whole = {upload(buffer, &runner.contents[i]), 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,  .dstSet = runner.sets[number(buffer, "set")],
        .dstBinding = number(buffer, "binding"), .descriptorCount = 1,
        .descriptorType = type_of(buffer),       .pBufferInfo = &whole};
    vkUpdateDescriptorSets(runner.device, 1, &write, 0, NULL);
  }
}

static VkShaderModule load_module(const char *path) {
  static uint32_t words[MAX_WORDS];
  FILE *file = fopen(path, "rb");
  const size_t size = file ? fread(words, 1, sizeof words, file) : 0;
  if (!size || size == sizeof words) give_up("unsupported", "the module cannot be read");
  const VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = size, .pCode = words};
  VkShaderModule module = VK_NULL_HANDLE;
  check(vkCreateShaderModule(runner.device, &info, NULL, &module), "vkCreateShaderModule",
        "rejected");
  return module;
}

static VkPipeline create_pipeline(VkShaderModule module, VkPipelineLayout layout) {
  VkSpecializationMapEntry entries[MAX_CONSTANTS];
  uint8_t data[MAX_CONSTANTS][8] = {0};
  size_t count = 0;
  const json_t *constant = NULL;
  json_array_foreach(json_object_get(runner.inputs, "specConstants"), count, constant) {
    if (count == MAX_CONSTANTS) give_up("unsupported", "so many constants");
    entries[count] = (VkSpecializationMapEntry){
        number(constant, "id"), (uint32_t)(count * sizeof *data), size_of(constant)};
    copy_bytes(constant, data[count]);
  }
  const VkSpecializationInfo values = {(uint32_t)count, entries, sizeof data, data};
  const VkComputePipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module,
                .pName = json_string_value(json_object_get(runner.inputs, "entryPoint")),
                .pSpecializationInfo = &values},
      .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(runner.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline),
        "vkCreateComputePipelines", "rejected");
  return pipeline;
}

static void run(VkShaderModule module) {
  /* Every device has room for this much. */
  uint8_t pushed[128] = {0};
  const json_t *push_constants = json_object_get(runner.inputs, "pushConstants");
  if (size_of(push_constants) > sizeof pushed) give_up("unsupported", "so many push constants");
  copy_bytes(push_constants, pushed);
  const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof pushed};
  const VkPipelineLayoutCreateInfo layout_info = {
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = MAX_SETS,
      .pSetLayouts = runner.set_layouts, .pushConstantRangeCount = 1,
      .pPushConstantRanges = &range};
  VkPipelineLayout layout = VK_NULL_HANDLE;
  CHECK(vkCreatePipelineLayout(runner.device, &layout_info, NULL, &layout));
  VkPipeline pipeline = create_pipeline(module, layout);

  const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .queueFamilyIndex = runner.queue_family};
  VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandBufferCount = 1};
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  const VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                   .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                   .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  int groups[3] = {0};
  json_unpack(runner.inputs, "{s[iii]}", "dispatch", &groups[0], &groups[1], &groups[2]);
  CHECK(vkCreateCommandPool(runner.device, &pool, NULL, &allocation.commandPool));
  CHECK(vkAllocateCommandBuffers(runner.device, &allocation, &commands));
  CHECK(vkBeginCommandBuffer(commands, &begin));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, MAX_SETS,
                          runner.sets, 0, NULL);
  vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof pushed, pushed);
  vkCmdDispatch(commands, (uint32_t)groups[0], (uint32_t)groups[1], (uint32_t)groups[2]);
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                       0, 1, &to_host, 0, NULL, 0, NULL);
  CHECK(vkEndCommandBuffer(commands));

  const VkSubmitInfo submission = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                   .pCommandBuffers = &commands};
  VkQueue queue = VK_NULL_HANDLE;
  vkGetDeviceQueue(runner.device, runner.queue_family, 0, &queue);
  CHECK(vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE));
  CHECK(vkQueueWaitIdle(queue));
}

/* The results name a buffer as the inputs do, so those entries serve again. */
static void read_back(json_t *buffers) {
  size_t i = 0;
  json_t *buffer = NULL;
  json_array_foreach(buffers, i, buffer) {
    json_t *bytes = json_object_get(buffer, "u8");
    for (uint32_t j = 0; j < size_of(buffer); j++) {
      json_integer_set(json_array_get(bytes, j), runner.contents[i][j]);
    }
  }
  json_object_set(runner.results, "buffers", buffers);
}

int main(int count, char **arguments) {
  json_error_t error;
  runner.inputs = count == 4 ? json_load_file(arguments[2], 0, &error) : NULL;
  if (!runner.inputs) {
    fprintf(stderr, "%s\n", count == 4 ? error.text : "Usage: vulkan_runner IN.spv INPUTS RESULTS");
    return 2;
  }
  runner.results = json_object();
  runner.results_path = arguments[3];
  json_t *buffers = json_object_get(runner.inputs, "buffers");
  refuse_what_is_unknown();
  open_device();
  create_sets(buffers);
  run(load_module(arguments[1]));
  read_back(buffers);
  finish();
}
