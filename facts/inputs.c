#include "facts/inputs.h"

#include "facts/demand.h"
#include "ir/calls.h"
#include "ir/declarations.h"

static uint64_t key_of(Handle entry_point, const Part *scalar) {
  return hash_part(scalar, entry_point);
}

static bool is_buffer(const Module *module, Id variable) {
  const SpvStorageClass storage = storage_of(module, variable);
  return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer;
}

bool may_be_unwritten(const Module *module, Id variable) {
  if (opcode_of(module, variable) != SpvOpVariable) return false;
  const SpvStorageClass storage = storage_of(module, variable);
  return storage == SpvStorageClassPushConstant ||
         (storage == SpvStorageClassInput &&
          !has_decoration(module, variable, SpvDecorationBuiltIn));
}

bool is_application_input(const Module *module, Id variable) {
  return may_be_unwritten(module, variable) ||
         (opcode_of(module, variable) == SpvOpVariable && is_buffer(module, variable));
}

void facts_find_supplied(Facts *facts) {
  if (facts->inputs_supplied) return;
  Demands demands = find_demanded_inputs(facts);
  FOR_EACH (const Demand, demand, demands) {
    map_put(&facts->supplied, key_of(demand->entry_point, &demand->scalar), 1);
  }
  ARRAY_FREE(demands);
}

/* Visits every scalar that `wanted` may lead to, from `at`, which is of this type. */
static bool has_all_scalars(const Facts *facts, Handle entry_point, const Path *wanted, Part *at,
                            Id type) {
  const Module *module = facts->module;
  if (type_info(module, type).numeric.components == 1) {
    return map_find(&facts->supplied, key_of(entry_point, at), NULL) ||
           facts_uniform_bits(facts, at).known;
  }
  const uint32_t depth = at->path.length;
  const bool one = depth < wanted->length && wanted->index[depth] != UNKNOWN_INDEX;
  const uint32_t count = one ? 1 : member_count(module, type);
  bool has_all = count && depth < MAX_PATH;
  for (uint32_t i = 0; has_all && i < count; i++) {
    const uint32_t index = one ? wanted->index[depth] : i;
    at->path.index[at->path.length++] = index;
    has_all = has_all_scalars(facts, entry_point, wanted, at, member_type(module, type, index));
    at->path.length--;
  }
  return has_all;
}

bool facts_is_supplied(const Facts *facts, Id function, const Part *part) {
  const Module *module = facts->module;
  if (facts->inputs_supplied || !is_application_input(module, part->object) ||
      facts_uniform_bits(facts, part).known) {
    return true;
  }
  /* Another module may call the function in a run of its own. */
  const Callers *callers = callers_of(module, function);
  bool supplied = callers->entry_points.count && callers->stages != STAGES_ALL;
  FOR_EACH (const Handle, entry_point, callers->entry_points) {
    supplied = supplied &&
               has_all_scalars(facts, *entry_point, &part->path, &(Part){.object = part->object},
                               pointee_of(module, part->object));
  }
  return supplied;
}

bool facts_pointee_is_supplied(const Facts *facts, Id function, Id pointer) {
  Part part;
  if (!facts_trace(facts, pointer, &part)) part = (Part){pointer_root(facts->module, pointer)};
  return facts_is_supplied(facts, function, &part);
}

bool facts_may_be_out_of_range(const Facts *facts, Id pointer) {
  const Module *module = facts->module;
  return !facts->inputs_supplied &&
         (is_buffer(module, pointer) || storage_of(module, pointer) == SpvStorageClassImage) &&
         !facts_pointee_is_irrelevant(facts, pointer, (Path){0});
}
