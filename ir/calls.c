#include "ir/calls.h"

#include "ir/analyses.h"
#include "ir/declarations.h"
#include "ir/effects.h"
#include "ir/pointers.h"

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

static Words find_call_tree(const Module *module, Id function) {
  Map seen = {0};
  Words tree = {0};
  if (opcode_of(module, function) != SpvOpFunction) return tree;
  ARRAY_PUSH(tree, function);
  map_put(&seen, function, 1);
  for (uint32_t i = 0; i < tree.count; i++) {
    const Words callees = analyses_of_function(module, tree.items[i])->callees;
    FOR_EACH (const Id, callee, callees) {
      if (map_find(&seen, *callee, NULL)) continue;
      map_put(&seen, *callee, 1);
      ARRAY_PUSH(tree, *callee);
    }
  }
  map_free(&seen);
  return tree;
}

/* Passes what is true of a function on to all that it calls. `entry_point` may be 0. */
static void spread(const Module *module, Id root, Handle entry_point, uint32_t stages, bool pure) {
  Words tree = find_call_tree(module, root);
  FOR_EACH (const Id, function, tree) {
    Callers *callers = &analyses_of_function(module, *function)->callers;
    callers->stages |= stages;
    callers->pure |= pure;
    if (entry_point) ARRAY_PUSH(callers->entry_points, entry_point);
  }
  ARRAY_FREE(tree);
}

/* Lists the functions, each of which then knows its calls and callees, and nothing else. */
static void find_calls(const Module *module, Words *functions) {
  Words calls = {0};
  functions->count = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (opcode_at(module, handle) == SpvOpFunctionCall) ARRAY_PUSH(calls, handle);
    if (opcode_at(module, handle) != SpvOpFunction) continue;
    ARRAY_PUSH(*functions, result_at(module, handle));
    FunctionAnalyses *function = analyses_of_function(module, result_at(module, handle));
    Callers *callers = &function->callers;
    function->callees.count = callers->entry_points.count = callers->calls.count = 0;
    callers->stages = 0;
    callers->pure = false;
  }
  FOR_EACH (const Handle, call, calls) {
    const Id callee = operand_at(module, *call, 0);
    if (opcode_of(module, callee) != SpvOpFunction) continue;
    Words *calls_of_callee = &analyses_of_function(module, callee)->callers.calls;
    Words *callees = &analyses_of_function(module, function_at(module, *call))->callees;
    ARRAY_PUSH(*calls_of_callee, *call);
    ARRAY_PUSH(*callees, callee);
  }
  ARRAY_FREE(calls);
}

static void analyze_calls(const Module *module) {
  Analyses *analyses = module->analyses;
  if (analyses->calls_are_fresh) return;
  analyses->calls_are_fresh = true;
  find_calls(module, &analyses->functions);
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS) {
    spread(module, operand_at(module, handle, 1), handle, stages_of_entry_point(module, handle),
           false);
  }
  FOR_EACH (const Id, function, analyses->functions) {
    if (has_decoration(module, *function, SpvDecorationLinkageAttributes)) {
      spread(module, *function, 0, STAGES_ALL, false);
    }
    if (operand_of(module, *function, 0) &
        (SpvFunctionControlPureMask | SpvFunctionControlConstMask)) {
      spread(module, *function, 0, 0, true);
    }
  }
  FOR_EACH (const Id, function, analyses->functions) {
    Callers *callers = &analyses_of_function(module, *function)->callers;
    if (!callers->stages) callers->stages = STAGES_ALL;
  }
}

const Callers *callers_of(const Module *module, Id function) {
  analyze_calls(module);
  return &analyses_of_function(module, function)->callers;
}

Words call_tree(const Module *module, Id function) {
  analyze_calls(module);
  return find_call_tree(module, function);
}

static void record_uses(const Module *module, Handle entry_point, Handle user) {
  FOR_EACH_ID_OPERAND (id, module, user) {
    if (is_global_variable(module, id) && !is_non_semantic(module, user)) {
      map_put(&module->analyses->static_uses, pair_key(entry_point, id), 1);
    }
  }
}

static void analyze_uses(const Module *module) {
  Analyses *analyses = module->analyses;
  analyze_calls(module);
  analyses->uses_are_fresh = true;
  map_clear(&analyses->static_uses);
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS) record_uses(module, handle, handle);
  FOR_EACH (const Id, function, analyses->functions) {
    const Words entry_points = callers_of(module, *function)->entry_points;
    FOR_EACH (const Handle, entry_point, entry_points) {
      FOR_EACH_IN_FUNCTION (handle, module, *function) record_uses(module, *entry_point, handle);
    }
  }
}

bool is_used_by(const Module *module, Handle entry_point, Id variable) {
  if (!module->analyses->uses_are_fresh) {
    if (times_listed(module, entry_point, variable)) return true;
    analyze_uses(module);
  }
  return map_find(&module->analyses->static_uses, pair_key(entry_point, variable), NULL);
}

bool is_used_by_every_caller(const Module *module, Id function, Id variable) {
  const Callers *callers = callers_of(module, function);
  FOR_EACH (const Handle, entry_point, callers->entry_points) {
    if (!is_used_by(module, *entry_point, variable)) return false;
  }
  return true;
}

bool is_already_used_in(const Module *module, Id function, Id variable) {
  return callers_of(module, function)->entry_points.count &&
         !has_decoration(module, function, SpvDecorationLinkageAttributes) &&
         is_used_by_every_caller(module, function, variable);
}

bool is_entry_point(const Module *module, Id function) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS) {
    if (operand_at(module, handle, 1) == function) return true;
  }
  return false;
}

Handle next_parameter(const Module *module, Handle handle) {
  do {
    handle = next_of(module, handle);
  } while (is_non_semantic(module, handle));
  return opcode_at(module, handle) == SpvOpFunctionParameter ? handle : 0;
}

uint32_t argument_index(const Module *module, Handle parameter) {
  uint32_t index = 1;
  FOR_EACH_PARAMETER (handle, module, function_at(module, parameter)) {
    if (handle == parameter) break;
    index++;
  }
  return index;
}

uint32_t inlined_size(const Module *module, Id function, uint32_t limit) {
  uint32_t size = 0;
  FOR_EACH_IN_FUNCTION (handle, module, function) {
    if (++size > limit) break;
    if (opcode_at(module, handle) == SpvOpFunctionCall) {
      size += inlined_size(module, operand_at(module, handle, 0), limit - size);
    }
  }
  return size;
}

/* The depth is bounded because some environments allow recursion. */
static uint32_t count_copies(const Module *module, Id function, uint32_t limit, uint32_t depth) {
  enum { MAX_DEPTH = 32 };
  if (depth > MAX_DEPTH) return limit + 1;
  uint32_t copies = 0;
  const Words calls = callers_of(module, function)->calls;
  FOR_EACH (const Handle, call, calls) {
    if (copies > limit) break;
    copies += count_copies(module, function_at(module, *call), limit - copies, depth + 1);
  }
  return MAX(copies, 1U);
}

uint32_t inlined_copies(const Module *module, Id function, uint32_t limit) {
  return count_copies(module, function, limit, 0);
}

static uint32_t stages_allowing_scope(const Module *module, Id scope) {
  uint64_t bits = 0;
  if (!constant_bits(module, scope, &bits) || bits > SpvScopeQueueFamily) return 0;
  return bits == SpvScopeWorkgroup || bits == SpvScopeSubgroup ? STAGE_COMPUTE : STAGES_ALL;
}

uint32_t stages_allowing(const Module *module, Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  if (is_atomic(opcode)) return stages_allowing_scope(module, operand_at(module, handle, 1));
  if (is_between(opcode, SpvOpEmitVertex, SpvOpEndStreamPrimitive)) return 0;
  switch (opcode) {
    case SpvOpFunctionCall: return STAGES_ALL;
    case SpvOpMemoryBarrier: return stages_allowing_scope(module, operand_at(module, handle, 0));
    case SpvOpControlBarrier:
      return STAGE_COMPUTE & stages_allowing_scope(module, operand_at(module, handle, 1));
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpDemoteToHelperInvocation: return STAGE_FRAGMENT;
    default: break;
  }
  if (!is_convergent(module, handle)) return STAGES_ALL;
  /* Derivatives and what uses them. The others are group operations, or unknown. */
  return effect_of(module, handle) == EFFECT_READS ? STAGE_FRAGMENT : 0;
}
