#include "facts/uniformity.h"

#include "ir/calls.h"
#include "ir/declarations.h"
#include "ir/effects.h"
#include "ir/flow.h"

/* Values. */

static bool holds_uniform_data(const Module *module, Id variable) {
  uint32_t built_in = 0;
  switch (storage_of(module, variable)) {
    case SpvStorageClassPushConstant: return true;
    case SpvStorageClassUniform: return !is_storage_buffer(module, variable);
    case SpvStorageClassInput:
      return find_decoration(module, variable, WHOLE, SpvDecorationBuiltIn, &built_in) &&
             built_in == SpvBuiltInNumWorkgroups;
    default: return false;
  }
}

/* Whether the instruction gives equal results for equal operands. A phi does not: it also depends
 * on the way that control took. */
static bool is_deterministic(const Facts *facts, Handle handle) {
  const Module *module = facts->module;
  const Id result = result_at(module, handle);
  const SpvOp opcode = opcode_at(module, handle);
  if (opcode == SpvOpUndef || facts_say(facts, result, FACT_IRRELEVANT | FACT_IRRELEVANT_PART)) {
    return false;
  }
  if (opcode == SpvOpVariable) return holds_uniform_data(module, result);
  return is_global(module, result) || effect_of(module, handle) <= EFFECT_PARTIAL ||
         (opcode == SpvOpLoad && effect_of(module, handle) == EFFECT_READS);
}

bool is_dynamically_uniform(const Facts *facts, Id value) {
  const Module *module = facts->module;
  Map seen = {0};
  Words pending = {0};
  bool uniform = true;
  ARRAY_PUSH(pending, value);
  while (uniform && pending.count) {
    const Id id = pending.items[--pending.count];
    if (!type_of(module, id) || map_find(&seen, id, NULL)) continue;
    map_put(&seen, id, 1);
    uniform = is_deterministic(facts, definition_of(module, id));
    const Operands operands = operands_at(module, definition_of(module, id));
    FOR_EACH (const Operand, operand, operands) {
      if (operand->is_id) ARRAY_PUSH(pending, operand->word);
    }
  }
  map_free(&seen);
  ARRAY_FREE(pending);
  return uniform;
}

static bool claims_uniformity(const Module *module, Id id) {
  return has_decoration(module, id, SpvDecorationUniform) ||
         has_decoration(module, id, SpvDecorationUniformId);
}

bool may_run_more_widely(const Facts *facts, Handle handle) {
  const Id result = result_at(facts->module, handle);
  return !claims_uniformity(facts->module, result) || is_dynamically_uniform(facts, result);
}

/* Code. */

static bool indexes_push_constant_array(const Facts *facts, Handle chain) {
  const Module *module = facts->module;
  if (!is_access_chain(opcode_at(module, chain)) ||
      storage_of(module, result_at(module, chain)) != SpvStorageClassPushConstant) {
    return false;
  }
  Id type = pointee_of(module, operand_at(module, chain, 0));
  for (uint32_t i = 1; i < operands_at(module, chain).count; i++) {
    const Bits index = facts_bits_of(facts, operand_at(module, chain, i));
    if (!index.known && is_array_type(module, type)) return true;
    type = member_type(module, type, (uint32_t)index.bits);
  }
  return false;
}

static bool search_code(const Facts *facts, const Words *code, Map *called) {
  const Module *module = facts->module;
  FOR_EACH (const Handle, handle, *code) {
    if (facts_say(facts, instruction_at(module, *handle)->block, FACT_DEAD)) continue;
    if (indexes_push_constant_array(facts, *handle) ||
        claims_uniformity(module, result_at(module, *handle))) {
      return true;
    }
    const Id callee = operand_at(module, *handle, 0);
    if (opcode_at(module, *handle) != SpvOpFunctionCall || map_find(called, callee, NULL)) continue;
    map_put(called, callee, 1);
    if (search_code(facts, instructions_of(module, callee), called)) return true;
  }
  return false;
}

bool counts_on_uniformity(const Facts *facts, const Words *code) {
  Map called = {0};
  const bool counts = search_code(facts, code, &called);
  map_free(&called);
  return counts;
}

bool has_descriptor_array(const Module *module) {
  FOR_EACH_IN_SECTION (global, module, SECTION_GLOBALS) {
    if (is_descriptor_array(module, result_at(module, global))) return true;
  }
  return false;
}

bool has_convergent(const Module *module, const Words *code) {
  FOR_EACH (const Handle, handle, *code) {
    if (is_convergent(module, *handle)) return true;
  }
  return false;
}

bool depends_on_who_runs_together(const Module *module) {
  enum { QUAD_CONTROL_KHR = 5087, COOPERATIVE_MATRIX_KHR = 6022 };
  static const uint32_t capabilities[] = {SpvCapabilityGroups,
                                          SpvCapabilityGroupNonUniform,
                                          SpvCapabilityGroupNonUniformPartitionedNV,
                                          SpvCapabilityGroupUniformArithmeticKHR,
                                          SpvCapabilitySubgroupShuffleINTEL,
                                          SpvCapabilitySubgroupBufferBlockIOINTEL,
                                          SpvCapabilitySubgroupImageBlockIOINTEL,
                                          SpvCapabilitySubgroupImageMediaBlockIOINTEL,
                                          QUAD_CONTROL_KHR,
                                          SpvCapabilitySubgroupBallotKHR,
                                          SpvCapabilitySubgroupVoteKHR,
                                          SpvCapabilityComputeDerivativeGroupQuadsNV,
                                          SpvCapabilityComputeDerivativeGroupLinearNV,
                                          SpvCapabilityCooperativeMatrixNV,
                                          COOPERATIVE_MATRIX_KHR};
  for (size_t i = 0; i < LENGTH(capabilities); i++) {
    if (has_capability(module, (SpvCapability)capabilities[i])) return true;
  }
  /* Its extended instructions need no capability. */
  return has_extension(module, "SPV_AMD_shader_ballot");
}
