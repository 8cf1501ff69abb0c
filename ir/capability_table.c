#include "ir/capability_table.h"

#include <string.h>

#include "ir/declarations.h"
#include "ir/grammar.h"

typedef struct {
  SpvCapability capability;
  /* What it takes until it becomes core. Grammars differ in this, and replay must not. */
  const char *extensions[2];
} Row;

#define CORE(name) \
  { SpvCapability##name }
#define FROM(name, ...)                  \
  {                                      \
    SpvCapability##name, { __VA_ARGS__ } \
  }
#define INDEXING(name) FROM(name, "SPV_EXT_descriptor_indexing")

static const Row transparent[] = {
    CORE(Int8),
    CORE(Int16),
    CORE(Int64),
    CORE(Float16),
    CORE(Float64),
    CORE(Int64Atomics),
    FROM(AtomicFloat16AddEXT, "SPV_EXT_shader_atomic_float16_add",
         "SPV_EXT_shader_atomic_float_add"),
    FROM(AtomicFloat32AddEXT, "SPV_EXT_shader_atomic_float_add"),
    FROM(AtomicFloat64AddEXT, "SPV_EXT_shader_atomic_float_add"),
    FROM(AtomicFloat16MinMaxEXT, "SPV_EXT_shader_atomic_float_min_max"),
    FROM(AtomicFloat32MinMaxEXT, "SPV_EXT_shader_atomic_float_min_max"),
    FROM(AtomicFloat64MinMaxEXT, "SPV_EXT_shader_atomic_float_min_max"),
    FROM(StorageBuffer8BitAccess, "SPV_KHR_8bit_storage"),
    FROM(UniformAndStorageBuffer8BitAccess, "SPV_KHR_8bit_storage"),
    FROM(StoragePushConstant8, "SPV_KHR_8bit_storage"),
    FROM(StorageBuffer16BitAccess, "SPV_KHR_16bit_storage"),
    FROM(UniformAndStorageBuffer16BitAccess, "SPV_KHR_16bit_storage"),
    FROM(StoragePushConstant16, "SPV_KHR_16bit_storage"),
    FROM(StorageInputOutput16, "SPV_KHR_16bit_storage"),
    FROM(VariablePointersStorageBuffer, "SPV_KHR_variable_pointers"),
    FROM(VariablePointers, "SPV_KHR_variable_pointers"),
    FROM(PhysicalStorageBufferAddresses, "SPV_KHR_physical_storage_buffer"),
    FROM(VulkanMemoryModelDeviceScope, "SPV_KHR_vulkan_memory_model"),

    CORE(Matrix),
    CORE(Geometry),
    CORE(Tessellation),
    CORE(ClipDistance),
    CORE(CullDistance),
    CORE(SampleRateShading),
    CORE(MultiViewport),
    CORE(DerivativeControl),
    CORE(InterpolationFunction),
    FROM(DrawParameters, "SPV_KHR_shader_draw_parameters"),
    FROM(MultiView, "SPV_KHR_multiview"),
    FROM(DeviceGroup, "SPV_KHR_device_group"),
    FROM(DenormPreserve, "SPV_KHR_float_controls"),
    FROM(DenormFlushToZero, "SPV_KHR_float_controls"),
    FROM(SignedZeroInfNanPreserve, "SPV_KHR_float_controls"),
    FROM(RoundingModeRTE, "SPV_KHR_float_controls"),
    FROM(RoundingModeRTZ, "SPV_KHR_float_controls"),

    CORE(Sampled1D),
    CORE(Image1D),
    CORE(SampledBuffer),
    CORE(ImageBuffer),
    CORE(SampledCubeArray),
    CORE(ImageCubeArray),
    CORE(ImageMSArray),
    CORE(StorageImageMultisample),
    CORE(StorageImageExtendedFormats),
    CORE(StorageImageReadWithoutFormat),
    CORE(StorageImageWriteWithoutFormat),
    CORE(InputAttachment),
    CORE(ImageQuery),
    CORE(ImageGatherExtended),
    CORE(SparseResidency),
    CORE(MinLod),
    FROM(Int64ImageEXT, "SPV_EXT_shader_image_int64"),

    CORE(UniformBufferArrayDynamicIndexing),
    CORE(StorageBufferArrayDynamicIndexing),
    CORE(SampledImageArrayDynamicIndexing),
    CORE(StorageImageArrayDynamicIndexing),
    INDEXING(ShaderNonUniform),
    INDEXING(RuntimeDescriptorArray),
    INDEXING(UniformTexelBufferArrayDynamicIndexing),
    INDEXING(StorageTexelBufferArrayDynamicIndexing),
    INDEXING(UniformBufferArrayNonUniformIndexing),
    INDEXING(StorageBufferArrayNonUniformIndexing),
    INDEXING(SampledImageArrayNonUniformIndexing),
    INDEXING(StorageImageArrayNonUniformIndexing),
    INDEXING(InputAttachmentArrayNonUniformIndexing),
    INDEXING(UniformTexelBufferArrayNonUniformIndexing),
    INDEXING(StorageTexelBufferArrayNonUniformIndexing),

    CORE(GroupNonUniform),
    CORE(GroupNonUniformVote),
    CORE(GroupNonUniformArithmetic),
    CORE(GroupNonUniformBallot),
    CORE(GroupNonUniformShuffle),
    CORE(GroupNonUniformShuffleRelative),
    CORE(GroupNonUniformClustered),
    CORE(GroupNonUniformQuad),
    FROM(SubgroupBallotKHR, "SPV_KHR_shader_ballot"),
    FROM(SubgroupVoteKHR, "SPV_KHR_subgroup_vote"),
};

/* Besides the transparent ones, and those that never were an extension's. */
static const SpvCapability understood[] = {
    SpvCapabilityVulkanMemoryModel,
    SpvCapabilityWorkgroupMemoryExplicitLayoutKHR,
    SpvCapabilityDemoteToHelperInvocation,
    SpvCapabilityMeshShadingEXT,
    SpvCapabilityMeshShadingNV,
    SpvCapabilityRayTracingKHR,
    SpvCapabilityRayTracingNV,
    SpvCapabilityRayQueryKHR,
    SpvCapabilityRayTraversalPrimitiveCullingKHR,
    SpvCapabilityShaderViewportIndexLayerEXT,
    SpvCapabilityFragmentShaderPixelInterlockEXT,
    SpvCapabilityFragmentShaderSampleInterlockEXT,
    SpvCapabilityFragmentShadingRateKHR,
    SpvCapabilityStencilExportEXT,
    SpvCapabilityShaderClockKHR,
    /* Transparent, but older validators want its extension even where it is core. */
    SpvCapabilityInputAttachmentArrayDynamicIndexing,
};

static const Row *row_of(uint32_t capability) {
  for (size_t i = 0; i < LENGTH(transparent); i++) {
    if (transparent[i].capability == capability) return &transparent[i];
  }
  return NULL;
}

bool is_transparent_capability(uint32_t capability) { return row_of(capability) != NULL; }

bool is_modelled_capability(uint32_t capability) {
  for (size_t i = 0; i < LENGTH(understood); i++) {
    if (understood[i] == capability) return true;
  }
  return capability <= SpvCapabilityUniformDecoration || is_transparent_capability(capability);
}

static bool row_names(const Row *row, const char *extension) {
  for (size_t i = 0; i < LENGTH(row->extensions) && row->extensions[i]; i++) {
    if (strcmp(row->extensions[i], extension) == 0) return true;
  }
  return false;
}

bool is_transparent_extension(const char *name) {
  for (size_t i = 0; i < LENGTH(transparent); i++) {
    if (row_names(&transparent[i], name)) return true;
  }
  return strcmp(name, "SPV_KHR_storage_buffer_storage_class") == 0;
}

static bool is_core(const Module *module, uint32_t capability) {
  return grammar_item(GRAMMAR_CAPABILITY, capability)->version <= module->version;
}

bool belongs_to_extension(uint32_t capability, const char *extension) {
  const Row *row = row_of(capability);
  const GrammarItem *item = grammar_item(GRAMMAR_CAPABILITY, capability);
  return (row && row_names(row, extension)) || (item && is_provided_by(item, extension));
}

const char *why_not_declarable(const Module *module, uint32_t capability) {
  const Row *row = row_of(capability);
  const Client client = module->environment.target->client;
  if (capability == SpvCapabilityLinkage) {
    return client == CLIENT_UNIVERSAL ? NULL : "it is added only in universal environments";
  }
  if (!row) return "spvmorph cannot tell that declaring it leaves a module's meaning as it is";
  if (client != CLIENT_VULKAN && client != CLIENT_UNIVERSAL) {
    return "capabilities are added only in Vulkan and universal environments";
  }
  /* The rows up to this one are the widths. */
  if (!has_capability(module, SpvCapabilityShader) && row > row_of(SpvCapabilityInt64Atomics)) {
    return "the module is no shader";
  }
  if ((!is_core(module, capability) && !row->extensions[0]) ||
      (capability == SpvCapabilityPhysicalStorageBufferAddresses &&
       module->version < SPIRV_VERSION(1, 3))) {
    return "it needs a later version of SPIR-V";
  }
  if (capability == SpvCapabilityVulkanMemoryModelDeviceScope &&
      !uses_vulkan_memory_model(module)) {
    return "it needs the Vulkan memory model";
  }
  return NULL;
}

void declare_extension(Module *module, const char *name) {
  const Handle extension =
      module_append(module, SECTION_EXTENSIONS, SpvOpExtension, 0, 0, NO_OPERANDS);
  module_add_string(module, extension, name);
}

void declare_capability(Module *module, uint32_t capability) {
  module_append(module, SECTION_CAPABILITIES, SpvOpCapability, 0, 0, OPERANDS(LITERAL(capability)));
  const Row *row = row_of(capability);
  if (!row || is_core(module, capability)) return;
  for (size_t i = 0; i < LENGTH(row->extensions) && row->extensions[i]; i++) {
    if (!has_extension(module, row->extensions[i])) declare_extension(module, row->extensions[i]);
  }
}
