#include "tests/support/bench.h"

static const char *or_empty(const char *text) { return text ? text : ""; }

Fixture *start_bench(Bench bench) {
  Text text = {0};
  text_format(
      &text,
      "; Version: %s\n OpCapability Shader %s %%glsl = OpExtInstImport \"GLSL.std.450\"\n"
      "OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %%main \"main\" %%7 %%8 %%9 %s\n"
      "OpExecutionMode %%main OriginUpperLeft OpDecorate %%7 Location 0\n"
      "OpDecorate %%8 Location 1 OpDecorate %%9 Location 0 %s\n%s%s\n%s%s\n"
      "OpStore %%9 %%99 OpReturn OpFunctionEnd",
      bench.version ? bench.version : "1.3", or_empty(bench.capabilities),
      or_empty(bench.interface), or_empty(bench.decorations),
      "%void = OpTypeVoid %type = OpTypeFunction %void %bool = OpTypeBool\n"
      "%b4 = OpTypeVector %bool 4 %u = OpTypeInt 32 0 %i = OpTypeInt 32 1 %f = OpTypeFloat 32\n"
      "%v2 = OpTypeVector %f 2 %v3 = OpTypeVector %f 3 %v4 = OpTypeVector %f 4\n"
      "%m2 = OpTypeMatrix %v4 2 %m4 = OpTypeMatrix %v4 4\n"
      "%zero = OpConstant %u 0 %one = OpConstant %u 1 %two = OpConstant %u 2\n"
      "%array = OpTypeArray %v4 %two %pair = OpTypeStruct %u %array\n"
      "%in = OpTypePointer Input %v4 %7 = OpVariable %in Input %8 = OpVariable %in Input\n"
      "%out = OpTypePointer Output %v4 %9 = OpVariable %out Output\n"
      "%to_v4 = OpTypePointer Function %v4 %to_pair = OpTypePointer Function %pair\n"
      "%to_array = OpTypePointer Function %array %to_u = OpTypePointer Function %u\n",
      or_empty(bench.globals),
      "%main = OpFunction %void None %type %4 = OpLabel %15 = OpVariable %to_v4 Function\n"
      "%16 = OpVariable %to_pair Function %17 = OpVariable %to_u Function\n"
      "%10 = OpLoad %v4 %7 %11 = OpLoad %v4 %8 %12 = OpCompositeExtract %f %10 0\n"
      "%13 = OpCompositeExtract %f %10 1 %14 = OpBitcast %u %12\n",
      bench.body);
  Fixture *fixture =
      fixture_start((Setup){text.items, .facts = bench.facts, .inexact = bench.inexact});
  ARRAY_FREE(text);
  return fixture;
}
