#include "facts/divergence.h"

#include "ir/calls.h"
#include "ir/declarations.h"
#include "ir/effects.h"
#include "ir/flow.h"
#include "ir/uniformity.h"

static bool claims_uniformity(const Module *module, Id id) {
  return has_decoration(module, id, SpvDecorationUniform) ||
         has_decoration(module, id, SpvDecorationUniformId);
}

/* UniformId may speak of a wider scope than the analysis does. */
bool may_run_more_widely(const Facts *facts, Handle handle) {
  const Module *module = facts->module;
  const Id result = result_at(module, handle);
  if (!claims_uniformity(module, result)) return true;
  Uniformity *uniformities = find_uniformity(module);
  const bool uniform = uniformities[result] == UNIFORM_FOR_SURE;
  free(uniformities);
  return uniform && !has_decoration(module, result, SpvDecorationUniformId);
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
