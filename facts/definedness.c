#include "facts/definedness.h"

#include "facts/edit.h"
#include "facts/inputs.h"
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/declarations.h"

uint32_t stages_that_may_read(const Module *module, Id variable) {
  uint32_t built_in = 0;
  if (!find_decoration(module, variable, WHOLE, SpvDecorationBuiltIn, &built_in)) return STAGES_ALL;
  switch (built_in) {
    case SpvBuiltInFragCoord:
    case SpvBuiltInFrontFacing: return STAGE_FRAGMENT;
    case SpvBuiltInVertexIndex:
    case SpvBuiltInInstanceIndex: return STAGE_VERTEX;
    case SpvBuiltInInvocationId: return STAGE_TESSELLATION_CONTROL | STAGE_GEOMETRY;
    case SpvBuiltInTessCoord: return STAGE_TESSELLATION_EVALUATION;
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInGlobalInvocationId:
    case SpvBuiltInLocalInvocationIndex: return STAGES_WITH_WORKGROUPS;
    case SpvBuiltInLaunchIdKHR:
    case SpvBuiltInLaunchSizeKHR: return STAGE_RAY_TRACING;
    default: return 0;
  }
}

bool is_constant_input(const Module *module, Id variable) {
  if (opcode_of(module, variable) != SpvOpVariable) return false;
  if (has_decoration(module, variable, SpvDecorationVolatile)) return false;
  switch (storage_of(module, variable)) {
    case SpvStorageClassInput:
      return stages_that_may_read(module, variable) &&
             !type_info(module, pointee_of(module, variable)).has_special_member;
    case SpvStorageClassUniform: return !is_storage_buffer(module, variable);
    case SpvStorageClassPushConstant: return true;
    default: return false;
  }
}

static bool is_relaxed(const Module *module, Id id) {
  const Id type = is_pointer(module, id) ? pointee_of(module, id) : type_of(module, id);
  return has_decoration(module, id, SpvDecorationRelaxedPrecision) ||
         type_info(module, type).relaxed;
}

bool facts_memory_is_defined(const Facts *facts, Id root, Handle before) {
  const IdFacts by_handle = facts_about(facts, root);
  if (!(by_handle.facts & FACT_STORES_DEFINED)) return false;
  return (by_handle.facts & FACT_INITIALIZED) ||
         (by_handle.first_store && runs_before(facts->module, by_handle.first_store, before));
}

/* Values. */

/* Only a constant shows that an operand is within a narrower domain. */
static bool is_within_domain(const Facts *facts, Id operand, Domain domain, uint32_t width) {
  const Bits bits = facts_bits_of(facts, operand);
  switch (domain) {
    case DOMAIN_ANY:
    case DOMAIN_SIGNED_DIVIDEND: return true;
    case DOMAIN_POSITIVE: return bits.known && bits.bits && bits.bits <= width_mask(width) / 2;
    case DOMAIN_SHIFT_COUNT: return bits.known && bits.bits < width;
    default: return false;
  }
}

static bool is_finite_constant(const Module *module, Id constant) {
  uint64_t bits = 0;
  return constant_bits(module, constant, &bits) && is_finite(numeric_of(module, constant), bits);
}

static bool has_undefined_component(const Module *module, Handle shuffle) {
  for (uint32_t i = 2; i < operands_at(module, shuffle).count; i++) {
    if (operand_at(module, shuffle, i) == UINT32_MAX) return true;
  }
  return false;
}

/* Whether defined operands give a defined result. */
static bool is_total(const Facts *facts, Handle handle) {
  const Module *module = facts->module;
  const OpcodeInfo *info = opcode_info(operation_at(module, handle));
  const Id result = result_at(module, handle);
  const Numeric numeric = numeric_of(module, result);
  const uint32_t exact = TRAIT_EXACT | (is_integer(numeric) ? TRAIT_EXACT_IF_INTEGER : 0) |
                         (numeric.width >= 32 ? TRAIT_EXACT_IF_WIDE : 0);
  if (!(info->traits & exact) || has_decoration(module, result, SpvDecorationNoSignedWrap) ||
      has_decoration(module, result, SpvDecorationNoUnsignedWrap)) {
    return false;
  }
  if (info->operation == SpvOpConstant) return is_finite_constant(module, result);
  if (info->operation == SpvOpVectorShuffle) return !has_undefined_component(module, handle);
  for (uint32_t i = 0; i < listed_operand_count(info); i++) {
    const Id operand = operand_at(module, handle, first_row_operand(info->operation) + i);
    if (!is_within_domain(facts, operand, info->operands[i].domain, numeric.width)) return false;
  }
  return true;
}

/* Counts the operands from `first` on that are values and for which the fact is `wanted`. */
static uint32_t count_operands(const Facts *facts, Handle handle, uint32_t first, Fact fact,
                               bool wanted) {
  const Operands operands = operands_at(facts->module, handle);
  uint32_t count = 0;
  for (uint32_t i = first; i < operands.count; i++) {
    const Id id = operands.items[i].word;
    count += operands.items[i].is_id && type_of(facts->module, id) &&
             facts_say(facts, id, fact) == wanted;
  }
  return count;
}

static bool reads_memory(SpvOp opcode) { return opcode == SpvOpLoad || is_atomic(opcode); }

static Id root_accessed_by(const Module *module, Handle handle) {
  return pointer_root(module, operand_at(module, handle, 0));
}

static bool reads_defined_value(const Facts *facts, Handle access) {
  const Module *module = facts->module;
  const Id pointer = operand_at(module, access, 0);
  const Id root = pointer_root(module, pointer);
  return facts_memory_is_defined(facts, root, access) &&
         (only_reads(module, access, 0) || !facts_may_be_out_of_range(facts, pointer)) &&
         (!may_be_unwritten(module, root) ||
          facts_pointee_is_supplied(facts, function_at(module, access), pointer));
}

static bool gives_defined_value(const Facts *facts, Handle handle) {
  const Module *module = facts->module;
  const Instruction *instruction = instruction_at(module, handle);
  if (!type_info(module, instruction->type).plain || is_relaxed(module, instruction->result)) {
    return false;
  }
  /* Atomics give helper invocations undefined values. */
  if (is_atomic(instruction->opcode) &&
      (callers_of(module, instruction->function)->stages & STAGE_FRAGMENT)) {
    return false;
  }
  if (reads_memory(instruction->opcode)) return reads_defined_value(facts, handle);
  switch (instruction->opcode) {
    case SpvOpArrayLength: return true;
    case SpvOpFunction:
    case SpvOpFunctionParameter:
      return !has_decoration(module, instruction->function, SpvDecorationLinkageAttributes);
    case SpvOpFunctionCall: return facts_say(facts, operand_at(module, handle, 0), FACT_DEFINED);
    default:
      return is_total(facts, handle) && !count_operands(facts, handle, 0, FACT_DEFINED, false);
  }
}

static bool gives_run_time_value(const Facts *facts, Handle handle) {
  const SpvOp opcode = opcode_at(facts->module, handle);
  if (opcode == SpvOpLoad) {
    return facts_say(facts, root_accessed_by(facts->module, handle), FACT_RUN_TIME);
  }
  return is_atomic(opcode) || count_operands(facts, handle, 0, FACT_RUN_TIME, true);
}

/* The seed. */

typedef struct {
  Facts *facts;
  bool changed;
} Solver;

static void set_fact(Solver *solver, Id id, uint32_t fact, bool holds) {
  if (!definition_of(solver->facts->module, id)) return;
  uint32_t *facts = &facts_edit(solver->facts, id)->facts;
  const uint32_t updated = holds ? *facts | fact : *facts & ~fact;
  solver->changed |= updated != *facts;
  *facts = updated;
}

static uint32_t first_facts_of_root(const Facts *facts, Id root) {
  const Module *module = facts->module;
  const Instruction *instruction = instruction_at(module, definition_of(module, root));
  const uint32_t stores_defined = is_relaxed(module, root) ? 0 : FACT_STORES_DEFINED;
  const SpvStorageClass storage = storage_of(module, root);
  const bool own = storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
  if (has_decoration(module, instruction->function ? instruction->function : root,
                     SpvDecorationLinkageAttributes)) {
    return FACT_WRITTEN | FACT_ALIASED;
  }
  if (instruction->opcode == SpvOpFunctionParameter) {
    return own ? stores_defined | FACT_INITIALIZED : 0;
  }
  if (own) return stores_defined | (operand_of(module, root, 1) ? FACT_INITIALIZED : 0);
  if (is_constant_input(module, root)) return stores_defined | FACT_INITIALIZED | FACT_RUN_TIME;
  if (!is_storage_buffer(module, root)) return 0;
  Binding binding;
  if (has_decoration(module, root, SpvDecorationAliased) ||
      (binding_of(module, root, &binding) && variable_at_binding(module, binding, root))) {
    return FACT_WRITTEN | FACT_ALIASED;
  }
  /* The seed's plain accesses to an irrelevant part may race with the atomics that steps add. */
  return (facts_say(facts, root, FACT_IRRELEVANT_PART) ? 0 : stores_defined) | FACT_INITIALIZED |
         FACT_RUN_TIME;
}

static void note_pointer_use(Solver *solver, Handle user, uint32_t index) {
  const Module *module = solver->facts->module;
  const SpvOp opcode = opcode_at(module, user);
  const Id pointer = operand_at(module, user, index);
  const Id root = pointer_root(module, pointer);
  if (is_relaxed(module, pointer)) set_fact(solver, root, FACT_STORES_DEFINED, false);
  if (is_constant_input(module, root) || only_reads(module, user, index)) return;
  set_fact(solver, root, FACT_WRITTEN, true);
  if (index == 0 && (opcode == SpvOpStore || is_atomic(opcode))) {
    IdFacts *by_handle = facts_edit(solver->facts, root);
    if (opcode == SpvOpStore && pointer == root && !by_handle->first_store) {
      by_handle->first_store = user;
    }
    return;
  }
  set_fact(solver, root, FACT_ALIASED, true);
  if (opcode != SpvOpFunctionCall) set_fact(solver, root, FACT_STORES_DEFINED, false);
}

static void start_optimistically(Solver *solver) {
  const Module *module = solver->facts->module;
  FOR_EACH_IN_MODULE (handle, module) {
    const Instruction *instruction = instruction_at(module, handle);
    const Id id = instruction->result;
    if (!instruction->type) continue;
    if (!is_pointer(module, id)) {
      set_fact(solver, id, FACT_DEFINED, true);
      set_fact(solver, id, FACT_COMPUTE_ONLY,
               is_global(module, id) &&
                   (has_decoration(module, id, SpvDecorationBuiltIn) ||
                    count_operands(solver->facts, handle, 0, FACT_COMPUTE_ONLY, true)));
      set_fact(solver, id, FACT_STORE_ONLY,
               has_decoration(module, id, SpvDecorationFPRoundingMode) &&
                   has_capability(module, SpvCapabilityShader));
    } else if (instruction->opcode == SpvOpVariable ||
               instruction->opcode == SpvOpFunctionParameter) {
      set_fact(solver, id, first_facts_of_root(solver->facts, id), true);
    }
  }
  FOR_EACH_IN_MODULE (handle, module) {
    if (instruction_at(module, handle)->section < SECTION_GLOBALS) continue;
    const Operands operands = operands_at(module, handle);
    for (uint32_t i = 0; i < operands.count; i++) {
      if (operands.items[i].is_id && is_pointer(module, operands.items[i].word)) {
        note_pointer_use(solver, handle, i);
      }
    }
  }
}

/* `to` is a root pointer, a parameter or a function, and receives the operands from `first` on. */
static void flow_into(Solver *solver, Id to, Fact fact, Handle handle, uint32_t first) {
  if (count_operands(solver->facts, handle, first, FACT_DEFINED, false)) {
    set_fact(solver, to, fact, false);
  }
  if (count_operands(solver->facts, handle, first, FACT_RUN_TIME, true)) {
    set_fact(solver, to, FACT_RUN_TIME, true);
  }
}

static void pass_argument(Solver *solver, Handle call, Id argument, Id parameter) {
  const Facts *facts = solver->facts;
  if (is_pointer(facts->module, argument)) {
    argument = pointer_root(facts->module, argument);
    if (!facts_say(facts, parameter, FACT_STORES_DEFINED)) {
      set_fact(solver, argument, FACT_STORES_DEFINED, false);
    }
    if (!facts_say(facts, argument, FACT_STORES_DEFINED)) {
      set_fact(solver, parameter, FACT_STORES_DEFINED, false);
    }
    if (!facts_memory_is_defined(facts, argument, call)) {
      set_fact(solver, parameter, FACT_INITIALIZED, false);
    }
  } else if (!facts_say(facts, argument, FACT_DEFINED)) {
    set_fact(solver, parameter, FACT_DEFINED, false);
  }
  if (facts_say(facts, argument, FACT_RUN_TIME)) set_fact(solver, parameter, FACT_RUN_TIME, true);
}

static void pass_arguments(Solver *solver, Handle call) {
  const Module *module = solver->facts->module;
  const Id callee = operand_at(module, call, 0);
  uint32_t index = 1;
  FOR_EACH_PARAMETER (handle, module, callee) {
    pass_argument(solver, call, operand_at(module, call, index++), result_at(module, handle));
  }
}

static void propagate(Solver *solver, Handle handle) {
  const Module *module = solver->facts->module;
  const Instruction *instruction = instruction_at(module, handle);
  const SpvOp opcode = instruction->opcode;
  const Id id = instruction->result;
  if (opcode == SpvOpAtomicFAddEXT) {
    set_fact(solver, root_accessed_by(module, handle), FACT_STORES_DEFINED, false);
  } else if (opcode == SpvOpStore || is_atomic(opcode)) {
    flow_into(solver, root_accessed_by(module, handle), FACT_STORES_DEFINED, handle, 1);
  } else if (opcode == SpvOpVariable) {
    flow_into(solver, id, FACT_STORES_DEFINED, handle, 1);
  } else if (opcode == SpvOpReturnValue) {
    flow_into(solver, instruction->function, FACT_DEFINED, handle, 0);
  } else if (opcode == SpvOpFunctionCall) {
    pass_arguments(solver, handle);
  }
  if (!facts_say(solver->facts, id, FACT_DEFINED)) return;
  if (!gives_defined_value(solver->facts, handle)) set_fact(solver, id, FACT_DEFINED, false);
  if (gives_run_time_value(solver->facts, handle)) set_fact(solver, id, FACT_RUN_TIME, true);
}

void facts_analyze_seed(Facts *facts) {
  Solver solver = {facts, true};
  start_optimistically(&solver);
  while (solver.changed) {
    solver.changed = false;
    FOR_EACH_IN_MODULE (handle, facts->module) propagate(&solver, handle);
  }
}

void facts_analyze_made(Facts *facts, Handle first) {
  const Module *module = facts->module;
  for (Handle handle = first; handle < module->instructions.count; handle++) {
    const Instruction *instruction = instruction_at(module, handle);
    const Id id = instruction->result;
    if (!is_plain_value(module, id) ||
        facts_say(facts, id, FACTS_THAT_RESERVE | FACT_NO_INFERENCE)) {
      continue;
    }
    /* Only the step knows what it passes. */
    if (instruction->opcode == SpvOpFunctionParameter) continue;
    /* Dead code keeps none of the promises that make memory defined. */
    const bool unsure =
        reads_memory(instruction->opcode) && facts_say(facts, instruction->block, FACT_DEAD);
    if (!unsure && gives_defined_value(facts, handle)) facts_edit(facts, id)->facts |= FACT_DEFINED;
    if (gives_run_time_value(facts, handle)) facts_edit(facts, id)->facts |= FACT_RUN_TIME;
    if (count_operands(facts, handle, 0, FACT_IRRELEVANT, true)) facts_mark_irrelevant(facts, id);
  }
}
