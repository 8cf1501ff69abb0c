#include "transforms/atomics/reached_memory.h"

#include "facts/dependences.h"
#include "facts/inputs.h"
#include "ir/calls.h"
#include "ir/pointer_targets.h"
#include "transforms/atomics/memory_model.h"

static bool is_decorated_on_path(const Module *module, const Part *part, uint32_t decoration) {
  Id type = pointee_of(module, part->object);
  for (uint32_t i = 0; i < part->path.length; i++) {
    if (opcode_of(module, type) == SpvOpTypeStruct &&
        has_member_decoration(module, type, part->path.index[i], decoration)) {
      return true;
    }
    type = member_type(module, type, part->path.index[i]);
  }
  return false;
}

static bool is_decorated(const Module *module, const PointerTargets *targets, uint32_t decoration) {
  FOR_EACH (const Id, pointer, targets->intermediate) {
    if (has_decoration(module, *pointer, decoration)) return true;
  }
  FOR_EACH (const Part, part, targets->parts) {
    if (is_decorated_on_path(module, part, decoration)) return true;
  }
  return false;
}

bool permits_atomics(const Module *module, Id pointer, bool may_be_volatile) {
  const SpvStorageClass storage = storage_of(module, pointer);
  PointerTargets targets = find_pointer_targets(module, pointer);
  bool permitted = targets.complete && targets.parts.count &&
                   !is_decorated(module, &targets, SpvDecorationNonWritable) &&
                   !is_decorated(module, &targets, SpvDecorationNonReadable) &&
                   !is_decorated(module, &targets, SpvDecorationRelaxedPrecision) &&
                   (may_be_volatile || !is_decorated(module, &targets, SpvDecorationVolatile));
  FOR_EACH (const Part, part, targets.parts) {
    permitted &= storage == SpvStorageClassWorkgroup || storage == SpvStorageClassImage ||
                 is_storage_buffer(module, part->object);
  }
  pointer_targets_free(&targets);
  return permitted;
}

bool holds_defined_value(const Step *step, Id pointer, SpvOp opcode) {
  /* Steps store to added Workgroup memory before they read it, but that store may now be this. */
  if (opcode == SpvOpAtomicExchange &&
      storage_of(step->module, pointer) == SpvStorageClassWorkgroup) {
    return false;
  }
  PointerTargets targets = find_pointer_targets(step->module, pointer);
  bool defined = targets.complete && !facts_may_be_out_of_range(step->facts, pointer);
  FOR_EACH (const Part, part, targets.parts) {
    defined &= facts_say(step->facts, part->object, FACT_STORES_DEFINED) &&
               facts_say(step->facts, part->object, FACT_INITIALIZED);
  }
  pointer_targets_free(&targets);
  return defined;
}

static bool has_other_name(const Module *module, Id variable) {
  Binding binding;
  return has_decoration(module, variable, SpvDecorationAliased) ||
         has_decoration(module, variable, SpvDecorationLinkageAttributes) ||
         (binding_of(module, variable, &binding)
              ? variable_at_binding(module, binding, variable) ||
                    has_capability(module, SpvCapabilityPhysicalStorageBufferAddresses)
              : has_decoration(module, pointee_of(module, variable), SpvDecorationBlock));
}

/* Whether an instruction that has a pointer as an operand leaves the pointee alone. */
static bool only_passes_pointer_on(const Module *module, Handle user) {
  const SpvOp opcode = opcode_at(module, user);
  if (opcode == SpvOpFunctionCall) {
    return !has_decoration(module, operand_at(module, user, 0), SpvDecorationLinkageAttributes);
  }
  return is_pointer(module, result_at(module, user)) || opcode == SpvOpReturnValue ||
         opcode == SpvOpArrayLength || is_non_semantic(module, user);
}

static bool may_overlap(const Module *module, Id pointer, const Part *part) {
  if (storage_of(module, pointer) != storage_of(module, part->object) &&
      storage_of(module, pointer) != SpvStorageClassImage) {
    return false;
  }
  PointerTargets targets = find_pointer_targets(module, pointer);
  bool overlaps = !targets.complete;
  FOR_EACH (const Part, other, targets.parts) {
    overlaps |= other->object == part->object && paths_may_overlap(&other->path, &part->path);
  }
  pointer_targets_free(&targets);
  return overlaps;
}

static bool is_covering_atomic(const Module *module, Handle handle) {
  uint64_t scope = 0;
  return is_atomic(opcode_at(module, handle)) &&
         constant_bits(module, operand_at(module, handle, 1), &scope) &&
         scope_covers((uint32_t)scope, storage_of(module, operand_at(module, handle, 0)));
}

static bool is_only_accessed_atomically(const Step *step, const Part *part) {
  const Module *module = step->module;
  FOR_EACH_IN_SECTION (user, module, SECTION_FUNCTIONS) {
    FOR_EACH_ID_OPERAND (id, module, user) {
      if (is_pointer(module, id) && !facts_say(step->facts, block_at(module, user), FACT_DEAD) &&
          !is_covering_atomic(module, user) && !only_passes_pointer_on(module, user) &&
          may_overlap(module, id, part)) {
        return false;
      }
    }
  }
  return true;
}

bool may_become_writer(const Step *step, Place place) {
  const Module *module = step->module;
  const Id pointer = operand_at(module, place.before, 0);
  if (place.dead) return true;
  if (!is_covering_atomic(module, place.before) ||
      is_in_independent_loop(step->facts, place.block)) {
    return false;
  }
  if (facts_pointee_is_irrelevant(step->facts, pointer, (Path){0})) return true;
  if (facts_may_be_out_of_range(step->facts, pointer)) return false;
  /* Another stage of the pipeline may have plain reads of a resource. */
  if (storage_of(module, pointer) != SpvStorageClassWorkgroup &&
      !runs_only_in(module, place.function, STAGE_COMPUTE)) {
    return false;
  }
  PointerTargets targets = find_pointer_targets(module, pointer);
  bool safe = targets.complete && !has_capability(module, SpvCapabilityAddresses);
  FOR_EACH (const Part, part, targets.parts) {
    safe = safe && !has_other_name(module, part->object) && is_only_accessed_atomically(step, part);
  }
  pointer_targets_free(&targets);
  return safe;
}

void mark_written(Step *step, Id pointer) {
  PointerTargets targets = find_pointer_targets(step->module, pointer);
  FOR_EACH (const Part, part, targets.parts) {
    facts_mark_written(step->facts, part->object);
  }
  pointer_targets_free(&targets);
}
