/* The optional parts of Vulkan, and which of them SPIR-V's capabilities and extensions stand for.
 * The source is the appendix "Vulkan Environment for SPIR-V" of the Vulkan specification. */
#ifndef SPVMORPH_RUN_VULKAN_FEATURES_H
#define SPVMORPH_RUN_VULKAN_FEATURES_H

#include "run/vulkan/driver.h"

typedef struct {
  VkPhysicalDeviceFeatures2 core;
  VkPhysicalDeviceVulkan11Features vulkan11;
  VkPhysicalDeviceVulkan12Features vulkan12;
  VkPhysicalDeviceVulkan13Features vulkan13;
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2;
  VkPhysicalDeviceShaderImageAtomicInt64FeaturesEXT image_int64;
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR workgroup_layout;
  VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR uniform_flow;
  VkPhysicalDeviceMeshShaderFeaturesEXT mesh;
  VkPhysicalDeviceAccelerationStructureFeaturesKHR structures;
  VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays;
  VkPhysicalDeviceRayQueryFeaturesKHR queries;
  VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR ray_maintenance;
  VkPhysicalDeviceFragmentShaderBarycentricFeaturesKHR barycentrics;
  VkPhysicalDeviceFragmentShadingRateFeaturesKHR shading_rate;
  VkPhysicalDeviceFragmentDensityMapFeaturesEXT density;
  VkPhysicalDeviceFragmentShaderInterlockFeaturesEXT interlock;
  VkPhysicalDeviceShaderClockFeaturesKHR clock;
  VkPhysicalDeviceComputeShaderDerivativesFeaturesNV derivatives;
} Features;

/* What a physical device has. What belongs to an extension or a version that it lacks is zeroed. */
typedef struct Offer {
  ARRAY(VkExtensionProperties) extensions;
  Features features;
  VkPhysicalDeviceSubgroupProperties subgroups;
  VkPhysicalDeviceFloatControlsProperties floats;
  VkPhysicalDeviceSubgroupSizeControlProperties sizes;
  VkPhysicalDeviceMeshShaderPropertiesEXT mesh;
  VkPhysicalDeviceAccelerationStructurePropertiesKHR structures;
  VkPhysicalDeviceRayTracingPipelinePropertiesKHR rays;
} Offer;

Offer *ask_for_offer(const Driver *driver);
/* Adds the capabilities that it stands for to a device's description. */
void list_capabilities(const Offer *offer, DeviceDescription *device);
/* Its index among the offer's extensions, plus 1; 0 if it is not there. */
uint32_t find_extension(const Offer *offer, const char *name);
/* Chains the groups that exist, given these of the offer's extensions, by index. Null is all. */
void link_groups(const Driver *driver, const Offer *offer, const bool *extensions,
                 Features *features);

/* A VkBool32 of Features. Zeroed, it is none. */
typedef struct {
  const char *name;
  size_t offset;
} Feature;

/* clang-format off */
#define FEATURE(group, name) {#name, offsetof(Features, group.name)}
/* clang-format on */

/* One member of Features. It needs a version of Vulkan, an extension, or both. */
typedef struct {
  size_t offset;
  VkStructureType type;
  uint32_t version;
  const char *extension, *prerequisite;
} FeatureGroup;

/* Atomic loads, stores and exchanges of floats need features, but have no capability. */
enum { PLAIN_FLOAT16_ATOMICS = 1 << 30, PLAIN_FLOAT32_ATOMICS, PLAIN_FLOAT64_ATOMICS };

/* A capability may have several rows, of which one must be met. */
typedef struct {
  uint32_t capability;
  Feature feature;
  SpvStorageClass atomics_in; /* Atomics on this memory need this very row. */
  VkSubgroupFeatureFlags subgroup_operations;
} CapabilityRow;

typedef struct {
  const char *name;
  uint32_t version;      /* From which it is part of Vulkan; 0 if it is not. */
  const char *extension; /* What gives it otherwise; null if the runner has no use for that. */
} ExtensionRow;

/* In the order of Features. */
extern const FeatureGroup feature_groups[];
extern const CapabilityRow capability_rows[];
extern const ExtensionRow extension_rows[];
extern const size_t feature_group_count, capability_row_count, extension_row_count;

#endif
