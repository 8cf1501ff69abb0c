#include "ir/variation.h"

#include "ir/calls.h"
#include "ir/declarations.h"
#include "ir/effects.h"
#include "ir/pointers.h"
#include "ir/types.h"

static bool has_lone_invocations(const Module *module) {
  FOR_EACH_IN_SECTION (mode, module, SECTION_EXECUTION_MODES) {
    if (operand_at(module, mode, 1) == SpvExecutionModeLocalSize &&
        operand_at(module, mode, 2) == 1 && operand_at(module, mode, 3) == 1 &&
        operand_at(module, mode, 4) == 1) {
      return true;
    }
  }
  return false;
}

static Variation variation_of_input(const Module *module, Id variable) {
  uint32_t built_in = 0;
  if (!find_decoration(module, variable, WHOLE, SpvDecorationBuiltIn, &built_in)) {
    return VARIATION_BY_INVOCATION;
  }
  switch (built_in) {
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInGlobalInvocationId:
    case SpvBuiltInSubgroupLocalInvocationId:
      return has_lone_invocations(module) ? VARIATION_UNKNOWN : VARIATION_BY_INVOCATION;
    case SpvBuiltInFragCoord:
    case SpvBuiltInPointCoord:
    case SpvBuiltInFrontFacing:
    case SpvBuiltInSampleId:
    case SpvBuiltInPrimitiveId:
    case SpvBuiltInVertexIndex:
    case SpvBuiltInInstanceIndex:
    case SpvBuiltInInvocationId:
    case SpvBuiltInTessCoord:
    case SpvBuiltInLaunchIdKHR:
    case SpvBuiltInInstanceId:
    case SpvBuiltInInstanceCustomIndexKHR:
    case SpvBuiltInRayGeometryIndexKHR: return VARIATION_BY_INVOCATION;
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInDrawIndex: return VARIATION_NONE;
    default: return VARIATION_UNKNOWN;
  }
}

static Variation variation_of_variable(const Module *module, Id variable) {
  switch (storage_of(module, variable)) {
    case SpvStorageClassInput: return variation_of_input(module, variable);
    case SpvStorageClassUniformConstant:
    case SpvStorageClassPushConstant: return VARIATION_NONE;
    case SpvStorageClassUniform:
      return is_storage_buffer(module, variable) ? VARIATION_UNKNOWN : VARIATION_NONE;
    default: return VARIATION_UNKNOWN;
  }
}

static Variation variation_of_result(const Module *module, const Variation *variations,
                                     Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  if (opcode == SpvOpVariable) return variation_of_variable(module, result_at(module, handle));
  if (!instruction_at(module, handle)->function) return VARIATION_NONE;
  if (opcode == SpvOpFunctionCall) return variations[operand_at(module, handle, 0)];
  /* Such as a broadcast, which is how a shader does without NonUniform. */
  if (is_convergent(module, handle)) return VARIATION_UNKNOWN;
  /* Branches may make these vary, whatever their operands do. */
  Variation most = opcode == SpvOpPhi || opcode == SpvOpFunction ||
                           opcode == SpvOpFunctionParameter || is_atomic(opcode)
                       ? VARIATION_UNKNOWN
                       : VARIATION_NONE;
  const Operands operands = operands_at(module, handle);
  for (uint32_t i = 0; i < operands.count; i++) {
    if (operands.items[i].is_id) most = MAX(most, variations[operands.items[i].word]);
  }
  return most;
}

static bool raise_to(Variation *variations, Id id, Variation variation) {
  if (!id || variation <= variations[id]) return false;
  variations[id] = variation;
  return true;
}

/* Returns whether anything changed. A function stands for what it returns. */
static bool spread(const Module *module, Variation *variations, Handle handle) {
  const Instruction *instruction = instruction_at(module, handle);
  const Id first = operand_at(module, handle, 0);
  bool changed = instruction->result && raise_to(variations, instruction->result,
                                                 variation_of_result(module, variations, handle));
  if (instruction->opcode == SpvOpReturnValue) {
    changed = raise_to(variations, instruction->function, variations[first]);
  } else if (instruction->opcode == SpvOpStore || instruction->opcode == SpvOpCopyMemory) {
    const SpvStorageClass storage = storage_of(module, first);
    changed = (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate) &&
              raise_to(variations, pointer_root(module, first),
                       variations[operand_at(module, handle, 1)]);
  } else if (instruction->opcode == SpvOpFunctionCall) {
    uint32_t index = 1;
    FOR_EACH_PARAMETER (parameter, module, first) {
      changed |= raise_to(variations, result_at(module, parameter),
                          variations[operand_at(module, handle, index++)]);
    }
  }
  return changed;
}

Variation *find_variations(const Module *module) {
  Variation *variations = allocate(module->bound, sizeof *variations);
  for (bool changed = true; changed;) {
    changed = false;
    FOR_EACH_IN_MODULE (handle, module) changed |= spread(module, variations, handle);
  }
  return variations;
}
