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
} Features;

/* A VkBool32 of Features. Zeroed, it is none. */
typedef struct {
  const char *name;
  size_t offset;
} Feature;

/* clang-format off */
#define FEATURE(group, name) {#name, offsetof(Features, group.name)}
/* clang-format on */

/* One member of Features. It exists from a version of Vulkan on, or with an extension. */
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
