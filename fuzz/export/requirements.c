/* The features and extensions that a script asks for, by Amber's names. */
#include "run/vulkan/requirements.h"

#include "fuzz/export/writer.h"
#include "run/vulkan/limits.h"

/* Amber knows Vulkan 1.0's features by their own names, and these few others. It has names for
 * variable pointers too, but the amber program refuses any script that asks for them. */
static const struct {
  const char *group, *extension, *features;
} known_groups[] = {
    {"Float16Int8Features", "VK_KHR_shader_float16_int8", "shaderFloat16 shaderInt8"},
    {"Storage8BitFeatures", "VK_KHR_8bit_storage",
     "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8"},
    {"Storage16BitFeatures", "VK_KHR_16bit_storage",
     "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 "
     "storageInputOutput16"},
    {"VulkanMemoryModelFeatures", "VK_KHR_vulkan_memory_model",
     "vulkanMemoryModel vulkanMemoryModelDeviceScope"},
    {"ZeroInitializeWorkgroupMemoryFeatures", "VK_KHR_zero_initialize_workgroup_memory",
     "shaderZeroInitializeWorkgroupMemory"},
    {"ShaderSubgroupExtendedTypesFeatures", "VK_KHR_shader_subgroup_extended_types",
     "shaderSubgroupExtendedTypes"},
    {"BufferDeviceAddressFeatures", "VK_KHR_buffer_device_address", "bufferDeviceAddress"},
    {"SubgroupSizeControl", "VK_EXT_subgroup_size_control", "subgroupSizeControl"},
};

static bool lists(const char *names, const char *name) {
  const size_t length = strlen(name);
  for (const char *at = names; (at = strstr(at, name)); at++) {
    if ((at == names || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
  }
  return false;
}

static void require_extension(Text *text, const char *name) {
  const Name line = make_name("DEVICE_EXTENSION %s\n", name);
  if (!strstr(text_string(text), line.text)) text_format(text, "%s", line.text);
}

/* LENGTH(known_groups) if it is in none. */
static size_t group_of(Feature feature) {
  size_t group = 0;
  while (group < LENGTH(known_groups) && !lists(known_groups[group].features, feature.name)) {
    group++;
  }
  return group;
}

static void require_feature(Writer *writer, Feature feature) {
  Text *text = &writer->requirements;
  const size_t group = group_of(feature);
  if (feature.offset < offsetof(Features, vulkan11)) {
    text_format(text, "DEVICE_FEATURE %s\n", feature.name);
  } else if (group < LENGTH(known_groups)) {
    require_extension(text, known_groups[group].extension);
    text_format(text, "DEVICE_FEATURE %s.%s\n", known_groups[group].group, feature.name);
  } else {
    text_format(text, "# It also needs the feature %s, which amber cannot enable.\n", feature.name);
    text_format(&writer->exported->warnings,
                "amber cannot enable the feature %s; a driver that checks will refuse the script\n",
                feature.name);
  }
}

static void require_properties(Writer *writer, const Requirements *needed,
                               const LimitNeeds *limits) {
  Text *text = &writer->requirements;
  FOR_EACH (const char *const, name, needed->subgroup_operations) {
    text_format(text, "DEVICE_FEATURE SubgroupSupportedOperations.%s\n", *name);
  }
  if (writer->requires_subgroup_size) {
    require_feature(writer, (Feature)FEATURE(vulkan13, subgroupSizeControl));
  }
  FOR_EACH (const char *const, name, needed->float_controls) {
    text_format(text, "DEVICE_PROPERTY FloatControlsProperties.%s\n", *name);
  }
  FOR_EACH (const LimitNeed, limit, *limits) {
    text_format(text, "# It needs a %s of at least %llu.\n", limit->name,
                (unsigned long long)limit->least);
  }
}

bool write_requirements(Writer *writer) {
  Requirements needed = {0};
  Outcome outcome = {0};
  LimitNeeds limits = {0};
  const bool listed = (list_requirements(writer->stages, writer->stage_count, &needed, &outcome) &&
                       list_limits(&writer->job.shader, &writer->job.launch, &limits, &outcome)) ||
                      CANNOT_EXPRESS(writer, "%s", outcome.reason.message);
  FOR_EACH (const char *const, name, needed.extensions)
    require_extension(&writer->requirements, *name);
  /* The amber program loses features unless those of a group stand together. */
  for (size_t group = 0; group <= LENGTH(known_groups); group++) {
    FOR_EACH (const Feature, feature, needed.features) {
      if (group_of(*feature) == group) require_feature(writer, *feature);
    }
  }
  require_properties(writer, &needed, &limits);
  text_format(&writer->exported->flags, "-d -v 1.%u", needed.minor_version);
  requirements_free(&needed);
  ARRAY_FREE(limits);
  return listed;
}
