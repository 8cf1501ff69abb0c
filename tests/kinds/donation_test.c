/* Donated code: what is kept of it, that it is safe where it runs, and what is refused. */
#include <string.h>

#include "base/base64.h"
#include "fuzz/engine/donors.h"
#include "fuzz/oracle/expectation.h"
#include "ir/calls.h"
#include "ir/declarations.h"
#include "ir/encoding.h"
#include "tests/support/fixture.h"

/* Recipients. Each has a run-time value %19 and a place at %20; the fragment shader has an output
 * %12. */

#define TYPES                                                                                 \
  "%void = OpTypeVoid %fn = OpTypeFunction %void %u = OpTypeInt 32 0 %0u = OpConstant %u 0\n" \
  "%in = OpTypePointer Input %u %11 = OpVariable %in Input\n"
#define MAIN(control) "%main = OpFunction %void " control " %fn %1 = OpLabel %19 = OpLoad %u %11\n"
#define COMPUTE(version, capabilities, control)                                                \
  "; Version: " version "\nOpCapability Shader " capabilities                                  \
  " OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" %11\n"                 \
  "OpExecutionMode %main LocalSize 32 1 1 OpDecorate %11 BuiltIn LocalInvocationIndex\n" TYPES \
  MAIN(control) "%20 = OpCopyObject %u %19 OpReturn OpFunctionEnd\n"

static const char compute[] = COMPUTE("1.3", "", "None");
static const char fragment[] =
    "; Version: 1.4\nOpCapability Shader OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint Fragment %main \"main\" %11 %12 OpExecutionMode %main OriginUpperLeft\n"
    "OpDecorate %11 Flat OpDecorate %11 Location 0 OpDecorate %12 Location 0\n" TYPES
    "%out = OpTypePointer Output %u %12 = OpVariable %out Output\n" MAIN(
        "None") "%20 = OpCopyObject %u %19 OpStore %12 %20 OpReturn OpFunctionEnd\n";

/* The donor, around the body of function %50. */
static const char donor_head[] =
    "; Version: 1.5\nOpCapability Shader OpCapability Linkage OpCapability Int64\n"
    "OpCapability Float64 OpCapability Int16 %glsl = OpExtInstImport \"GLSL.std.450\"\n"
    "OpMemoryModel Logical GLSL450\n";
static const char donor_globals[] =
    "%void = OpTypeVoid %b = OpTypeBool %u = OpTypeInt 32 0 %i = OpTypeInt 32 1\n"
    "%f = OpTypeFloat 32 %long = OpTypeInt 64 1 %d = OpTypeFloat 64 %short = OpTypeInt 16 1\n"
    "%f2 = OpTypeVector %f 2 %f3 = OpTypeVector %f 3 %f4 = OpTypeVector %f 4 %i2 = OpTypeVector %i "
    "2\n"
    "%m = OpTypeMatrix %f2 2 %pair = OpTypeStruct %long %i %image = OpTypeImage %f 2D 0 0 0 1 "
    "Unknown\n"
    "%0u = OpConstant %u 0 %1u = OpConstant %u 1 %99u = OpConstant %u 99 %5u = OpConstant %u 5\n"
    "%min = OpConstant %i -2147483648 %minus = OpConstant %i -1 %7l = OpConstant %long 7\n"
    "%0f = OpConstant %f 0 %big = OpConstant %f 3e38 %low = OpConstant %f -3e38\n"
    "%nan = OpConstant %f 0x1.8p+128 %true = OpConstantTrue %b %spec = OpSpecConstant %u 77\n"
    "%0f3 = OpConstantNull %f3 %bigs = OpConstantComposite %f2 %big %big\n"
    "%matrix = OpConstantComposite %m %bigs %bigs %undefined = OpUndef %i\n"
    "%many = OpTypeArray %i %99u %few = OpTypeArray %i %5u %open = OpTypeRuntimeArray %i\n"
    "%block = OpTypeStruct %u %open %to_block = OpTypePointer StorageBuffer %block\n"
    "%to_element = OpTypePointer StorageBuffer %i %buffer = OpVariable %to_block StorageBuffer\n"
    "%to_image = OpTypePointer UniformConstant %image %texture = OpVariable %to_image "
    "UniformConstant\n"
    "%to_i = OpTypePointer Function %i %to_few = OpTypePointer Function %few\n"
    "%to_many = OpTypePointer Function %many %setter = OpTypeFunction %void %to_i %to_i\n"
    "%type = OpTypeFunction %i %i %f\n"
    "%set = OpFunction %void None %setter %p = OpFunctionParameter %to_i\n"
    "%q = OpFunctionParameter %to_i %3 = OpLabel OpStore %p %minus OpReturn OpFunctionEnd\n";

static const char *donor_of(Fixture *fixture, const char *assembly) {
  Words words = {0};
  Text bytes = {0};
  Text text = {0};
  Error error;
  if (!decode_module(assembly, strlen(assembly), &(Environment){0}, &words, &error)) {
    fail_msg("%s", error.message);
  }
  encode_binary(&words, &bytes);
  base64_encode(bytes.items, bytes.count, &text);
  const char *donor = arena_string(&fixture->sequence.arena, text.items);
  ARRAY_FREE(words);
  ARRAY_FREE(bytes);
  ARRAY_FREE(text);
  return donor;
}

/* The body may use the integer %x and the float %y, and ends in an open block. */
static const char *donor_with(Fixture *fixture, const char *body) {
  Text text = {0};
  const char *decorations = "OpDecorate %70 NoContraction OpDecorate %70 RelaxedPrecision";
  text_format(&text, "%s %s %s", donor_head, strstr(body, "%70 =") ? decorations : "",
              donor_globals);
  text_format(&text, "%s %s %s",
              "%50 = OpFunction %i None %type %x = OpFunctionParameter %i\n"
              "%y = OpFunctionParameter %f %51 = OpLabel",
              body, "OpReturnValue %x OpFunctionEnd");
  const char *donor = donor_of(fixture, text.items);
  ARRAY_FREE(text);
  return donor;
}

#define GUARD "{'predicate': 'square_mod_4', 'x': {'id': 19}}"
#define DONATE                                                                          \
  "{'donateFunction': {'tag': 1, 'before': {'id': 20}, 'liveSafe': %s, 'guard': " GUARD \
  ", 'call': {'sink': {'from': {'id': 12}}, 'guard': " GUARD "}, 'function': %u, 'donor': '%s'}}"

typedef enum { DEAD, LIVE } Mode;

/* Runs the variant too. */
static Fixture *donate(const char *recipient, Mode mode, const char *body) {
  Fixture *fixture = fixture_start((Setup){recipient});
  Variant seed = {0};
  variant_copy(&seed, &fixture->variant);
  assert_applies(fixture, DONATE, mode == LIVE ? "true" : "false", 50, donor_with(fixture, body));
  Expectation expectation;
  Text explanation = {0};
  expectation_init(&expectation, &seed);
  assert_int_equal(expectation.status, SEED_DEFINED);
  if (check_variant(&expectation, &fixture->variant, &explanation) != AGREES) {
    fail_msg("%s\n%s", body, text_string(&explanation));
  }
  expectation_free(&expectation);
  variant_free(&seed);
  return fixture;
}

static uint32_t count_of(const Fixture *fixture, SpvOp opcode) {
  uint32_t count = 0;
  FOR_EACH_IN_MODULE (handle, fixture->module)
    count += opcode_at(fixture->module, handle) == opcode;
  return count;
}

static uint32_t count_after(const char *recipient, Mode mode, const char *body, SpvOp opcode) {
  Fixture *fixture = donate(recipient, mode, body);
  const uint32_t count = count_of(fixture, opcode);
  fixture_free(fixture);
  return count;
}

static void assert_gives(const char *recipient, Mode mode, const char *body, const char *lines) {
  Fixture *fixture = donate(recipient, mode, body);
  assert_contains(fixture, lines);
  fixture_free(fixture);
}

/* The copy of the donor's instruction with this id, or 0. */
static Handle copy_of(const Fixture *fixture, Id id, SpvOp opcode) {
  const uint32_t part = ((uint32_t)mix_bits(id) | 1 << 15) << 16;
  return map_get(&fixture->variant.made, pair_key(1, part + opcode));
}

static void dead_code_is_called_in_a_dead_block_and_reaches_an_output(void **state) {
  (void)state;
  Fixture *fixture = donate(fragment, DEAD, "%70 = OpFDiv %f %y %y");
  const Module *module = fixture->module;
  const Handle call = made_by(fixture, 1, SpvOpFunctionCall);
  const Handle division = copy_of(fixture, 70, SpvOpFDiv);
  assert_true(facts_say(fixture->facts, instruction_at(module, call)->block, FACT_DEAD));
  assert_true(facts_say(fixture->facts, instruction_at(module, division)->block, FACT_DEAD));
  assert_false(facts_say(fixture->facts, operand_at(module, call, 0), FACT_LIVE_SAFE));
  assert_int_equal(operand_at(module, division, 0), operand_at(module, division, 1));
  assert_true(has_decoration(module, result_at(module, division), SpvDecorationNoContraction));
  assert_true(has_decoration(module, result_at(module, division), SpvDecorationRelaxedPrecision));
  assert_contains(fixture, "OpFunctionCall %* %* %19\nOpStore %12 %*");
  fixture_free(fixture);
}

static void nothing_in_live_safe_code_is_irrelevant(void **state) {
  (void)state;
  Fixture *fixture = donate(fragment, LIVE, "%70 = OpFDiv %f %y %y");
  const Module *module = fixture->module;
  const Handle call = made_by(fixture, 1, SpvOpFunctionCall);
  const Id division = result_at(module, copy_of(fixture, 70, SpvOpFDiv));
  assert_false(facts_say(fixture->facts, instruction_at(module, call)->block, FACT_DEAD));
  assert_true(facts_say(fixture->facts, operand_at(module, call, 0), FACT_LIVE_SAFE));
  assert_true(has_decoration(module, division, SpvDecorationNoContraction));
  assert_false(has_decoration(module, division, SpvDecorationRelaxedPrecision));
  assert_false(fixture->facts->irrelevant_pointees.count);
  FOR_EACH_IN_MODULE (handle, module) {
    assert_int_equal(facts_say(fixture->facts, result_at(module, handle), FACT_IRRELEVANT),
                     handle == call);
  }
  fixture_free(fixture);
}

/* Operations. The interpreter objects to a branch on an undefined value, and to a conversion of a
 * float that is large or no number. */

#define BRANCH_ON(id) "OpSelectionMerge %end None OpSwitch " id " %end %end = OpLabel "
#define INTEGER(text) "%70 = " text " " BRANCH_ON("%70")
#define SCALAR(id) " %n = OpConvertFToS %i " id " " BRANCH_ON("%n")
#define FLOAT(text) "%70 = " text " " SCALAR("%70")
#define LANE(text) "%70 = " text " %lane = OpCompositeExtract %f %70 0 " SCALAR("%lane")
#define GLSL(name) "OpExtInst %f %glsl " name

/* Each is as dangerous as its operands can make it. */
static const struct {
  const char *body;
  SpvOp opcode;
  bool is_made_up; /* In live code. */
} operations[] = {
    {FLOAT("OpVectorExtractDynamic %f %0f3 %minus"), SpvOpVectorExtractDynamic},
    {LANE("OpVectorInsertDynamic %f3 %0f3 %y %x"), SpvOpVectorInsertDynamic},
    {LANE("OpVectorShuffle %f2 %bigs %bigs 0xFFFFFFFF 1"), SpvOpVectorShuffle},
    {"%70 = OpTranspose %m %matrix", SpvOpTranspose},
    {INTEGER("OpConvertFToU %u %low"), SpvOpConvertFToU},
    {INTEGER("OpConvertFToS %i %nan"), SpvOpConvertFToS},
    {"%70 = OpConvertSToF %f %min %a = OpFNegate %f %70" SCALAR("%a"), SpvOpConvertSToF},
    {FLOAT("OpQuantizeToF16 %f %big"), SpvOpQuantizeToF16},
    {INTEGER("OpBitcast %u %y"), SpvOpBitcast},
    {FLOAT("OpBitcast %f %minus"), SpvOpBitcast, true},
    {INTEGER("OpSNegate %i %undefined"), SpvOpSNegate},
    {INTEGER("OpSRem %i %min %minus"), SpvOpSRem},
    {INTEGER("OpSMod %i %minus %x"), SpvOpSMod},
    {INTEGER("OpSDiv %i %min %minus"), SpvOpSDiv},
    {INTEGER("OpSDiv %i %x %min"), SpvOpSDiv},
    {INTEGER("OpUMod %u %1u %0u"), SpvOpUMod},
    {FLOAT("OpFMod %f %y %0f"), SpvOpFMod},
    {"%70 = OpFDiv %f %big %0f %a = OpFMul %f %70 %70" SCALAR("%a"), SpvOpFDiv},
    {"%a = OpFMul %f %big %big %70 = OpFMul %f %a %a" SCALAR("%70"), SpvOpFMul},
    {LANE("OpMatrixTimesVector %f2 %matrix %bigs"), SpvOpMatrixTimesVector},
    {"%70 = OpMatrixTimesMatrix %m %matrix %matrix", SpvOpMatrixTimesMatrix, true},
    {"%70 = OpIsNan %b %nan", SpvOpIsNan},
    {INTEGER("OpSelect %i %true %x %min"), SpvOpSelect},
    {INTEGER("OpShiftLeftLogical %i %min %x"), SpvOpShiftLeftLogical},
    {INTEGER("OpNot %i %x"), SpvOpNot},
    {INTEGER("OpBitFieldInsert %i %x %x %99u %x"), SpvOpBitFieldInsert},
    {INTEGER("OpBitFieldSExtract %i %x %x %minus"), SpvOpBitFieldSExtract},
    {INTEGER("OpExtInst %i %glsl SAbs %min"), SpvOpExtInst},
    {FLOAT(GLSL("Fract %low")), SpvOpExtInst},
    {FLOAT(GLSL("Degrees %big")), SpvOpExtInst},
    {FLOAT(GLSL("Acosh %0f")), SpvOpExtInst, true},
    {FLOAT(GLSL("Atan2 %0f %0f")), SpvOpExtInst},
    {FLOAT(GLSL("Pow %low %big")), SpvOpExtInst},
    {FLOAT(GLSL("Atanh %big")), SpvOpExtInst},
    {FLOAT(GLSL("Exp2 %big")), SpvOpExtInst},
    {FLOAT(GLSL("Log %low")), SpvOpExtInst},
    {FLOAT(GLSL("InverseSqrt %0f")), SpvOpExtInst},
    {FLOAT(GLSL("Determinant %matrix")), SpvOpExtInst},
    {FLOAT(GLSL("FMax %nan %y")), SpvOpExtInst},
    {FLOAT(GLSL("FClamp %y %big %low")), SpvOpExtInst},
    {INTEGER("OpExtInst %i %glsl SClamp %x %x %min"), SpvOpExtInst},
    {INTEGER("OpExtInst %u %glsl UClamp %1u %5u %0u"), SpvOpExtInst},
    {FLOAT(GLSL("SmoothStep %big %0f %y")), SpvOpExtInst},
    {"%70 = " GLSL("FMix %big %low %big %a = OpFMul %f %70 %70") SCALAR("%a"), SpvOpExtInst},
    {INTEGER("OpExtInst %u %glsl PackHalf2x16 %bigs"), SpvOpExtInst},
    {LANE("OpExtInst %f2 %glsl UnpackSnorm2x16 %minus"), SpvOpExtInst},
    {LANE("OpExtInst %f4 %glsl UnpackUnorm4x8 %minus"), SpvOpExtInst},
    {LANE("OpExtInst %f2 %glsl UnpackHalf2x16 %minus"), SpvOpExtInst, true},
    {LANE("OpExtInst %f3 %glsl Normalize %0f3"), SpvOpExtInst},
    {LANE("OpExtInst %f2 %glsl Reflect %bigs %bigs"), SpvOpExtInst},
    {INTEGER("OpExtInst %i %glsl FindSMsb %minus"), SpvOpExtInst},
    {FLOAT(GLSL("Ldexp %y %99u")), SpvOpExtInst, true},
};

static void operations_are_kept_and_safe(void **state) {
  (void)state;
  for (size_t i = 0; i < LENGTH(operations); i++) {
    for (Mode mode = DEAD; mode <= LIVE; mode++) {
      Fixture *fixture = donate(compute, mode, operations[i].body);
      if (!copy_of(fixture, 70, operations[i].opcode) !=
          (mode == LIVE && operations[i].is_made_up)) {
        fail_msg("in mode %d: %s", mode, operations[i].body);
      }
      fixture_free(fixture);
    }
  }
}

/* Memory. */

static void variables_are_initialized_and_indices_clamped(void **state) {
  (void)state;
  static const char body[] =
      "%v = OpVariable %to_few Function %w = OpVariable %to_many Function\n"
      "%e = OpAccessChain %to_i %v %x %a = OpLoad %i %e %g = OpAccessChain %to_i %w %a\n"
      "OpStore %g %x %all = OpLoad %many %w %c = OpCompositeExtract %i %all 98\n"
      "%h = OpAccessChain %to_element %buffer %1u %x OpStore %h %c %k = OpLoad %i %h " BRANCH_ON(
          "%k");
  Fixture *fixture = donate(compute, LIVE, body);
  assert_contains(fixture, "OpCompositeExtract %* %* 2");
  FOR_EACH_IN_SECTION (handle, fixture->module, SECTION_GLOBALS) {
    if (is_from_seed(fixture->module, handle) ||
        opcode_at(fixture->module, handle) != SpvOpVariable) {
      continue;
    }
    assert_int_equal(operand_at(fixture->module, handle, 0), SpvStorageClassPrivate);
  }
  fixture_free(fixture);
}

static void atomics_go_to_workgroup_memory_where_there_is_any(void **state) {
  (void)state;
  static const char body[] =
      "%e = OpAccessChain %to_element %buffer %1u %x OpStore %e %x\n"
      "%70 = OpAtomicSMax %i %e %1u %0u %x " BRANCH_ON("%70");
  for (Mode mode = DEAD; mode <= LIVE; mode++) {
    Fixture *fixture = donate(compute, mode, body);
    const Id pointer = operand_at(fixture->module, copy_of(fixture, 70, SpvOpAtomicSMax), 0);
    assert_int_equal(storage_of(fixture->module, pointer), SpvStorageClassWorkgroup);
    assert_int_equal(is_variable(fixture->module, pointer), mode == LIVE);
    fixture_free(fixture);
    assert_int_equal(count_after(fragment, mode, body, SpvOpAtomicSMax), 0);
  }
}

static void a_call_is_left_out_if_its_arguments_alias(void **state) {
  (void)state;
#define CALL(arguments)                                                                      \
  "%v = OpVariable %to_i Function %w = OpVariable %to_i Function %c = OpFunctionCall %void " \
  "%set " arguments
  assert_int_equal(count_after(compute, LIVE, CALL("%v %w"), SpvOpFunction), 4);
  assert_int_equal(count_after(compute, LIVE, CALL("%v %v"), SpvOpFunction), 3);
}

/* The callee is imported with no result, so its call is no pointer. */
static void a_returned_pointer_is_left_out_with_its_accesses(void **state) {
  (void)state;
  static const char donor[] =
      "; Version: 1.3\nOpCapability Shader OpCapability Linkage OpCapability VariablePointers\n"
      "OpMemoryModel Logical GLSL450 %u = OpTypeInt 32 0 %2u = OpConstant %u 2\n"
      "%0u = OpConstant %u 0 %to_u = OpTypePointer Workgroup %u %own = OpTypePointer Function %u\n"
      "%shared = OpVariable %to_u Workgroup %finds = OpTypeFunction %to_u\n"
      "%type = OpTypeFunction %u %find = OpFunction %to_u None %finds %1 = OpLabel\n"
      "OpReturnValue %shared OpFunctionEnd %50 = OpFunction %u None %type %51 = OpLabel\n"
      "%v = OpVariable %own Function %p = OpFunctionCall %to_u %find %70 = OpLoad %u %p\n"
      "OpStore %p %70 OpCopyMemory %p %v OpCopyMemory %v %p %c = OpAccessChain %to_u %p\n"
      "%a = OpAtomicIAdd %u %p %2u %0u %70 OpReturnValue %a OpFunctionEnd\n";
  for (unsigned i = 0; i < 4; i++) {
    Fixture *fixture = fixture_start((Setup){i / 2 ? fragment : compute});
    assert_applies(fixture, DONATE, i % 2 ? "true" : "false", 50, donor_of(fixture, donor));
    assert_int_equal(count_of(fixture, SpvOpCopyMemory), 0);
    fixture_free(fixture);
  }
}

/* Donates function %50 with `keepsTypes`. */
static Fixture *donate_with_types(const char *recipient, Mode mode, const char *donor) {
  Fixture *fixture = fixture_start((Setup){recipient});
  assert_applies(
      fixture,
      "{'donateFunction': {'tag': 1, 'before': {'id': 20}, 'liveSafe': %s, 'guard': " GUARD
      ", 'keepsTypes': true, 'function': 50, 'donor': '%s'}}",
      mode == LIVE ? "true" : "false", donor_of(fixture, donor));
  return fixture;
}

static void variable_pointers_are_kept_in_dead_code(void **state) {
  (void)state;
  static const char donor[] =
      "; Version: 1.4\nOpCapability Shader OpCapability Linkage OpCapability VariablePointers\n"
      "OpMemoryModel Logical GLSL450 OpDecorate %to_u ArrayStride 4 %u = OpTypeInt 32 0\n"
      "%b = OpTypeBool %1u = OpConstant %u 1 %words = OpTypeRuntimeArray %u\n"
      "%B = OpTypeStruct %u %words %to_B = OpTypePointer StorageBuffer %B\n"
      "%to_u = OpTypePointer StorageBuffer %u %holds = OpTypePointer Function %to_u\n"
      "%null = OpConstantNull %to_u %buffer = OpVariable %to_B StorageBuffer\n"
      "%type = OpTypeFunction %to_u %to_u %50 = OpFunction %to_u None %type\n"
      "%p = OpFunctionParameter %to_u %51 = OpLabel %v = OpVariable %holds Function\n"
      "%q = OpAccessChain %to_u %buffer %1u %1u %r = OpPtrAccessChain %to_u %q %1u\n"
      "%c = OpPtrEqual %b %p %null %s = OpSelect %to_u %c %r %p OpStore %v %s\n"
      "%t = OpLoad %to_u %v OpStore %t %1u OpReturnValue %t OpFunctionEnd\n";
  static const char capable[] = COMPUTE("1.3", "OpCapability VariablePointers", "None");
  for (unsigned i = 0; i < 3; i++) {
    Fixture *fixture = donate_with_types(i == 1 ? compute : capable, i == 2 ? LIVE : DEAD, donor);
    assert_int_equal(count_of(fixture, SpvOpPtrAccessChain), i == 0);
    assert_int_equal(count_of(fixture, SpvOpPtrEqual), 0);
    fixture_free(fixture);
  }
}

static void physical_pointers_are_kept_in_dead_code(void **state) {
  (void)state;
  static const char donor[] =
      "; Version: 1.5\nOpCapability Shader OpCapability Linkage OpCapability Int64\n"
      "OpCapability PhysicalStorageBufferAddresses OpMemoryModel PhysicalStorageBuffer64 GLSL450\n"
      "OpDecorate %link ArrayStride 64 OpDecorate %p Aliased OpDecorate %v AliasedPointer\n"
      "%u = OpTypeInt 32 0 %long = OpTypeInt 64 0 %0u = OpConstant %u 0 %1u = OpConstant %u 1\n"
      "%f = OpTypeFloat 32 %f3 = OpTypeVector %f 3 %m = OpTypeMatrix %f3 2\n"
      "OpTypeForwardPointer %link PhysicalStorageBuffer %Node = OpTypeStruct %u %link %m\n"
      "%link = OpTypePointer PhysicalStorageBuffer %Node %holds = OpTypePointer Function %link\n"
      "%to_u = OpTypePointer PhysicalStorageBuffer %u %type = OpTypeFunction %link %link\n"
      "%50 = OpFunction %link None %type %p = OpFunctionParameter %link %51 = OpLabel\n"
      "%v = OpVariable %holds Function %node = OpLoad %Node %p Aligned 16\n"
      "%next = OpCompositeExtract %link %node 1 OpStore %v %next %a = OpConvertPtrToU %long %next\n"
      "%q = OpConvertUToPtr %link %a %r = OpPtrAccessChain %to_u %q %1u %0u\n"
      "%old = OpAtomicIAdd %u %r %1u %0u %1u OpStore %q %node Aligned 16 OpReturnValue %q\n"
      "OpFunctionEnd\n";
#define ADDRESSES "OpCapability PhysicalStorageBufferAddresses "
  static const char narrow[] =
      COMPUTE("1.3", ADDRESSES "OpExtension \"SPV_KHR_physical_storage_buffer\"", "None");
  static const char wide[] =
      "; Version: 1.5\nOpCapability Shader OpCapability Int64 " ADDRESSES
      "OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" %11\n"
      "OpExecutionMode %main LocalSize 1 1 1 OpDecorate %11 BuiltIn LocalInvocationIndex\n" TYPES
          MAIN("None") "%20 = OpCopyObject %u %19 OpReturn OpFunctionEnd\n";
  const char *const recipients[] = {wide, narrow, compute, wide};
  for (unsigned i = 0; i < LENGTH(recipients); i++) {
    Fixture *fixture = donate_with_types(recipients[i], i == 3 ? LIVE : DEAD, donor);
    assert_int_equal(count_of(fixture, SpvOpTypeForwardPointer), i < 2);
    assert_int_equal(count_of(fixture, SpvOpPtrAccessChain), i < 2);
    assert_int_equal(count_of(fixture, SpvOpConvertPtrToU), i == 0);
    assert_int_equal(count_of(fixture, SpvOpCopyLogical), i ? 0 : 2);
    fixture_free(fixture);
  }
}

static void specialization_empty_structs_and_narrow_integers_are_kept(void **state) {
  (void)state;
  static const char donor[] =
      "; Version: 1.3\nOpCapability Shader OpCapability Linkage OpCapability Int8\n"
      "OpMemoryModel Logical GLSL450 OpDecorate %n SpecId 3 %u = OpTypeInt 32 0\n"
      "%byte = OpTypeInt 8 0 %f = OpTypeFloat 32 %u2 = OpTypeVector %u 2 %none = OpTypeStruct\n"
      "%S = OpTypeStruct %none %u2 %n = OpSpecConstant %u 0 %sum = OpSpecConstantOp %u IAdd %n %n\n"
      "%ratio = OpSpecConstantOp %u UDiv %n %n %pair = OpSpecConstantComposite %u2 %sum %ratio\n"
      "%type = OpTypeFunction %S %none %byte %f %50 = OpFunction %S None %type\n"
      "%e = OpFunctionParameter %none %x = OpFunctionParameter %byte %y = OpFunctionParameter %f\n"
      "%51 = OpLabel %z = OpConvertFToU %byte %y %70 = OpUDiv %byte %z %x\n"
      "%s = OpCompositeConstruct %S %e %pair OpReturnValue %s OpFunctionEnd\n";
  for (Mode mode = DEAD; mode <= LIVE; mode++) {
    Fixture *fixture = donate_with_types(COMPUTE("1.3", "OpCapability Int8", "None"), mode, donor);
    assert_contains(fixture, "= OpTypeStruct\n");
    assert_int_equal(count_of(fixture, SpvOpSpecConstantOp), 1);
    assert_int_equal(count_of(fixture, SpvOpSpecConstantComposite), 1);
    assert_false(has_decoration(fixture->module, ANY_ID, SpvDecorationSpecId));
    assert_int_not_equal(copy_of(fixture, 70, SpvOpUDiv), 0);
    assert_int_equal(count_of(fixture, SpvOpConvertFToU), mode == DEAD);
    fixture_free(fixture);
  }
}

/* The mode is planted, since older validators cannot parse it. */
static void default_fast_math_forbids_no_contraction(void **state) {
  (void)state;
  enum { FP_FAST_MATH_DEFAULT = 6028 };
  Fixture *fixture = fixture_start((Setup){compute});
  Module *module = fixture->module;
  const Id main = instruction_at(module, definition_of(module, 20))->function;
  module_append(module, SECTION_EXECUTION_MODES, SpvOpExecutionModeId, 0, 0,
                OPERANDS(ID(main), LITERAL(FP_FAST_MATH_DEFAULT)));
  assert_true(try_step(fixture, DONATE, "false", 50, donor_with(fixture, "%70 = OpFDiv %f %y %y")));
  assert_true(has_decoration(module, ANY_ID, SpvDecorationRelaxedPrecision));
  assert_false(has_decoration(module, ANY_ID, SpvDecorationNoContraction));
  fixture_free(fixture);
}

static void what_the_recipient_lacks_is_made_up(void **state) {
  (void)state;
  static const char wide[] =
      "%l = OpSConvert %long %x %s = OpCompositeConstruct %pair %l %x\n"
      "%t = OpCompositeExtract %long %s 0 %a = OpSConvert %i %t " BRANCH_ON("%a");
  static const char narrow[] = "%s = OpSConvert %short %x";
  static const char with_widths[] = COMPUTE("1.3", "OpCapability Int64 OpCapability Int16", "None");
  assert_int_equal(count_after(compute, LIVE, wide, SpvOpSConvert), 0);
  assert_int_equal(count_after(with_widths, LIVE, wide, SpvOpSConvert), 2);
  assert_int_equal(count_after(with_widths, LIVE, narrow, SpvOpSConvert), 0);
  assert_int_equal(count_after(with_widths, DEAD, narrow, SpvOpSConvert), 1);
  assert_int_equal(
      count_after(fragment, LIVE,
                  "%t = OpLoad %image %texture %c = OpCompositeConstruct %i2 %x %x " LANE(
                      "OpImageFetch %f4 %t %c"),
                  SpvOpTypeImage),
      0);
  assert_gives(compute, DEAD, "%a = OpNot %u %spec", "OpConstant %* 77");
}

static void a_select_of_composites_needs_version_1_4(void **state) {
  (void)state;
  static const char body[] = "%s = OpSelect %f2 %true %bigs %bigs";
  assert_int_equal(count_after(compute, DEAD, body, SpvOpSelect), 0);
  assert_int_equal(count_after(fragment, DEAD, body, SpvOpSelect), 1);
}

/* Control flow. */

#define LOOP "OpBranch %head %head = OpLabel %n = OpPhi %i %x %51 %n "
static const char endless[] = LOOP
    "%back OpLoopMerge %end %back DependencyInfinite OpBranch %back\n"
    "%back = OpLabel OpBranch %head %end = OpLabel";
static const char one_block[] =
    LOOP "%head OpLoopMerge %end %head None OpBranchConditional %true %head %end %end = OpLabel";

static void live_loops_are_bounded(void **state) {
  (void)state;
  assert_int_equal(count_after(compute, LIVE, endless, SpvOpLoopMerge), 1);
  assert_gives(compute, DEAD, endless,
               "OpLoopMerge %* %* None\nOpBranch %*\n%* = OpLabel\nOpBranch");
  assert_int_equal(count_after(compute, LIVE, one_block, SpvOpPhi), 1);
}

static void only_dead_code_keeps_what_its_stage_allows(void **state) {
  (void)state;
  static const struct {
    const char *body;
    SpvOp opcode;
    const char *recipient; /* Null for either. */
  } rows[] = {
      {"OpKill %next = OpLabel", SpvOpKill, fragment},
      {"%a = OpDPdx %f %y", SpvOpDPdx, fragment},
      {"OpControlBarrier %1u %1u %0u", SpvOpControlBarrier, compute},
      {"OpMemoryBarrier %1u %0u", SpvOpMemoryBarrier, compute},
      {"OpUnreachable %next = OpLabel", SpvOpUnreachable},
  };
  for (size_t i = 0; i < 2 * LENGTH(rows); i++) {
    const char *recipient = i % 2 ? fragment : compute;
    assert_int_equal(count_after(recipient, LIVE, rows[i / 2].body, rows[i / 2].opcode), 0);
    assert_int_equal(count_after(recipient, DEAD, rows[i / 2].body, rows[i / 2].opcode),
                     !rows[i / 2].recipient || rows[i / 2].recipient == recipient);
  }
}

/* Refusals. */

static void assert_body_refused(const char *recipient, const char *field, const char *live,
                                const char *body) {
  Fixture *fixture = fixture_start((Setup){recipient});
  assert_refused(fixture, field, DONATE, live, 50, donor_with(fixture, body));
  fixture_free(fixture);
}

static void some_recipients_are_refused(void **state) {
  (void)state;
  assert_body_refused(COMPUTE("1.3", "", "Pure"), "before", "false", "");
  assert_body_refused(COMPUTE("1.3", "OpCapability Kernel", "None"), "donor", "false", "");
  assert_body_refused(COMPUTE("1.3", "OpCapability GroupNonUniform", "None"), "live_safe", "true",
                      "");
}

static void some_functions_are_refused(void **state) {
  (void)state;
  assert_body_refused(compute, "function", "false", "%r = OpFunctionCall %i %50 %x %y");
  assert_body_refused(compute, "function", "false", BRANCH_ON("%7l"));
  assert_body_refused(COMPUTE("1.6", "", "None"), "function", "false",
                      "OpBranchConditional %true %a %a %a = OpLabel");
  assert_body_refused(
      compute, "function", "true",
      "OpBranch %head %head = OpLabel OpLoopMerge %end %back None OpBranch %back\n"
      "%back = OpLabel OpBranch %inner %inner = OpLabel OpLoopMerge %last %inner None\n"
      "OpBranchConditional %true %inner %last %last = OpLabel OpBranch %head %end = OpLabel");
  assert_body_refused(
      compute, "function", "true",
      "OpBranch %head %head = OpLabel OpLoopMerge %end %back None\n"
      "OpBranchConditional %true %a %c %a = OpLabel OpBranch %back %c = OpLabel OpBranch %back\n"
      "%back = OpLabel OpBranch %head %end = OpLabel");
  Text body = {0};
  for (unsigned i = 0; i < 360; i++) text_format(&body, "OpNop\n");
  assert_body_refused(compute, "function", "false", body.items);
  for (unsigned i = 0; i < 4096; i++) text_format(&body, "OpNop\n");
  assert_body_refused(compute, "donor", "false", body.items);
  ARRAY_FREE(body);
}

static void only_a_function_of_a_valid_module_is_donated(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){compute});
  const char *donor = donor_with(fixture, "");
  char *cut = arena_string(&fixture->sequence.arena, donor);
  cut[strlen(cut) / 16 * 16 - 16] = '\0';
  assert_refused(fixture, "function", DONATE, "false", 0, donor);
  assert_refused(fixture, "function", DONATE, "false", 51, donor);
  assert_refused(fixture, "function", DONATE, "false", UINT32_MAX, donor);
  assert_refused(fixture, "donor", DONATE, "false", 50, "");
  assert_refused(fixture, "donor", DONATE, "false", 50, "AwIjBw==");
  assert_refused(fixture, "donor", DONATE, "false", 50, cut);
  assert_refused(fixture, "guard", "{'donateFunction': {'before': {'id': 20}}}");
  assert_applies(fixture,
                 "{'donateFunction': {'before': {'id': 20}, 'guard': {'predicate': 'constant'}, "
                 "'function': 50, 'donor': '%s'}}",
                 donor);
  fixture_free(fixture);
}

/* Generated steps. */

static void damaged_donors_are_refused_or_give_valid_modules(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){fragment});
  Variant seed = {0};
  Random random = {1};
  uint32_t applied = 0;
  variant_copy(&seed, &fixture->variant);
  for (unsigned round = 0; round < 40; round++) {
    variant_copy(&fixture->variant, &seed);
    StepMessage *step =
        generate_step(&builtin_donors, &fixture->variant, &kinds[KIND_DonateFunction], &random,
                      &fixture->sequence.arena);
    assert_non_null(step);
    const ProtobufCBinaryData donor = step->donate_function->donor;
    for (unsigned i = 0; i < 12; i++) {
      uint8_t *byte = &donor.data[random_below(&random, (uint32_t)donor.len / 4) * (size_t)4];
      const uint8_t flip = (uint8_t)(1 << random_below(&random, 4));
      *byte ^= flip;
      variant_copy(&fixture->variant, &seed);
      if (apply_step(&fixture->variant, step, NULL)) {
        assert_valid(fixture);
        applied++;
      } else {
        *byte ^= flip;
      }
    }
  }
  assert_in_range(applied, 10, 400);
  variant_free(&seed);
  fixture_free(fixture);
}

static void nothing_is_generated_without_donors(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){compute});
  assert_null(generate_step(NULL, &fixture->variant, &kinds[KIND_DonateFunction], &(Random){1},
                            &fixture->sequence.arena));
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(dead_code_is_called_in_a_dead_block_and_reaches_an_output),
      cmocka_unit_test(nothing_in_live_safe_code_is_irrelevant),
      cmocka_unit_test(operations_are_kept_and_safe),
      cmocka_unit_test(variables_are_initialized_and_indices_clamped),
      cmocka_unit_test(atomics_go_to_workgroup_memory_where_there_is_any),
      cmocka_unit_test(a_call_is_left_out_if_its_arguments_alias),
      cmocka_unit_test(a_returned_pointer_is_left_out_with_its_accesses),
      cmocka_unit_test(variable_pointers_are_kept_in_dead_code),
      cmocka_unit_test(physical_pointers_are_kept_in_dead_code),
      cmocka_unit_test(specialization_empty_structs_and_narrow_integers_are_kept),
      cmocka_unit_test(default_fast_math_forbids_no_contraction),
      cmocka_unit_test(what_the_recipient_lacks_is_made_up),
      cmocka_unit_test(a_select_of_composites_needs_version_1_4),
      cmocka_unit_test(live_loops_are_bounded),
      cmocka_unit_test(only_dead_code_keeps_what_its_stage_allows),
      cmocka_unit_test(some_recipients_are_refused),
      cmocka_unit_test(some_functions_are_refused),
      cmocka_unit_test(only_a_function_of_a_valid_module_is_donated),
      cmocka_unit_test(damaged_donors_are_refused_or_give_valid_modules),
      cmocka_unit_test(nothing_is_generated_without_donors),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
