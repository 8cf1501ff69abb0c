#include "fuzz/targets/adapters/naga_obstacles.h"

#include "ir/atomic_globals.h"
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/declarations.h"

typedef struct {
  const Module *module;
  AtomicGlobals atomics;
} Survey;

typedef bool Obstacle(const Survey *survey, Handle handle);

static ScalarKind kind_of_operand(const Module *module, Handle handle, uint32_t index) {
  return numeric_of(module, operand_at(module, handle, index)).kind;
}

static ScalarKind kind_of_result(const Module *module, Handle handle) {
  return numeric_of(module, result_at(module, handle)).kind;
}

/* Instructions. */

static bool is_unknown_instruction(const Survey *survey, Handle handle) {
  const Instruction *instruction = instruction_at(survey->module, handle);
  switch (instruction->opcode) {
    case SpvOpLine: return !instruction->block;
    case SpvOpNoLine:
    case SpvOpSpecConstantOp:
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
    case SpvOpQuantizeToF16:
    case SpvOpCopyLogical: return true;
    default: return false;
  }
}

static bool has_long_memory_operands(const Survey *survey, Handle handle) {
  const Instruction *instruction = instruction_at(survey->module, handle);
  const SpvOp opcode = instruction->opcode;
  return (opcode == SpvOpLoad && instruction->operand_count > 2) ||
         ((opcode == SpvOpStore || opcode == SpvOpCopyMemory) && instruction->operand_count > 3);
}

static bool is_undef_in_a_function(const Survey *survey, Handle handle) {
  const Instruction *instruction = instruction_at(survey->module, handle);
  return instruction->opcode == SpvOpUndef && instruction->function;
}

/* Signedness. */

static bool negates_unsigned(const Survey *survey, Handle handle) {
  const Module *module = survey->module;
  return opcode_at(module, handle) == SpvOpSNegate &&
         (kind_of_operand(module, handle, 0) == UNSIGNED ||
          kind_of_result(module, handle) == UNSIGNED);
}

static bool changes_sign_on_bits(const Survey *survey, Handle handle) {
  const Module *module = survey->module;
  const SpvOp opcode = opcode_at(module, handle);
  return ((opcode >= SpvOpShiftRightLogical && opcode <= SpvOpShiftLeftLogical) ||
          opcode == SpvOpNot || opcode == SpvOpBitCount) &&
         kind_of_operand(module, handle, 0) != kind_of_result(module, handle);
}

static bool mixes_signs_in_a_call(const Survey *survey, Handle handle) {
  const Module *module = survey->module;
  if (opcode_at(module, handle) != SpvOpExtInst) return false;
  const ScalarKind other = with_other_sign(numeric_of(module, result_at(module, handle))).kind;
  for (uint32_t i = 2; other && i < operands_at(module, handle).count; i++) {
    if (kind_of_operand(module, handle, i) == other) return true;
  }
  return false;
}

/* Declarations. */

static bool declares_odd_built_in(const Survey *survey, Handle handle) {
  const Module *module = survey->module;
  if (opcode_at(module, handle) != SpvOpDecorate ||
      operand_at(module, handle, 1) != SpvDecorationBuiltIn) {
    return false;
  }
  const Id type = pointee_of(module, operand_at(module, handle, 0));
  switch (operand_at(module, handle, 2)) {
    case SpvBuiltInHelperInvocation:
    case SpvBuiltInSampleMask: return true;
    case SpvBuiltInNumWorkgroups: return type_info(module, type).numeric.kind == SIGNED;
    default: return false;
  }
}

static bool points_to_uniform_runtime_array(const Survey *survey, Handle handle) {
  const Module *module = survey->module;
  return opcode_at(module, handle) == SpvOpTypePointer &&
         operand_at(module, handle, 0) == SpvStorageClassUniform &&
         opcode_of(module, operand_at(module, handle, 1)) == SpvOpTypeRuntimeArray;
}

/* Memory. */

static bool indexes_row_major_matrix(const Survey *survey, Handle handle) {
  const Module *module = survey->module;
  if (!is_access_chain(opcode_at(module, handle))) return false;
  Id type = pointee_of(module, operand_at(module, handle, 0));
  for (uint32_t i = 1; i < operands_at(module, handle).count; i++) {
    uint64_t index = 0;
    if (!constant_bits(module, operand_at(module, handle, i), &index) &&
        opcode_of(module, type) == SpvOpTypeMatrix) {
      return has_decoration(module, ANY_ID, SpvDecorationRowMajor);
    }
    type = member_type(module, type, (uint32_t)index);
  }
  return false;
}

static bool is_atomic_on_a_lane(const Survey *survey, Handle handle) {
  const Module *module = survey->module;
  const Id variable = result_at(module, handle);
  FOR_EACH (const Part, part, survey->atomics.parts) {
    Id type = part->object == variable ? pointee_of(module, variable) : 0;
    for (uint32_t i = 0; type && i < part->path.length; i++) {
      if (opcode_of(module, type) == SpvOpTypeVector) return true;
      type = member_type(module, type, part->path.index[i]);
    }
  }
  return false;
}

static bool copies_around_an_atomic(const Survey *survey, Handle handle) {
  const Module *module = survey->module;
  const SpvOp opcode = opcode_at(module, handle);
  const Id pointer = operand_at(module, handle, 0);
  if ((opcode != SpvOpLoad && opcode != SpvOpStore) ||
      type_info(module, pointee_of(module, pointer)).numeric.kind) {
    return false;
  }
  const Id root = pointer_root(module, pointer);
  FOR_EACH (const Part, part, survey->atomics.parts) {
    if (part->object == root) return true;
  }
  return false;
}

static bool takes_shared_pointer(const Survey *survey, Handle handle) {
  const Module *module = survey->module;
  const Id parameter = result_at(module, handle);
  return opcode_at(module, handle) == SpvOpFunctionParameter && is_pointer(module, parameter) &&
         (storage_of(module, parameter) == SpvStorageClassWorkgroup ||
          storage_of(module, parameter) == SpvStorageClassStorageBuffer);
}

static bool is_barrier_outside_compute(const Survey *survey, Handle handle) {
  const Instruction *instruction = instruction_at(survey->module, handle);
  return (instruction->opcode == SpvOpMemoryBarrier ||
          instruction->opcode == SpvOpControlBarrier) &&
         !runs_only_in(survey->module, instruction->function, STAGE_COMPUTE);
}

static bool uses_exchanged_value_in_statement(const Survey *survey, Handle handle) {
  const Module *module = survey->module;
  const SpvOp opcode = opcode_at(module, handle);
  if (result_at(module, handle) && opcode != SpvOpPhi && opcode != SpvOpFunctionCall &&
      !is_atomic(opcode)) {
    return false;
  }
  const Operands operands = operands_at(module, handle);
  for (uint32_t i = 0; i < operands.count; i++) {
    if (operands.items[i].is_id &&
        opcode_of(module, operands.items[i].word) == SpvOpAtomicCompareExchange) {
      return true;
    }
  }
  return false;
}

/* Control flow. */

static Constructs scope_of(const Module *module, Id label) {
  Constructs constructs = constructs_around(module, label);
  const Handle merge = block_of(module, label)->merge;
  if (opcode_at(module, merge) == SpvOpLoopMerge) {
    constructs = (Constructs){merge, merge, .depth = constructs.depth + 1};
  }
  return constructs;
}

/* What leaves a construct goes through a variable, which cannot hold a pointer. */
static bool takes_pointer_out_of_construct(const Survey *survey, Handle handle) {
  const Module *module = survey->module;
  const Id here = instruction_at(module, handle)->block;
  const Id pointer = operand_at(module, handle, 0);
  if (!here || !operands_at(module, handle).count || !operands_at(module, handle).items[0].is_id ||
      !pointer_source(module, pointer)) {
    return false;
  }
  const Id there = instruction_at(module, definition_of(module, pointer))->block;
  if (there == here || !there) return false;
  const Constructs made = scope_of(module, there);
  const Constructs used = scope_of(module, here);
  return made.depth && made.depth >= used.depth &&
         (made.innermost != used.innermost || used.in_continue);
}

static Obstacle *const obstacles[] = {
    is_unknown_instruction,         has_long_memory_operands,
    is_undef_in_a_function,         negates_unsigned,
    changes_sign_on_bits,           mixes_signs_in_a_call,
    declares_odd_built_in,          points_to_uniform_runtime_array,
    indexes_row_major_matrix,       is_atomic_on_a_lane,
    copies_around_an_atomic,        takes_shared_pointer,
    is_barrier_outside_compute,     uses_exchanged_value_in_statement,
    takes_pointer_out_of_construct,
};
_Static_assert(LENGTH(obstacles) <= MAX_OBSTACLES, "each must have its turn to be let through");

uint32_t find_naga_obstacles(const Module *module) {
  Survey survey = {module, find_atomic_globals(module)};
  uint32_t found = 0;
  FOR_EACH_IN_MODULE (handle, module) {
    for (uint32_t i = 0; i < LENGTH(obstacles); i++) {
      found |= (uint32_t)obstacles[i](&survey, handle) << i;
    }
  }
  atomic_globals_free(&survey.atomics);
  return found;
}
