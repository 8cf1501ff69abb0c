#include "transforms/shared/passing.h"

#include "ir/calls.h"
#include "transforms/shared/physical.h"

/* SPIR-V's limit for structs. It serves for arrays too, which keeps them within ir/limits.h. */
enum { MAX_COMPOSITE_DEPTH = 255 };

bool has_access_qualifier(const Module *module, Id variable) {
  return has_decoration(module, variable, SpvDecorationAliased) ||
         has_decoration(module, variable, SpvDecorationVolatile) ||
         has_decoration(module, variable, SpvDecorationCoherent) ||
         has_decoration(module, variable, SpvDecorationNonWritable) ||
         has_decoration(module, variable, SpvDecorationNonReadable);
}

bool has_memory_qualifier(const Module *module, Id variable) {
  return has_access_qualifier(module, variable) ||
         has_decoration(module, variable, SpvDecorationRelaxedPrecision) ||
         has_decoration(module, variable, SpvDecorationNonUniform);
}

bool is_passable(const Module *module, Id pointer) {
  const SpvStorageClass storage = storage_of(module, pointer);
  return is_memory_object(module, pointer) && is_pointer(module, pointer) &&
         !has_memory_qualifier(module, pointer) && !is_descriptor_array(module, pointer) &&
         (is_passable_storage(storage) || storage == SpvStorageClassUniformConstant);
}

static uint32_t nesting_of(const Module *module, Id type) {
  if (is_array_type(module, type)) return 1 + nesting_of(module, member_type(module, type, 0));
  if (opcode_of(module, type) != SpvOpTypeStruct) return 0;
  uint32_t deepest = 0;
  for (uint32_t i = 0; i < member_count(module, type); i++) {
    const uint32_t depth = nesting_of(module, member_type(module, type, i));
    deepest = MAX(deepest, depth);
  }
  return 1 + deepest;
}

bool may_be_packed(const Module *module, Id type) {
  return nesting_of(module, type) < MAX_COMPOSITE_DEPTH;
}

Id build_callee(Step *step, Id result_type, const Words *arguments, bool dead, Builder *body) {
  Module *module = step->module;
  Words types = {0};
  FOR_EACH (const Id, argument, *arguments) ARRAY_PUSH(types, type_of(module, *argument));
  const Id function = build_function(module, result_type, &types, body);
  ARRAY_FREE(types);
  FOR_EACH_PARAMETER (parameter, module, function) {
    declare_aliasing(module, result_at(module, parameter));
  }
  const Handle label = instruction_at(module, body->before)->previous;
  if (dead) facts_mark_dead(step->facts, result_at(module, label));
  return function;
}
