#include "tests/support/stage_seed.h"

static const char *or_nothing(const char *text) { return text ? text : ""; }

static bool has_workgroups(StageSeed seed) { return seed.stage == COMPUTE || seed.stage == MESH; }

static void append_header(Text *text, StageSeed seed) {
  static const char *const models[] = {"GLCompute", "Vertex", "Fragment", "MeshEXT"};
  static const char mesh_modes[] =
      "OpExecutionMode %main LocalSize 2 3 1\n OpExecutionMode %main OutputVertices 3\n"
      "OpExecutionMode %main OutputPrimitivesEXT 1\n OpExecutionMode %main OutputTrianglesEXT\n";
  static const char *const modes[] = {"OpExecutionMode %main LocalSize 4 1 1\n", "",
                                      "OpExecutionMode %main OriginUpperLeft\n", mesh_modes};
  const bool mesh = seed.stage == MESH;
  text_format(text, "; Version: 1.4\n OpCapability %s\n %s\n %s\n %s\n",
              mesh ? "MeshShadingEXT" : "Shader", seed.wide ? "OpCapability Int64" : "",
              or_nothing(seed.capabilities), mesh ? "OpExtension \"SPV_EXT_mesh_shader\"" : "");
  text_format(text,
              "OpMemoryModel Logical GLSL450\n OpEntryPoint %s %%main \"main\" %%10 %%13 %%14 %s\n"
              "%s %s\n %s\n",
              models[seed.stage], has_workgroups(seed) ? "%11 %17" : "", modes[seed.stage],
              has_workgroups(seed) ? "OpDecorate %17 BuiltIn LocalInvocationIndex" : "",
              or_nothing(seed.annotations));
  static const uint32_t resources[] = {BUFFER, IMAGE, READ_ONLY_IMAGE, UNUSED_IMAGE};
  static const uint32_t offsets[] = {0, 4, 24, 32};
  for (size_t i = 0; i < LENGTH(resources); i++) {
    text_format(text, "OpDecorate %%%u DescriptorSet 0\n OpDecorate %%%u Binding %zu\n",
                resources[i], resources[i], i);
    text_format(text, "OpMemberDecorate %%block %zu Offset %u\n", i, offsets[i]);
  }
  text_format(text, "%s",
              "OpDecorate %block Block\n OpDecorate %array ArrayStride 4\n"
              "OpDecorate %14 NonWritable\n");
}

static void append_globals(Text *text, StageSeed seed) {
  text_format(text, "%s",
              "%void = OpTypeVoid\n %type = OpTypeFunction %void\n %bool = OpTypeBool\n"
              "%true = OpConstantTrue %bool\n %u = OpTypeInt 32 0\n %f = OpTypeFloat 32\n"
              "%zero = OpConstant %u 0\n %one = OpConstant %u 1\n %two = OpConstant %u 2\n"
              "%three = OpConstant %u 3\n %four = OpConstant %u 4\n"
              "%half = OpConstant %f 0.5\n %array = OpTypeArray %u %four\n");
  text_format(text, "%s",
              seed.wide ? "%long = OpTypeInt 64 0\n %block = OpTypeStruct %u %array %long %f\n"
                          "%buffer_long = OpTypePointer StorageBuffer %long\n"
                        : "%block = OpTypeStruct %u %array %u %f\n");
  text_format(
      text, "%s",
      "%buffer = OpTypePointer StorageBuffer %block\n"
      "%buffer_u = OpTypePointer StorageBuffer %u\n"
      "%buffer_f = OpTypePointer StorageBuffer %f\n %local = OpTypePointer Function %u\n"
      "%10 = OpVariable %buffer StorageBuffer\n"
      "%image = OpTypeImage %u 2D 0 0 0 2 R32ui\n"
      "%handle = OpTypePointer UniformConstant %image\n"
      "%13 = OpVariable %handle UniformConstant\n %14 = OpVariable %handle UniformConstant\n"
      "%15 = OpVariable %handle UniformConstant\n");
  if (!has_workgroups(seed)) return;
  text_format(text, "%s",
              "%pair = OpTypeStruct %u %u\n %shared = OpTypePointer Workgroup %pair\n"
              "%shared_u = OpTypePointer Workgroup %u\n %11 = OpVariable %shared Workgroup\n"
              "%input = OpTypePointer Input %u\n %17 = OpVariable %input Input\n");
}

Fixture *start_stage(StageSeed seed) {
  Text text = {0};
  append_header(&text, seed);
  append_globals(&text, seed);
  text_format(&text, "%s",
              "%main = OpFunction %void None %type\n %entry = OpLabel\n"
              "%12 = OpVariable %local Function\n %20 = OpAccessChain %buffer_u %10 %zero\n"
              "%30 = OpLoad %u %20\n %16 = OpBitwiseAnd %u %30 %three\n"
              "%21 = OpAccessChain %buffer_u %10 %one %16\n"
              "%31 = OpAtomicIAdd %u %21 %one %zero %30\n OpStore %20 %16\n OpStore %12 %16\n"
              "%32 = OpLoad %u %12\n %34 = OpLoad %u %20 Volatile\n");
  if (has_workgroups(seed)) {
    text_format(&text, "%s",
                "%22 = OpAccessChain %shared_u %11 %one\n OpStore %22 %16\n"
                "%33 = OpLoad %pair %11\n");
  }
  text_format(&text,
              "OpSelectionMerge %%6 None\n OpBranchConditional %%true %%6 %%5\n %%5 = OpLabel\n"
              "%%40 = OpNot %%u %%zero\n %%41 = OpLoad %%u %%20\n OpBranch %%6\n %%6 = OpLabel\n"
              "%s\n %%42 = OpNot %%u %%zero\n OpReturn\n OpFunctionEnd\n",
              or_nothing(seed.code));
  Text facts = {0};
  text_format(&facts, "{'blockIsDeadFact': {'blockId': 5}}%s", or_nothing(seed.facts));
  Fixture *fixture =
      fixture_start((Setup){text.items, seed.target_env ? seed.target_env : "vulkan1.2",
                            facts.items, .allowed = {seed.allowed}});
  ARRAY_FREE(text);
  ARRAY_FREE(facts);
  return fixture;
}

uint32_t store_to(const Fixture *fixture, Id pointer) {
  for (Handle handle = 1; handle <= fixture->module->seed_count; handle++) {
    if (opcode_at(fixture->module, handle) == SpvOpStore &&
        operand_at(fixture->module, handle, 0) == pointer) {
      return handle - 1;
    }
  }
  fail_msg("no store to %%%u", pointer);
  return 0;
}
