#include "ir/uniformity.h"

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

static Uniformity uniformity_of_input(const Module *module, Id variable) {
  uint32_t built_in = 0;
  if (!find_decoration(module, variable, WHOLE, SpvDecorationBuiltIn, &built_in)) return DIVERGENT;
  switch (built_in) {
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInGlobalInvocationId:
    case SpvBuiltInSubgroupLocalInvocationId:
      return has_lone_invocations(module) ? UNIFORM_IN_DOUBT : DIVERGENT;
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
    case SpvBuiltInRayGeometryIndexKHR: return DIVERGENT;
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInDrawIndex: return UNIFORM_FOR_SURE;
    default: return UNIFORM_IN_DOUBT;
  }
}

static Uniformity uniformity_of_variable(const Module *module, Id variable) {
  switch (storage_of(module, variable)) {
    case SpvStorageClassInput: return uniformity_of_input(module, variable);
    case SpvStorageClassUniformConstant:
    case SpvStorageClassPushConstant: return UNIFORM_FOR_SURE;
    case SpvStorageClassUniform:
      return is_storage_buffer(module, variable) ? UNIFORM_IN_DOUBT : UNIFORM_FOR_SURE;
    default: return UNIFORM_IN_DOUBT;
  }
}

/* A phi or a parameter also depends on the way that control took. A logical pointer has the
 * uniformity of its pointee, but a physical one or an image does not. */
static bool depends_only_on_operands(const Module *module, Handle handle) {
  const Effect effect = effect_of(module, handle);
  if (opcode_at(module, handle) != SpvOpLoad) return effect <= EFFECT_PARTIAL;
  return effect == EFFECT_READS &&
         opcode_of(module, pointer_root(module, operand_at(module, handle, 0))) == SpvOpVariable;
}

static Uniformity uniformity_of_result(const Module *module, const Uniformity *uniformities,
                                       Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  if (opcode == SpvOpVariable) return uniformity_of_variable(module, result_at(module, handle));
  if (opcode == SpvOpUndef) return UNIFORM_IN_DOUBT;
  if (!function_at(module, handle)) return UNIFORM_FOR_SURE;
  if (opcode == SpvOpFunctionCall) return uniformities[operand_at(module, handle, 0)];
  /* Such as a broadcast, which is how a shader does without NonUniform. */
  if (is_convergent(module, handle)) return UNIFORM_IN_DOUBT;
  Uniformity most = depends_only_on_operands(module, handle) ? UNIFORM_FOR_SURE : UNIFORM_IN_DOUBT;
  FOR_EACH_ID_OPERAND (id, module, handle) most = MAX(most, uniformities[id]);
  return most;
}

static bool raise_to(Uniformity *uniformities, Id id, Uniformity uniformity) {
  if (!id || uniformity <= uniformities[id]) return false;
  uniformities[id] = uniformity;
  return true;
}

/* Returns whether anything changed. A function stands for what it returns. */
static bool spread(const Module *module, Uniformity *uniformities, Handle handle) {
  const Instruction *instruction = instruction_at(module, handle);
  const Id first = operand_at(module, handle, 0);
  bool changed =
      instruction->result && raise_to(uniformities, instruction->result,
                                      uniformity_of_result(module, uniformities, handle));
  if (instruction->opcode == SpvOpReturnValue) {
    changed = raise_to(uniformities, instruction->function, uniformities[first]);
  } else if (instruction->opcode == SpvOpStore || instruction->opcode == SpvOpCopyMemory) {
    const SpvStorageClass storage = storage_of(module, first);
    changed = (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate) &&
              raise_to(uniformities, pointer_root(module, first),
                       uniformities[operand_at(module, handle, 1)]);
  } else if (instruction->opcode == SpvOpFunctionCall) {
    uint32_t index = 1;
    FOR_EACH_PARAMETER (parameter, module, first) {
      changed |= raise_to(uniformities, result_at(module, parameter),
                          uniformities[operand_at(module, handle, index++)]);
    }
  }
  return changed;
}

Uniformity *find_uniformity(const Module *module) {
  Uniformity *uniformities = allocate(module->bound, sizeof *uniformities);
  for (bool changed = true; changed;) {
    changed = false;
    FOR_EACH_IN_MODULE (handle, module) changed |= spread(module, uniformities, handle);
  }
  return uniformities;
}

bool is_uniform_anywhere(const Module *module, Id id) {
  Uniformity *uniformities = find_uniformity(module);
  const bool uniform = uniformities[id] == UNIFORM_FOR_SURE;
  free(uniformities);
  return uniform;
}
