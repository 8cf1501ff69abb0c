#include "transforms/memory/workgroup.h"

#include "ir/calls.h"

enum {
  GUARANTEED_WORKGROUP_MEMORY = 16384,
  MAX_PADDING = 32,
  MAX_GLOBALS = 60000, /* Below SPIR-V's limits on globals and on an instruction's length. */
};

bool has_room_for_global(const Variant *variant) { return variant->globals.count < MAX_GLOBALS; }

/* With explicit layouts, Workgroup variables are all blocks, and overlap. */
bool can_add_workgroup_variable(const Variant *variant) {
  return has_room_for_global(variant) &&
         !has_capability(&variant->module, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
}

static uint64_t workgroup_memory_in_use(const Module *module) {
  uint64_t size = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (!is_variable(module, result_at(module, handle))) continue;
    const uint32_t storage = operand_at(module, handle, 0);
    if (storage == SpvStorageClassWorkgroup || storage == SpvStorageClassTaskPayloadWorkgroupEXT) {
      size += (uint64_t)type_info(module, pointee_of(module, result_at(module, handle))).size +
              MAX_PADDING;
    }
  }
  return size;
}

bool has_room_in_workgroup(const Variant *variant, uint64_t size) {
  return can_add_workgroup_variable(variant) &&
         workgroup_memory_in_use(&variant->module) + size <= GUARANTEED_WORKGROUP_MEMORY;
}
