#include "run/vulkan/driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "ir/grammar.h"
#include "run/vulkan/features.h"

#define LOADER "libvulkan.so.1"
#define INSTALL_ADVICE \
  "On Debian and Ubuntu, install libvulkan1 and mesa-vulkan-drivers, whose lavapipe needs no GPU"
#define GIVE_UP(driver, ...) \
  ((driver)->report->failed = true, FAIL(&(driver)->report->error, __VA_ARGS__))
#define NAMED(result) \
  { #result, (uint32_t)(result) }

enum { MAX_DEVICES = 64, MAX_QUEUE_FAMILIES = 32 };

static const Enumerant result_names[] = {NAMED(VK_ERROR_OUT_OF_HOST_MEMORY),
                                         NAMED(VK_ERROR_OUT_OF_DEVICE_MEMORY),
                                         NAMED(VK_ERROR_INITIALIZATION_FAILED),
                                         NAMED(VK_ERROR_DEVICE_LOST),
                                         NAMED(VK_ERROR_MEMORY_MAP_FAILED),
                                         NAMED(VK_ERROR_LAYER_NOT_PRESENT),
                                         NAMED(VK_ERROR_EXTENSION_NOT_PRESENT),
                                         NAMED(VK_ERROR_FEATURE_NOT_PRESENT),
                                         NAMED(VK_ERROR_INCOMPATIBLE_DRIVER),
                                         NAMED(VK_ERROR_TOO_MANY_OBJECTS),
                                         NAMED(VK_ERROR_FORMAT_NOT_SUPPORTED),
                                         NAMED(VK_ERROR_OUT_OF_POOL_MEMORY),
                                         NAMED(VK_ERROR_UNKNOWN),
                                         NAMED(VK_ERROR_VALIDATION_FAILED_EXT),
                                         NAMED(VK_ERROR_INVALID_SHADER_NV),
                                         {0}};

void set_activity(const Driver *driver, const char *activity) {
  snprintf(driver->report->activity, sizeof driver->report->activity, "%s", activity);
}

bool check_result(const Driver *driver, VkResult result, const char *function, Verdict verdict) {
  if (result >= VK_SUCCESS) return true;
  return conclude(&driver->report->outcome,
                  result == VK_ERROR_DEVICE_LOST ? VERDICT_CRASH : verdict, 0, "%s gave %s (%d)",
                  function, enumerant_name(result_names, (uint32_t)result), result);
}

bool is_within(const Driver *driver, uint64_t wanted, uint32_t limit, const char *name) {
  if (wanted <= limit) return true;
  if (!driver->exceeded) {
    return LACKS(driver, "%llu where the device's %s is %u", (unsigned long long)wanted, name,
                 limit);
  }
  LimitNeed need = {.least = wanted};
  snprintf(need.name, sizeof need.name, "%s", name);
  FOR_EACH (LimitNeed, earlier, *driver->exceeded) {
    if (strcmp(earlier->name, name) != 0) continue;
    earlier->least = MAX(earlier->least, wanted);
    return true;
  }
  ARRAY_PUSH(*driver->exceeded, need);
  return true;
}

static bool load_functions(Driver *driver) {
#define LOCATE_FUNCTION(name) {#name, offsetof(Driver, name)},
  static const Enumerant functions[] = {VULKAN_FUNCTIONS(LOCATE_FUNCTION)};
  void *loader = dlopen(LOADER, RTLD_NOW | RTLD_LOCAL);
  if (!loader) return GIVE_UP(driver, "there is no Vulkan loader (%s). " INSTALL_ADVICE, dlerror());
  for (size_t i = 0; i < LENGTH(functions); i++) {
    void *function = dlsym(loader, functions[i].name);
    if (!function) {
      return GIVE_UP(driver, LOADER " lacks %s; install a loader for Vulkan 1.1 or later",
                     functions[i].name);
    }
    memcpy((char *)driver + functions[i].value, &function, sizeof function);
  }
  return true;
}

static VKAPI_ATTR VkBool32 VKAPI_CALL receive_message(
    VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
    const VkDebugUtilsMessengerCallbackDataEXT *data, void *context) {
  (void)severity;
  (void)types;
  ChildReport *report = context;
  if (!report->failed) {
    error_set(&report->error, "a Vulkan validation layer objects: %s", data->pMessage);
  }
  report->failed = true;
  return VK_FALSE;
}

static bool has_debug_utilities(const Driver *driver) {
  uint32_t count = 0;
  driver->vkEnumerateInstanceExtensionProperties(NULL, &count, NULL);
  VkExtensionProperties *extensions = allocate(count, sizeof *extensions);
  driver->vkEnumerateInstanceExtensionProperties(NULL, &count, extensions);
  bool found = false;
  for (uint32_t i = 0; i < count; i++) {
    found |= strcmp(extensions[i].extensionName, VK_EXT_DEBUG_UTILS_EXTENSION_NAME) == 0;
  }
  free(extensions);
  return found;
}

static bool create_instance(Driver *driver) {
  const bool listening = has_debug_utilities(driver);
  const VkDebugUtilsMessengerCreateInfoEXT listener = {
      VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = receive_message, .pUserData = driver->report};
  const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .pApplicationName = "spvmorph",
                                         .apiVersion = VK_API_VERSION_1_3};
  const char *const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkInstanceCreateInfo instance = {
      VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pNext = listening ? &listener : NULL,
      .pApplicationInfo = &application, .enabledExtensionCount = listening,
      .ppEnabledExtensionNames = &extension};
  const VkResult result = driver->vkCreateInstance(&instance, NULL, &driver->instance);
  if (result != VK_SUCCESS) {
    return GIVE_UP(driver,
                   "there is no usable Vulkan driver (vkCreateInstance gave %s). " INSTALL_ADVICE,
                   enumerant_name(result_names, (uint32_t)result));
  }
  if (!listening) return true;
  const PFN_vkCreateDebugUtilsMessengerEXT create_messenger =
      (PFN_vkCreateDebugUtilsMessengerEXT)driver->vkGetInstanceProcAddr(
          driver->instance, "vkCreateDebugUtilsMessengerEXT");
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  return check_result(driver, create_messenger(driver->instance, &listener, NULL, &messenger),
                      "vkCreateDebugUtilsMessengerEXT", VERDICT_UNSUPPORTED);
}

static DeviceDescription name_device(const Driver *driver, VkPhysicalDevice device) {
  VkPhysicalDeviceDriverProperties about = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &about};
  driver->vkGetPhysicalDeviceProperties(device, &all.properties);
  DeviceDescription name = {0};
  if (all.properties.apiVersion < VK_API_VERSION_1_2) {
    snprintf(name.text, sizeof name.text, "%s, driver version 0x%x", all.properties.deviceName,
             all.properties.driverVersion);
    return name;
  }
  driver->vkGetPhysicalDeviceProperties2(device, &all);
  /* Lavapipe calls itself llvmpipe, which is not the name that people know it by. */
  snprintf(name.text, sizeof name.text, "%.200s, %.100s, %.200s", all.properties.deviceName,
           about.driverID == VK_DRIVER_ID_MESA_LLVMPIPE ? "lavapipe" : about.driverName,
           about.driverInfo);
  return name;
}

static bool mentions(const char *text, const char *part) {
  for (; *text; text++) {
    if (strncasecmp(text, part, strlen(part)) == 0) return true;
  }
  return false;
}

/* 0 for a device that will not do; otherwise, the higher the better. */
static uint32_t rate_device(const Driver *driver, VkPhysicalDevice device, uint32_t index,
                            const char *wanted) {
  const DeviceDescription name = name_device(driver, device);
  uint64_t number = 0;
  if (wanted) {
    return parse_unsigned(wanted, UINT64_MAX, &number) ? number == index
                                                       : mentions(name.text, wanted);
  }
  VkPhysicalDeviceProperties properties;
  driver->vkGetPhysicalDeviceProperties(device, &properties);
  const bool is_gpu = properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU &&
                      properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_OTHER;
  return is_gpu ? 3 : mentions(name.text, "lavapipe") ? 2 : 1;
}

static bool choose_device(Driver *driver, const char *wanted) {
  VkPhysicalDevice devices[MAX_DEVICES];
  uint32_t count = MAX_DEVICES;
  if (driver->vkEnumeratePhysicalDevices(driver->instance, &count, devices) < VK_SUCCESS ||
      !count) {
    return GIVE_UP(driver, "no Vulkan driver has a device. " INSTALL_ADVICE);
  }
  uint32_t best = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t rating = rate_device(driver, devices[i], i, wanted);
    if (rating > best) driver->physical_device = devices[i];
    best = MAX(best, rating);
  }
  if (best) return true;
  Text list = {0};
  for (uint32_t i = 0; i < count; i++) {
    text_format(&list, "\n  %u: %s", i, name_device(driver, devices[i]).text);
  }
  return GIVE_UP(driver, "no Vulkan device matches '%s'. The devices are:%s", wanted,
                 text_string(&list));
}

/* One that can also draw is best. */
static bool choose_queue_family(Driver *driver) {
  static const VkQueueFlags choices[] = {VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT,
                                         VK_QUEUE_COMPUTE_BIT};
  VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
  uint32_t count = MAX_QUEUE_FAMILIES;
  driver->vkGetPhysicalDeviceQueueFamilyProperties(driver->physical_device, &count, families);
  for (size_t i = 0; i < LENGTH(choices); i++) {
    driver->can_draw = (choices[i] & VK_QUEUE_GRAPHICS_BIT) != 0;
    for (driver->queue_family = 0; driver->queue_family < count; driver->queue_family++) {
      if (!(choices[i] & ~families[driver->queue_family].queueFlags)) return true;
    }
  }
  return LACKS(driver, "a device with no compute queue");
}

/* Variants would flood a cache, and a hit in it would skip the compiler under test. */
static void disable_shader_caches(void) {
  static const char *const settings[][2] = {{"MESA_SHADER_CACHE_DISABLE", "true"},
                                            {"VK_ENABLE_PIPELINE_CACHE", "false"},
                                            {"ANV_ENABLE_PIPELINE_CACHE", "false"},
                                            {"__GL_SHADER_DISK_CACHE", "0"},
                                            {"AMD_VK_USE_PIPELINE_CACHE", "0"}};
  for (size_t i = 0; i < LENGTH(settings); i++) setenv(settings[i][0], settings[i][1], false);
  const char *given = getenv("RADV_DEBUG");
  Text flags = {0};
  text_format(&flags, "nocache,%s", given ? given : "");
  setenv("RADV_DEBUG", text_string(&flags), true);
  ARRAY_FREE(flags);
}

bool driver_open(Driver *driver, ChildReport *report, const char *wanted, const char *manifest) {
  *driver = (Driver){.report = report};
  if (manifest) {
    /* Loaders before 1.3.207 know only the second name. */
    setenv("VK_DRIVER_FILES", manifest, true);
    setenv("VK_ICD_FILENAMES", manifest, true);
  }
  set_activity(driver, "opening the driver");
  disable_shader_caches();
  if (!load_functions(driver) || !create_instance(driver) || !choose_device(driver, wanted)) {
    return false;
  }
  report->device = name_device(driver, driver->physical_device);
  driver->vkGetPhysicalDeviceProperties(driver->physical_device, &driver->properties);
  driver->version = MIN(driver->properties.apiVersion, VK_API_VERSION_1_3);
  if (driver->version < VK_API_VERSION_1_1) return LACKS(driver, "a device older than Vulkan 1.1");
  driver->offer = ask_for_offer(driver);
  list_capabilities(driver->offer, &report->device);
  return choose_queue_family(driver);
}
