#include "transforms/shared/workgroup.h"

#include "ir/calls.h"

enum {
  GUARANTEED_WORKGROUP_MEMORY = 16384,
  MAX_PADDING = 32,
  MAX_INVOCATIONS = 1024,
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

/* False if the size can be specialized. */
static bool find_workgroup_size(const Module *module, Handle entry_point, uint64_t size[3]) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    uint32_t built_in = 0;
    if (find_decoration(module, id, WHOLE, SpvDecorationBuiltIn, &built_in) &&
        built_in == SpvBuiltInWorkgroupSize) {
      return opcode_at(module, handle) == SpvOpConstantComposite &&
             constant_bits(module, operand_at(module, handle, 0), &size[0]) &&
             constant_bits(module, operand_at(module, handle, 1), &size[1]) &&
             constant_bits(module, operand_at(module, handle, 2), &size[2]);
    }
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_EXECUTION_MODES) {
    const uint32_t mode = operand_at(module, handle, 1);
    if (operand_at(module, handle, 0) != operand_at(module, entry_point, 1) ||
        (mode != SpvExecutionModeLocalSize && mode != SpvExecutionModeLocalSizeId)) {
      continue;
    }
    for (uint32_t i = 0; i < 3; i++) {
      size[i] = operand_at(module, handle, 2 + i);
      if (mode == SpvExecutionModeLocalSizeId && !constant_bits(module, (Id)size[i], &size[i])) {
        return false;
      }
    }
    return true;
  }
  return false;
}

bool find_workgroups(const Module *module, Id function, Workgroups *workgroups) {
  *workgroups = (Workgroups){.one_row = true};
  const Words *entry_points = &callers_of(module, function)->entry_points;
  FOR_EACH (const Handle, entry_point, *entry_points) {
    uint64_t size[3];
    if (!find_workgroup_size(module, *entry_point, size) ||
        MAX(size[0], MAX(size[1], size[2])) > MAX_INVOCATIONS) {
      return false;
    }
    workgroups->invocations = MAX(workgroups->invocations, (uint32_t)(size[0] * size[1] * size[2]));
    workgroups->one_row &= size[1] * size[2] == 1;
  }
  return workgroups->invocations && workgroups->invocations <= MAX_INVOCATIONS;
}

bool has_element_for_each(const Variant *variant, Id function, Id variable) {
  const Module *module = &variant->module;
  Id array = pointee_of(module, variable);
  if (!is_array_type(module, array)) {
    array = member_type(module, array, member_count(module, array) - 1);
  }
  Workgroups workgroups;
  return find_workgroups(module, function, &workgroups) &&
         workgroups.invocations <= member_count(module, array) &&
         (workgroups.one_row || !facts_say(&variant->facts, variable, FACT_OWNED_BY_X));
}
