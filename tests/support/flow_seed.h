/* A seed for the kinds of control flow, whose every branch matters to what it writes. */
#ifndef SPVMORPH_TESTS_SUPPORT_FLOW_SEED_H
#define SPVMORPH_TESTS_SUPPORT_FLOW_SEED_H

#include "ir/cfg.h"
#include "tests/support/fixture.h"

#define OPAQUE "'guard': {'predicate': 'square_mod_4', 'x': {'id': 11}}"
#define NEGATED "'guard': {'predicate': 'square_mod_4', 'negated': true, 'x': {'id': 11}}"
#define DEAD(id) "{'blockIsDeadFact': {'blockId': " #id "}}"
#define IRRELEVANT(id) "{'idIsIrrelevant': {'resultId': " #id "}}"

static const char flow_seed[] =
    "OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %1 \"main\" %2 %out\n"
    "OpExecutionMode %1 LocalSize 8 1 1\n"
    "OpDecorate %2 BuiltIn LocalInvocationIndex\n"
    "OpDecorate %array ArrayStride 4\n OpMemberDecorate %block 0 Offset 0\n"
    "OpDecorate %block Block\n OpDecorate %out DescriptorSet 0\n OpDecorate %out Binding 0\n"
    "%void = OpTypeVoid\n %action = OpTypeFunction %void\n %bool = OpTypeBool\n"
    "%3 = OpTypeInt 32 0\n %giver = OpTypeFunction %3 %3\n"
    "%4 = OpConstant %3 0\n %5 = OpConstant %3 1\n %6 = OpConstant %3 3\n %7 = OpConstant %3 8\n"
    "%8 = OpUndef %bool\n %array = OpTypeArray %3 %7\n %block = OpTypeStruct %array\n"
    "%input = OpTypePointer Input %3\n %local = OpTypePointer Function %3\n"
    "%buffer = OpTypePointer StorageBuffer %block\n %word = OpTypePointer StorageBuffer %3\n"
    "%2 = OpVariable %input Input\n %out = OpVariable %buffer StorageBuffer\n"
    "%1 = OpFunction %void None %action\n"
    "%9 = OpLabel\n %10 = OpVariable %local Function\n %11 = OpLoad %3 %2\n"
    "%12 = OpULessThan %bool %11 %6\n %13 = OpSelect %3 %12 %7 %11\n %14 = OpSelect %3 %8 %4 %5\n"
    "OpStore %10 %13\n OpSelectionMerge %25 None\n OpBranchConditional %12 %20 %22 1 9\n"
    "%20 = OpLabel\n %21 = OpIMul %3 %13 %6\n OpBranch %25\n"
    "%22 = OpLabel\n %23 = OpUDiv %3 %7 %11\n OpBranch %25\n"
    "%25 = OpLabel\n %26 = OpPhi %3 %21 %20 %23 %22\n %27 = OpLoad %3 %10\n"
    "%28 = OpIAdd %3 %26 %5\n OpStore %10 %28\n %29 = OpIAdd %3 %28 %27\n OpBranch %30\n"
    /* A loop around a switch without fall-through. */
    "%30 = OpLabel\n %31 = OpPhi %3 %4 %25 %56 %55\n %32 = OpPhi %3 %29 %25 %51 %55\n"
    "%33 = OpULessThan %bool %31 %11\n OpLoopMerge %60 %55 None\n OpBranchConditional %33 %40 %60\n"
    "%40 = OpLabel\n OpSelectionMerge %50 None\n OpSwitch %31 %45 1 %41 2 %43 4 %41 5 %50\n"
    "%41 = OpLabel\n %42 = OpIMul %3 %32 %6\n OpBranch %50\n"
    "%43 = OpLabel\n %44 = OpPhi %3 %7 %40\n OpBranch %50\n"
    "%45 = OpLabel\n %46 = OpIAdd %3 %32 %7\n OpBranch %50\n"
    "%50 = OpLabel\n %51 = OpPhi %3 %42 %41 %44 %43 %46 %45 %31 %40\n OpBranch %55\n"
    "%55 = OpLabel\n %56 = OpIAdd %3 %31 %5\n OpBranch %30\n"
    "%60 = OpLabel\n %61 = OpPhi %3 %32 %30\n %62 = OpFunctionCall %3 %70 %61\n"
    "%63 = OpAccessChain %word %out %4 %11\n OpStore %63 %62\n OpReturn\n OpFunctionEnd\n"
    /* Block 74 never runs. */
    "%70 = OpFunction %3 None %giver\n %71 = OpFunctionParameter %3\n"
    "%72 = OpLabel\n %73 = OpULessThan %bool %71 %4\n"
    "OpSelectionMerge %77 None\n OpBranchConditional %73 %74 %77\n"
    "%74 = OpLabel\n %75 = OpNot %3 %71\n OpBranch %77\n"
    "%77 = OpLabel\n %78 = OpPhi %3 %71 %72 %75 %74\n OpReturnValue %78\n OpFunctionEnd\n";

/* `preamble` declares more capabilities or extensions. The default target is SPIR-V 1.5. */
static inline Fixture *start_flow(const char *preamble, Setup setup) {
  Text assembly = {0};
  text_format(&assembly, "OpCapability Shader\n%s\n%s", preamble, flow_seed);
  setup.assembly = assembly.items;
  if (!setup.target_env) setup.target_env = "vulkan1.2";
  Fixture *fixture = fixture_start(setup);
  ARRAY_FREE(assembly);
  return fixture;
}

static inline Id block_with(const Fixture *fixture, Id id) {
  return instruction_at(fixture->module, definition_of(fixture->module, id))->block;
}

/* Of a seed block's merge instruction, or else its terminator. */
static inline uint32_t ordinal_of_end(const Fixture *fixture, Id label) {
  return end_of(block_of(fixture->module, label)) - 1;
}

#endif
