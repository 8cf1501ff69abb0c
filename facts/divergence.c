#include "facts/divergence.h"

#include "ir/cfg.h"
#include "ir/declarations.h"
#include "ir/effects.h"
#include "ir/uniformity.h"

static bool claims_uniformity(const Module *module, Id id) {
  return has_decoration(module, id, SpvDecorationUniform) ||
         has_decoration(module, id, SpvDecorationUniformId);
}

/* UniformId may speak of a wider scope than the analysis does. */
bool may_speculate(const Facts *facts, Handle handle) {
  const Module *module = facts->module;
  const Id result = result_at(module, handle);
  return !claims_uniformity(module, result) ||
         (!has_decoration(module, result, SpvDecorationUniformId) &&
          is_uniform_anywhere(module, result));
}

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

static bool leaves_loop(const Module *module, Id from, Id to) {
  const Handle own = block_of(module, from)->merge;
  const Handle loop =
      opcode_at(module, own) == SpvOpLoopMerge ? own : constructs_around(module, from).loop;
  return loop &&
         dominates(block_of(module, operand_at(module, loop, 0)), block_of(module, to), ORDINARY);
}

bool indices_stay_uniform(const Facts *facts, Id pointer, Id block) {
  const Module *module = facts->module;
  for (Id link = pointer; facts->has_uniformity_claims && link;
       link = pointer_source(module, link)) {
    const Handle chain = definition_of(module, link);
    if (indexes_push_constant_array(facts, chain) &&
        leaves_loop(module, block_at(module, chain), block)) {
      return is_uniform_anywhere(module, link);
    }
  }
  return true;
}

static bool is_uniformity_claim(const Facts *facts, Handle handle) {
  return indexes_push_constant_array(facts, handle) ||
         claims_uniformity(facts->module, result_at(facts->module, handle));
}

void facts_find_uniformity_claims(Facts *facts) {
  FOR_EACH_IN_SECTION (handle, facts->module, SECTION_FUNCTIONS) {
    facts->has_uniformity_claims |= is_uniformity_claim(facts, handle);
  }
}

static bool search_code(const Facts *facts, const Words *code, Map *called) {
  const Module *module = facts->module;
  FOR_EACH (const Handle, handle, *code) {
    if (facts_say(facts, block_at(module, *handle), FACT_DEAD)) continue;
    if (is_uniformity_claim(facts, *handle)) return true;
    const Id callee = operand_at(module, *handle, 0);
    if (opcode_at(module, *handle) != SpvOpFunctionCall || map_find(called, callee, NULL)) continue;
    map_put(called, callee, 1);
    if (search_code(facts, instructions_of(module, callee), called)) return true;
  }
  return false;
}

bool relies_on_uniformity(const Facts *facts, const Words *code) {
  Map called = {0};
  const bool counts = facts->has_uniformity_claims && search_code(facts, code, &called);
  map_free(&called);
  return counts;
}

bool has_convergent(const Module *module, const Words *code) {
  FOR_EACH (const Handle, handle, *code) {
    if (is_convergent(module, *handle)) return true;
  }
  return false;
}

bool observes_active_invocations(const Module *module) {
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
