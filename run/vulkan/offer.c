/* Asks a physical device for its optional parts. */
#include "ir/grammar.h"
#include "run/vulkan/features.h"

uint32_t find_extension(const Offer *offer, const char *name) {
  for (uint32_t i = 0; i < offer->extensions.count; i++) {
    if (strcmp(offer->extensions.items[i].extensionName, name) == 0) return i + 1;
  }
  return 0;
}

/* Puts a structure at the head of a chain. */
static void *chain(void *structure, VkStructureType type, void *next) {
  const VkBaseOutStructure header = {type, next};
  return memcpy(structure, &header, sizeof header);
}

void link_groups(const Driver *driver, const Offer *offer, const bool *extensions,
                 Features *features) {
  void *next = NULL;
  for (size_t i = feature_group_count; i-- > 0;) {
    const FeatureGroup *group = &feature_groups[i];
    const uint32_t number = group->extension ? find_extension(offer, group->extension) : 0;
    const bool has_extension = number && (!extensions || extensions[number - 1]);
    if (driver->version < group->version || (group->extension && !has_extension)) continue;
    next = chain((char *)features + group->offset, group->type, next);
  }
}

#define PROPERTIES(member, type) offsetof(Offer, member), VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type

static void ask_for_properties(const Driver *driver, Offer *offer) {
  static const FeatureGroup groups[] = {
      {PROPERTIES(subgroups, SUBGROUP_PROPERTIES), VK_API_VERSION_1_1},
      {PROPERTIES(floats, FLOAT_CONTROLS_PROPERTIES), VK_API_VERSION_1_2},
      {PROPERTIES(sizes, SUBGROUP_SIZE_CONTROL_PROPERTIES), VK_API_VERSION_1_3},
      {PROPERTIES(mesh, MESH_SHADER_PROPERTIES_EXT), 0, "VK_EXT_mesh_shader"},
      {PROPERTIES(structures, ACCELERATION_STRUCTURE_PROPERTIES_KHR), 0,
       "VK_KHR_acceleration_structure"},
      {PROPERTIES(rays, RAY_TRACING_PIPELINE_PROPERTIES_KHR), 0, "VK_KHR_ray_tracing_pipeline"},
  };
  VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  for (const FeatureGroup *group = groups; group < groups + LENGTH(groups); group++) {
    if (driver->version < group->version) continue;
    if (group->extension && !find_extension(offer, group->extension)) continue;
    all.pNext = chain((char *)offer + group->offset, group->type, all.pNext);
  }
  driver->vkGetPhysicalDeviceProperties2(driver->physical_device, &all);
}

Offer *ask_for_offer(const Driver *driver) {
  Offer *offer = allocate(1, sizeof *offer);
  uint32_t count = 0;
  driver->vkEnumerateDeviceExtensionProperties(driver->physical_device, NULL, &count, NULL);
  ARRAY_RESIZE(offer->extensions, count);
  driver->vkEnumerateDeviceExtensionProperties(driver->physical_device, NULL, &count,
                                               offer->extensions.items);
  link_groups(driver, offer, NULL, &offer->features);
  driver->vkGetPhysicalDeviceFeatures2(driver->physical_device, &offer->features.core);
  ask_for_properties(driver, offer);
  return offer;
}

static bool meets(const Offer *offer, const CapabilityRow *row) {
  VkBool32 has_feature = !row->feature.name;
  if (!has_feature) {
    memcpy(&has_feature, (const char *)&offer->features + row->feature.offset, sizeof has_feature);
  }
  return has_feature && !(row->subgroup_operations & ~offer->subgroups.supportedOperations);
}

/* With all that it implies. Atomics need be there only on buffers. */
static bool has_in_full(const Offer *offer, uint32_t capability) {
  for (const CapabilityRow *row = capability_rows; row < capability_rows + capability_row_count;
       row++) {
    const bool counts = !row->atomics_in || row->atomics_in == SpvStorageClassStorageBuffer;
    if (counts && capability_implies(capability, row->capability) && !meets(offer, row)) {
      return false;
    }
  }
  return true;
}

void list_capabilities(const Offer *offer, DeviceDescription *device) {
  for (size_t i = 0; i < capability_row_count && device->capability_count < MAX_DEVICE_CAPABILITIES;
       i++) {
    const uint32_t capability = capability_rows[i].capability;
    if (has_in_full(offer, capability)) {
      device->capabilities[device->capability_count++] = capability;
    }
  }
}
