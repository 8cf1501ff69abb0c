#include "ir/calls.h"

#include "ir/analyses.h"
#include "ir/declarations.h"

uint32_t stages_of_entry_point(const Module *module, Handle entry_point) {
  const uint32_t model = operand_at(module, entry_point, 0);
  if (model <= SpvExecutionModelKernel) return 1U << model;
  if (model == SpvExecutionModelTaskNV || model == SpvExecutionModelTaskEXT) return STAGE_TASK;
  if (model == SpvExecutionModelMeshNV || model == SpvExecutionModelMeshEXT) return STAGE_MESH;
  if (model >= SpvExecutionModelRayGenerationKHR && model <= SpvExecutionModelCallableKHR) {
    return STAGE_RAY_TRACING;
  }
  return STAGES_ALL;
}

uint32_t interface_start(const Module *module, Handle entry_point) {
  return string_at(module, entry_point, 2, NULL);
}

uint32_t times_listed(const Module *module, Handle entry_point, Id variable) {
  uint32_t count = 0;
  for (uint32_t i = interface_start(module, entry_point);
       i < operands_at(module, entry_point).count; i++) {
    count += operand_at(module, entry_point, i) == variable;
  }
  return count;
}

static void record_uses(const Module *module, Handle entry_point, Handle user) {
  const Operands operands = operands_at(module, user);
  for (uint32_t i = 0; i < operands.count; i++) {
    if (operands.items[i].is_id && is_global_variable(module, operands.items[i].word)) {
      map_put(&module->analyses->static_uses, pair_key(entry_point, operands.items[i].word), 1);
    }
  }
}

/* Passes what is true of a function on to all that it calls. `entry_point` may be 0. */
static void spread(const Module *module, Id root, Handle entry_point, uint32_t stages, bool pure) {
  Map seen = {0};
  Words pending = {0};
  ARRAY_PUSH(pending, root);
  while (pending.count) {
    const Id function = pending.items[--pending.count];
    if (opcode_of(module, function) != SpvOpFunction || map_find(&seen, function, NULL)) continue;
    map_put(&seen, function, 1);
    Callers *callers = &analyses_of_function(module, function)->callers;
    callers->stages |= stages;
    callers->pure |= pure;
    if (entry_point) ARRAY_PUSH(callers->entry_points, entry_point);
    FOR_EACH_IN_FUNCTION (handle, module, function) {
      if (entry_point && !is_non_semantic(module, handle)) record_uses(module, entry_point, handle);
      if (opcode_at(module, handle) == SpvOpFunctionCall) {
        ARRAY_PUSH(pending, operand_at(module, handle, 0));
      }
    }
  }
  ARRAY_FREE(pending);
  map_free(&seen);
}

static void analyze_calls(const Module *module) {
  Analyses *analyses = module->analyses;
  if (analyses->calls_are_fresh) return;
  analyses->calls_are_fresh = true;
  map_clear(&analyses->static_uses);
  Words functions = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (opcode_at(module, handle) != SpvOpFunction) continue;
    ARRAY_PUSH(functions, result_at(module, handle));
    Callers *callers = &analyses_of_function(module, result_at(module, handle))->callers;
    callers->entry_points.count = callers->stages = 0;
    callers->pure = false;
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS) {
    record_uses(module, handle, handle);
    spread(module, operand_at(module, handle, 1), handle, stages_of_entry_point(module, handle),
           false);
  }
  FOR_EACH (const Id, function, functions) {
    if (has_decoration(module, *function, SpvDecorationLinkageAttributes)) {
      spread(module, *function, 0, STAGES_ALL, false);
    }
    if (operand_of(module, *function, 0) &
        (SpvFunctionControlPureMask | SpvFunctionControlConstMask)) {
      spread(module, *function, 0, 0, true);
    }
  }
  FOR_EACH (const Id, function, functions) {
    Callers *callers = &analyses_of_function(module, *function)->callers;
    if (!callers->stages) callers->stages = STAGES_ALL;
  }
  ARRAY_FREE(functions);
}

const Callers *callers_of(const Module *module, Id function) {
  analyze_calls(module);
  return &analyses_of_function(module, function)->callers;
}

bool is_used_by(const Module *module, Handle entry_point, Id variable) {
  analyze_calls(module);
  return map_find(&module->analyses->static_uses, pair_key(entry_point, variable), NULL);
}

bool is_used_by_every_caller(const Module *module, Id function, Id variable) {
  const Callers *callers = callers_of(module, function);
  FOR_EACH (const Handle, entry_point, callers->entry_points) {
    if (!is_used_by(module, *entry_point, variable)) return false;
  }
  return true;
}

bool is_used_there(const Module *module, Id function, Id variable) {
  return callers_of(module, function)->entry_points.count &&
         !has_decoration(module, function, SpvDecorationLinkageAttributes) &&
         is_used_by_every_caller(module, function, variable);
}
