/* A compute shader that adds 5 to a word of a buffer: %30 = %20 + %15, of type %1. */
#ifndef SPVMORPH_TESTS_SUPPORT_WORD_SEED_H
#define SPVMORPH_TESTS_SUPPORT_WORD_SEED_H

#include "tests/support/fixture.h"

/* Each is assembly for its place in the module. %21 is undefined. `code` comes after %20. */
#define WORD_SEED(capabilities, annotations, globals, code, functions)                     \
  "; Version: 1.3\n OpCapability Shader " capabilities                                     \
  " OpMemoryModel Logical GLSL450\n"                                                       \
  "OpEntryPoint GLCompute %2 \"main\" OpExecutionMode %2 LocalSize 1 1 1\n" annotations    \
  " OpDecorate %Data Block OpMemberDecorate %Data 0 Offset 0\n"                            \
  "OpDecorate %data DescriptorSet 0 OpDecorate %data Binding 0\n"                          \
  "%void = OpTypeVoid %fn = OpTypeFunction %void %1 = OpTypeInt 32 0 %bool = OpTypeBool\n" \
  "%Data = OpTypeStruct %1 %to_data = OpTypePointer StorageBuffer %Data\n"                 \
  "%to_word = OpTypePointer StorageBuffer %1 %data = OpVariable %to_data StorageBuffer\n"  \
  "%10 = OpConstant %1 0 %15 = OpConstant %1 5 %undef = OpUndef %1\n" globals              \
  " %2 = OpFunction %void None %fn %3 = OpLabel %19 = OpAccessChain %to_word %data %10\n"  \
  "%20 = OpLoad %1 %19 %21 = OpNot %1 %undef %22 = OpNot %1 %21\n" code                    \
  " %30 = OpIAdd %1 %20 %15 OpStore %19 %30 OpReturn OpFunctionEnd\n" functions

#define PLAIN_WORD_SEED(capabilities) WORD_SEED(capabilities, "", "", "", "")

/* A step of that kind at an operand of %30. The other fields follow as a string. */
#define AT_SUM(kind, operand) \
  "{'" kind "': {'use': {'instruction': {'id': 30}, 'operand': " #operand "}, %s}}"

#endif
