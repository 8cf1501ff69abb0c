#include "transforms/shared/varying_pointer.h"

#include "ir/calls.h"
#include "ir/pointer_targets.h"
#include "transforms/shared/live_safe.h"

static bool is_anywhere(const Module *module, SpvDecoration decoration) {
  return has_decoration(module, ANY_ID, decoration);
}

/* Coherent and Volatile belong to a declaration, and would be lost on the way. */
bool may_have_varying_pointers(const Module *module) {
  return (has_capability(module, SpvCapabilityVariablePointersStorageBuffer) ||
          has_capability(module, SpvCapabilityPhysicalStorageBufferAddresses)) &&
         !has_capability(module, SpvCapabilityAddresses) &&
         !is_anywhere(module, SpvDecorationCoherent) && !is_anywhere(module, SpvDecorationVolatile);
}

static bool search_for_matrix(const Module *module, Id type, Map *seen) {
  const SpvOp opcode = opcode_of(module, type);
  if (is_array_type(module, type)) {
    return search_for_matrix(module, member_type(module, type, 0), seen);
  }
  if (opcode != SpvOpTypeStruct || map_get(seen, type)) return opcode == SpvOpTypeMatrix;
  map_put(seen, type, true);
  for (uint32_t i = 0; i < member_count(module, type); i++) {
    if (search_for_matrix(module, member_type(module, type, i), seen)) return true;
  }
  return false;
}

bool holds_matrix(const Module *module, Id type) {
  Map seen = {0};
  const bool holds = search_for_matrix(module, type, &seen);
  map_free(&seen);
  return holds;
}

static bool has_varying_storage(const Step *step, Id pointer) {
  const Module *module = step->module;
  switch (storage_of(module, pointer)) {
    /* A new variable or parameter would be a second name for restricted memory. */
    case SpvStorageClassPhysicalStorageBuffer:
      return !is_anywhere(module, SpvDecorationRestrict) &&
             !is_anywhere(module, SpvDecorationRestrictPointer);
    /* A loop's claim of independence is kept by tracing its accesses to their variables. */
    case SpvStorageClassStorageBuffer:
      return has_capability(module, SpvCapabilityVariablePointersStorageBuffer) &&
             !step->facts->has_dependency_hints;
    case SpvStorageClassWorkgroup:
      return has_capability(module, SpvCapabilityVariablePointers) &&
             !has_capability(module, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR) &&
             !step->facts->has_dependency_hints;
    default: return false;
  }
}

/* With VariablePointersStorageBuffer alone, each choice is within one buffer. */
static bool has_suitable_targets(const Module *module, Id pointer, const PointerTargets *targets) {
  if (is_physical(module, pointer)) return true;
  /* A pointer from memory has varied before, but one from another module may not have. */
  if (has_capability(module, SpvCapabilityVariablePointers)) {
    return targets->complete || !has_capability(module, SpvCapabilityLinkage);
  }
  return is_within_one_variable(targets);
}

/* `tracked` are the facts that no pointer on the way may have, since they would be lost. */
static bool has_suitable_origin(const Step *step, Id pointer, Fact tracked) {
  const Module *module = step->module;
  const Id pointee = pointee_of(module, pointer);
  const bool has_own_layout =
      is_physical(module, pointer) && opcode_of(module, pointee) == SpvOpTypeStruct;
  if (!has_own_layout && holds_matrix(module, pointee)) return false;
  const bool is_float = type_info(module, pointee).numeric.kind == FLOATING;
  PointerTargets targets = find_pointer_targets(module, pointer);
  bool suitable = has_suitable_targets(module, pointer, &targets);
  FOR_EACH (const Id, link, targets.intermediate) {
    suitable = suitable && !facts_say(step->facts, *link, tracked) &&
               !is_descriptor_array(module, *link) &&
               !has_decoration(module, *link, SpvDecorationNonUniform) &&
               !(is_float && holds_matrix(module, pointee_of(module, *link)));
  }
  pointer_targets_free(&targets);
  return suitable;
}

/* Where a live-safe function may be called depends on the variables that it is seen to access. */
static bool may_vary_unless(const Step *step, Id function, Id pointer, Fact tracked) {
  const Module *module = step->module;
  const SpvOp opcode = opcode_of(module, pointer);
  return is_pointer(module, pointer) && opcode != SpvOpUndef && opcode != SpvOpConstantNull &&
         has_varying_storage(step, pointer) && may_have_varying_pointers(module) &&
         !callers_of(module, function)->pure && has_suitable_origin(step, pointer, tracked) &&
         (!tracked || (!facts_say(step->facts, function, FACT_LIVE_SAFE) &&
                       !is_used_by_live_safe_code(step, function)));
}

bool may_vary(const Step *step, Id function, Id pointer) {
  return may_vary_unless(step, function, pointer, FACT_IRRELEVANT_PART | FACT_OWNED);
}

bool may_vary_for_access(const Step *step, Place place, Id pointer) {
  return place.dead ? may_vary_unless(step, place.function, pointer, 0)
                    : may_vary(step, place.function, pointer);
}

void mark_as_varying(Step *step, Id pointer) {
  const Module *module = step->module;
  PointerTargets targets = find_pointer_targets(module, pointer);
  FOR_EACH (const Id, link, targets.intermediate) {
    const SpvOp opcode = opcode_of(module, *link);
    if (opcode == SpvOpVariable || opcode == SpvOpFunctionParameter) {
      facts_mark_escaped(step->facts, *link);
    }
  }
  pointer_targets_free(&targets);
}
