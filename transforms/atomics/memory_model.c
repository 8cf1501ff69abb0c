#include "transforms/atomics/memory_model.h"

#include "ir/calls.h"
#include "ir/declarations.h"

enum {
  ACQUIRE = SpvMemorySemanticsAcquireMask,
  RELEASE = SpvMemorySemanticsReleaseMask,
  ACQUIRE_RELEASE = SpvMemorySemanticsAcquireReleaseMask,
  SEQUENTIAL = SpvMemorySemanticsSequentiallyConsistentMask,
  ORDERINGS = ACQUIRE | RELEASE | ACQUIRE_RELEASE | SEQUENTIAL,
  /* The storage classes that Vulkan gives a meaning. */
  CLASSES = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask |
            SpvMemorySemanticsImageMemoryMask | SpvMemorySemanticsOutputMemoryMask,
  MAKE_AVAILABLE = SpvMemorySemanticsMakeAvailableMask,
  MAKE_VISIBLE = SpvMemorySemanticsMakeVisibleMask,
  VOLATILE = SpvMemorySemanticsVolatileMask,
};

static Client client_of(const Module *module) { return module->environment.target->client; }

static bool has_subgroups(const Module *module) {
  if (client_of(module) == CLIENT_UNIVERSAL) return true;
  return client_of(module) == CLIENT_VULKAN &&
         (module->environment.target->spirv_version > SPIRV_VERSION(1, 0) ||
          has_capability(module, SpvCapabilitySubgroupBallotKHR) ||
          has_capability(module, SpvCapabilitySubgroupVoteKHR));
}

bool is_legal_scope(const Module *module, Id function, uint32_t scope) {
  const bool universal = client_of(module) == CLIENT_UNIVERSAL;
  const bool vulkan_model = uses_vulkan_memory_model(module);
  switch (scope) {
    case SpvScopeCrossDevice: return universal;
    case SpvScopeDevice:
      return !vulkan_model || has_capability(module, SpvCapabilityVulkanMemoryModelDeviceScope);
    case SpvScopeWorkgroup:
      return universal ||
             runs_only_in(module, function,
                          STAGES_WITH_WORKGROUPS | (vulkan_model ? STAGE_TESSELLATION_CONTROL : 0));
    case SpvScopeSubgroup: return has_subgroups(module);
    case SpvScopeInvocation: return client_of(module) != CLIENT_OPENCL;
    case SpvScopeQueueFamily: return vulkan_model;
    case SpvScopeShaderCallKHR:
      return has_capability(module, SpvCapabilityRayTracingKHR) &&
             runs_only_in(module, function, STAGE_RAY_TRACING);
    default: return false;
  }
}

bool is_portable_scope(const Module *module, Id function, uint32_t scope) {
  return is_legal_scope(module, function, scope) &&
         (scope != SpvScopeSubgroup || client_of(module) != CLIENT_VULKAN ||
          runs_only_in(module, function, STAGE_COMPUTE));
}

bool scope_covers(uint32_t scope, SpvStorageClass storage) {
  return scope == SpvScopeCrossDevice || scope == SpvScopeDevice || scope == SpvScopeQueueFamily ||
         (scope == SpvScopeWorkgroup && storage == SpvStorageClassWorkgroup);
}

bool scope_includes(uint64_t outer, uint64_t inner) {
  static const uint32_t widening[] = {SpvScopeInvocation,  SpvScopeSubgroup, SpvScopeWorkgroup,
                                      SpvScopeQueueFamily, SpvScopeDevice,   SpvScopeCrossDevice};
  if (outer == inner || inner == SpvScopeInvocation) return true;
  if (inner == SpvScopeShaderCallKHR) inner = SpvScopeQueueFamily;
  bool passed_inner = false;
  for (size_t i = 0; i < LENGTH(widening); i++) {
    passed_inner |= widening[i] == inner;
    if (widening[i] == outer) return passed_inner;
  }
  return false;
}

static uint32_t allowed_bits(const Module *module) {
  /* OpenCL 1.2 has only relaxed atomics. */
  if (client_of(module) == CLIENT_OPENCL) return 0;
  uint32_t bits = ORDERINGS | SpvMemorySemanticsWorkgroupMemoryMask |
                  SpvMemorySemanticsImageMemoryMask | SpvMemorySemanticsSubgroupMemoryMask |
                  SpvMemorySemanticsCrossWorkgroupMemoryMask;
  if (has_capability(module, SpvCapabilityShader)) bits |= SpvMemorySemanticsUniformMemoryMask;
  if (has_capability(module, SpvCapabilityAtomicStorage)) {
    bits |= SpvMemorySemanticsAtomicCounterMemoryMask;
  }
  if (uses_vulkan_memory_model(module)) {
    bits |= SpvMemorySemanticsOutputMemoryMask | MAKE_AVAILABLE | MAKE_VISIBLE | VOLATILE;
  }
  return bits;
}

static bool has_vulkan_rules(const Module *module) {
  return client_of(module) != CLIENT_UNIVERSAL || uses_vulkan_memory_model(module);
}

bool is_legal_semantics(const Module *module, SpvOp opcode, uint32_t scope, uint32_t semantics) {
  const uint32_t ordering = semantics & ORDERINGS;
  const bool acquires = (ordering & (ACQUIRE | ACQUIRE_RELEASE)) != 0;
  const bool releases = (ordering & (RELEASE | ACQUIRE_RELEASE)) != 0;
  if ((semantics & ~allowed_bits(module)) || (ordering & (ordering - 1))) return false;
  if ((opcode == SpvOpAtomicLoad && releases) || (opcode == SpvOpAtomicStore && acquires)) {
    return false;
  }
  if (((semantics & MAKE_AVAILABLE) && !releases) || ((semantics & MAKE_VISIBLE) && !acquires)) {
    return false;
  }
  if (scope == SpvScopeInvocation && has_vulkan_rules(module)) return semantics == 0;
  return !has_vulkan_rules(module) ||
         (ordering != SEQUENTIAL && !ordering == !(semantics & CLASSES));
}

bool is_legal_unequal_semantics(const Module *module, uint32_t scope, uint32_t equal,
                                uint32_t unequal) {
  const uint32_t extra = unequal & ~equal;
  if (!is_legal_semantics(module, SpvOpAtomicLoad, scope, unequal)) return false;
  if ((extra & (SEQUENTIAL | MAKE_VISIBLE)) || ((equal ^ unequal) & VOLATILE)) return false;
  if ((unequal & ACQUIRE) && !(equal & ORDERINGS)) return false;
  return !has_vulkan_rules(module) || !(extra & CLASSES);
}

bool semantics_acquire(uint32_t semantics) {
  return (semantics & ORDERINGS & ~(uint32_t)RELEASE) != 0;
}

bool semantics_release(uint32_t semantics) {
  return (semantics & ORDERINGS & ~(uint32_t)ACQUIRE) != 0;
}

uint32_t joined_semantics(uint32_t a, uint32_t b) {
  const uint32_t both = a | b;
  if (!semantics_acquire(both) || !semantics_release(both)) return both;
  return (both & ~(uint32_t)ORDERINGS) | (both & SEQUENTIAL ? SEQUENTIAL : ACQUIRE_RELEASE);
}

uint32_t reading_semantics(uint32_t semantics) {
  if (!semantics_acquire(semantics)) return semantics & VOLATILE;
  return (semantics & ~(uint32_t)(ORDERINGS | MAKE_AVAILABLE)) |
         (semantics & SEQUENTIAL ? SEQUENTIAL : ACQUIRE);
}

enum { STAGES_WITH_BARRIERS = STAGES_WITH_WORKGROUPS | STAGE_TESSELLATION_CONTROL };

bool allows_control_barriers(const Module *module, Id function) {
  return module->version >= SPIRV_VERSION(1, 3) ||
         runs_only_in(module, function, STAGES_WITH_BARRIERS);
}

bool is_portable_execution_scope(const Module *module, Id function, uint32_t scope) {
  if (client_of(module) == CLIENT_UNIVERSAL) return is_legal_scope(module, function, scope);
  return scope == SpvScopeWorkgroup
             ? runs_only_in(module, function, STAGES_WITH_BARRIERS)
             : scope == SpvScopeSubgroup && is_portable_scope(module, function, scope);
}

bool is_legal_barrier_semantics(const Module *module, SpvOp opcode, uint32_t scope,
                                uint32_t semantics) {
  return is_legal_semantics(module, opcode, scope, semantics) && !(semantics & VOLATILE) &&
         (opcode == SpvOpControlBarrier || (semantics & ORDERINGS) || !has_vulkan_rules(module));
}

uint32_t random_scope(Random *random) { return random_below(random, SpvScopeShaderCallKHR + 1); }

uint32_t random_semantics(Random *random) {
  static const uint32_t orderings[] = {0, ACQUIRE, RELEASE, ACQUIRE_RELEASE, SEQUENTIAL};
  static const struct {
    uint32_t bit, percent;
  } flags[] = {
      {SpvMemorySemanticsUniformMemoryMask, 55},
      {SpvMemorySemanticsWorkgroupMemoryMask, 55},
      {SpvMemorySemanticsImageMemoryMask, 20},
      {SpvMemorySemanticsOutputMemoryMask, 8},
      {SpvMemorySemanticsSubgroupMemoryMask, 2},
      {SpvMemorySemanticsCrossWorkgroupMemoryMask, 2},
      {SpvMemorySemanticsAtomicCounterMemoryMask, 2},
      {MAKE_AVAILABLE, 25},
      {MAKE_VISIBLE, 25},
      {VOLATILE, 12},
  };
  if (random_chance(random, 12)) return 0;
  uint32_t semantics = RANDOM_ITEM(random, orderings);
  for (size_t i = 0; i < LENGTH(flags); i++) {
    if (random_chance(random, flags[i].percent)) semantics |= flags[i].bit;
  }
  return semantics;
}
