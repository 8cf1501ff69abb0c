/* Which operands replace_id_with_synonym may give the other signedness, or a computed value. */
#include <string.h>

#include "tests/support/fixture.h"
#include "tests/support/seeds.h"

/* In the text, `$` stands for i and then for u, and a leading `=` for a result id. Each operand
 * word has a letter:
 *
 *   n  neutral              c  neutral, but must stay a constant      k  must stay this constant
 *   s  the type must stay   -  left alone, or no id                                              */
typedef struct {
  const char *text, *letters;
} Row;

#define UNARY(name, letters) \
  { "= Op" #name " %$ %$_2", letters }
#define BINARY(name, letters) \
  { "= Op" #name " %$ %$_2 %$_1", letters }
#define COMPARISON(name) \
  { "= Op" #name " %bool %$_2 %$_1", "nn" }

/* clang-format off */
static const Row arithmetic[] = {
    BINARY(IAdd, "nn"), BINARY(ISub, "nn"), BINARY(IMul, "nn"), UNARY(SNegate, "n"),
    BINARY(SDiv, "nn"), BINARY(SRem, "nn"), BINARY(SMod, "nn"),
    COMPARISON(IEqual), COMPARISON(INotEqual),
    COMPARISON(UGreaterThan), COMPARISON(SGreaterThan),
    COMPARISON(UGreaterThanEqual), COMPARISON(SGreaterThanEqual),
    COMPARISON(ULessThan), COMPARISON(SLessThan),
    COMPARISON(ULessThanEqual), COMPARISON(SLessThanEqual),
    BINARY(ShiftLeftLogical, "nn"), BINARY(ShiftRightLogical, "nn"),
    BINARY(ShiftRightArithmetic, "nn"),
    BINARY(BitwiseAnd, "nn"), BINARY(BitwiseOr, "nn"), BINARY(BitwiseXor, "nn"),
    UNARY(Not, "n"), UNARY(BitCount, "n"), UNARY(BitReverse, "s"),
    {"= OpIAdd %$2 %$2_12 %$2_minus", "nn"},
    {"= OpSDiv %$16 %$16_minus %$16_minus", "nn"},
    {"= OpIMul %$64 %$64_minus %$64_minus", "nn"},
    {"= OpUDiv %u %u_2 %u_1", "ss"},
    {"= OpUMod %u %u_2 %u_1", "ss"},
    {"= OpIAddCarry %u_pair %u_2 %u_1", "ss"},
    {"= OpISubBorrow %u_pair %u_2 %u_1", "ss"},
    {"= OpUMulExtended %u_pair %u_2 %u_1", "ss"},
    {"= OpSMulExtended %$_pair %$_2 %$_1", "ss"},
    {"= OpBitFieldInsert %$ %$_2 %$_3 %$_1 %$_2", "ssnn"},
    {"= OpBitFieldSExtract %$ %$_3 %$_1 %$_2", "snn"},
    {"= OpBitFieldUExtract %$ %$_3 %$_1 %$_2", "snn"},
    {"= OpConvertSToF %f %$_minus", "n"},
    {"= OpConvertUToF %f %$_minus", "n"},
    {"= OpSConvert %$64 %$16_minus", "n"},
    {"= OpUConvert %u64 %$16_minus", "n"},
    {"= OpBitcast %f %$_0", "n"},
    {"= OpBitcast %$64 %$2_12", "n"},
    {"= OpBitcast %i %u_1", "s"},
    {"= OpBitcast %u %i_1", "s"},
    {"= OpBitcast %physical %u64_minus", "s"},
    {"= OpConvertUToPtr %physical %u64_minus", "s"},
    {"%relaxed = OpIAdd %i %$_2 %$_1", "ss"},
};

static const Row data_flow[] = {
    {"= OpAccessChain %$_shared %buffer %$_index", "sc"},
    {"= OpAccessChain %f_private %floats %$_1", "sn"},
    {"= OpInBoundsAccessChain %f_private %floats %$_1", "sn"},
    {"= OpPtrAccessChain %physical %address %$_0", "-n"},
    {"= OpPtrAccessChain %physical_member %member_address %$_minus", "-n"},
    {"= OpPtrAccessChain %physical_member %address %$_0 %$_0", "-nc"},
    {"= OpAccessChain %image_pointer %images %$_1", "kc"},
    {"= OpVectorExtractDynamic %$ %$2_12 %$_1", "sn"},
    {"= OpVectorInsertDynamic %$2 %$2_12 %$_3 %$_1", "ssn"},
    {"= OpSelect %$ %true %$_1 %$_2", "sss"},
    {"= OpCopyObject %$ %$_1", "s"},
    {"OpStore %$_cell %$_1", "ss"},
    {"= OpCompositeConstruct %$2 %$_1 %$_2", "ss"},
    {"= OpCompositeExtract %$ %$2_12 1", "s-"},
    {"= OpCompositeInsert %$2 %$_3 %$2_12 1", "ss-"},
    {"= OpVectorShuffle %$2 %$2_12 %$2_12 3 0", "ss--"},
    {"= OpFunctionCall %$ %$_function %$_1", "-s"},
    {"OpSelectionMerge %a None\nOpSwitch %$_1 %a 5 %a\n%a = OpLabel", "n---"},
    {"OpSelectionMerge %b None\nOpSwitch %$64_minus %b 5 %b\n%b = OpLabel", "n----"},
    {"OpSelectionMerge %c None\nOpSwitch %$16_minus %c 5 %c\n%c = OpLabel", "s---"},
    {"OpBranch %d\n%d = OpLabel\n%phi = OpPhi %$ %$_1 %c", "s-"},
};

#define ATOMIC(name) {"= OpAtomic" #name " %$ %$_cell %$_1 %$_0 %$_2", "sccs"}
static const Row synchronization[] = {
    ATOMIC(Exchange), ATOMIC(IAdd), ATOMIC(ISub), ATOMIC(SMin), ATOMIC(UMin), ATOMIC(SMax),
    ATOMIC(UMax), ATOMIC(And), ATOMIC(Or), ATOMIC(Xor),
    {"= OpAtomicCompareExchange %$ %$_cell %$_1 %$_0 %$_0 %$_2 %$_3", "scccss"},
    {"= OpAtomicIIncrement %$ %$_cell %$_1 %$_0", "scc"},
    {"= OpAtomicIDecrement %$ %$_cell %$_1 %$_0", "scc"},
    {"= OpAtomicLoad %$ %$_cell %$_1 %$_0", "scc"},
    {"OpAtomicStore %$_cell %$_1 %$_0 %$_2", "sccs"},
    {"= OpAtomicFAddEXT %f %f_cell %$_1 %$_0 %f_1", "sccs"},
    {"= OpAtomicFMinEXT %f %f_cell %$_1 %$_0 %f_1", "sccs"},
    {"= OpAtomicFMaxEXT %f %f_cell %$_1 %$_0 %f_1", "sccs"},
    {"OpControlBarrier %$_3 %$_1 %$_72", "ccc"},
    {"OpMemoryBarrier %$_1 %$_72", "cc"},
    {"= OpGroupNonUniformElect %bool %$_3", "c"},
    {"= OpGroupNonUniformAllEqual %bool %$_3 %$_2", "cn"},
    {"= OpGroupNonUniformBroadcast %$ %$_3 %$_2 %u_1", "cs-"},
    {"= OpGroupNonUniformBroadcastFirst %$ %$_3 %$_2", "cs"},
    {"= OpGroupNonUniformInverseBallot %bool %$_3 %ballot", "cs"},
    {"= OpGroupNonUniformBallotBitExtract %bool %$_3 %ballot %u_1", "css"},
    {"= OpGroupNonUniformBallotBitCount %u %$_3 Reduce %ballot", "c-s"},
    {"= OpGroupNonUniformBallotFindLSB %u %$_3 %ballot", "cs"},
    {"= OpGroupNonUniformShuffle %$ %$_3 %$_2 %u_1", "css"},
    {"= OpGroupNonUniformShuffleXor %$ %$_3 %$_2 %u_1", "css"},
    {"= OpGroupNonUniformShuffleUp %$ %$_3 %$_2 %u_1", "css"},
    {"= OpGroupNonUniformShuffleDown %$ %$_3 %$_2 %u_1", "css"},
    {"= OpGroupNonUniformIAdd %$ %$_3 ClusteredReduce %$_1 %u_2", "c-s-"},
    {"= OpGroupNonUniformQuadBroadcast %$ %$_3 %$_2 %u_1", "cs-"},
    {"= OpGroupNonUniformQuadSwap %$ %$_3 %$_2 %u_1", "cs-"},
};

static const Row images[] = {
    {"= OpImageFetch %f4 %image %$2_12 Lod|ConstOffset %$_1 %$2_12", "-n-nc"},
    {"= OpImageFetch %f4 %image %$2_all_minus Lod|ConstOffset %$_1 %$2_minus", "-s-nk"},
    {"= OpImageSampleExplicitLod %f4 %sampled %f2_1 Grad|ConstOffset %f2_1 %f2_1 %$2_12", "-s-ssc"},
    {"= OpImageSampleDrefImplicitLod %f %sampled %f2_1 %f_1 Bias|ConstOffset %f_1 %$2_12",
     "-ss-sc"},
    {"= OpImageGather %f4 %sampled %f2_1 %$_1 Offset %$2_12", "-sc-n"},
    {"= OpImageGather %f4 %sampled %f2_1 %$_1 ConstOffsets %$_offsets", "-sc-c"},
    {"= OpImageQuerySizeLod %$2 %image %$_1", "-n"},
    {"= OpImageRead %u4 %multi %$2_12 Sample %$_1", "-n-n"},
    {"OpImageWrite %multi %$2_12 %ballot Sample %$_1", "-ns-n"},
    {"= OpImageTexelPointer %texel %multi_variable %$2_12 %$_1", "-nn"},
    {"= OpImageTexelPointer %texel %single_variable %$2_12 %$_0", "-nc"},
};

#define GLSL(type, text, letters) {"= OpExtInst %" type " %glsl " text, "--" letters}
static const Row extended[] = {
    GLSL("$", "SAbs %$_minus", "n"), GLSL("$", "SSign %$_minus", "n"),
    GLSL("$", "SMin %$_1 %$_2", "nn"), GLSL("$", "UMin %$_1 %$_2", "nn"),
    GLSL("$", "SMax %$_1 %$_2", "nn"), GLSL("$", "UMax %$_1 %$_2", "nn"),
    GLSL("$", "SClamp %$_1 %$_2 %$_3", "nnn"), GLSL("$", "UClamp %$_1 %$_2 %$_3", "nnn"),
    GLSL("$", "FindILsb %$_2", "n"), GLSL("$", "FindSMsb %$_2", "n"),
    GLSL("$", "FindUMsb %$_2", "n"),
    GLSL("f2", "UnpackSnorm2x16 %$_2", "n"), GLSL("f2", "UnpackUnorm2x16 %$_2", "n"),
    GLSL("f2", "UnpackHalf2x16 %$_0", "n"),
    GLSL("f4", "UnpackSnorm4x8 %$_2", "n"), GLSL("f4", "UnpackUnorm4x8 %$_2", "n"),
    GLSL("f64", "PackDouble2x32 %$2_12", "n"), GLSL("f", "Ldexp %f_1 %$_2", "sn"),
    GLSL("f", "InterpolateAtSample %input %$_1", "-n"),
};

static const Row streams[] = {{"OpEmitStreamVertex %$_1", "c"}, {"OpEndStreamPrimitive %$_1", "c"}};
/* clang-format on */

static const char capabilities[] =
    "OpCapability Shader\n OpCapability Int16\n OpCapability Int64\n OpCapability Float64\n"
    "OpCapability GeometryStreams\n OpCapability InterpolationFunction\n OpCapability ImageQuery\n"
    "OpCapability ImageGatherExtended\n OpCapability StorageImageMultisample\n"
    "OpCapability GroupNonUniformVote\n OpCapability GroupNonUniformBallot\n"
    "OpCapability GroupNonUniformShuffle\n OpCapability GroupNonUniformShuffleRelative\n"
    "OpCapability GroupNonUniformClustered\n OpCapability GroupNonUniformQuad\n"
    "OpCapability AtomicFloat32AddEXT\n OpCapability AtomicFloat32MinMaxEXT\n"
    "OpCapability PhysicalStorageBufferAddresses\n"
    "OpExtension \"SPV_EXT_shader_atomic_float_add\"\n"
    "OpExtension \"SPV_EXT_shader_atomic_float_min_max\"\n"
    "%glsl = OpExtInstImport \"GLSL.std.450\"\n OpMemoryModel PhysicalStorageBuffer64 GLSL450\n";

#define INTERFACE "%buffer %floats %images %texture %multi_variable %single_variable"
static const char fragment[] = "OpEntryPoint Fragment %main \"main\" %input " INTERFACE
                               "\n OpExecutionMode %main OriginUpperLeft\n";
static const char geometry[] =
    "OpEntryPoint Geometry %main \"main\" " INTERFACE
    "\n OpExecutionMode %main InputPoints\n OpExecutionMode %main OutputPoints\n"
    "OpExecutionMode %main OutputVertices 1\n";

#define BIND(name, binding) \
  "OpDecorate %" #name " DescriptorSet 0\n OpDecorate %" #name " Binding " #binding "\n"
/* clang-format off */
static const char first_declarations[] =
    BIND(buffer, 0) BIND(images, 1) BIND(texture, 2) BIND(multi_variable, 3)
    BIND(single_variable, 4)
    "OpDecorate %input Location 0\n OpDecorate %block Block\n OpMemberDecorate %block 0 Offset 0\n"
    "OpMemberDecorate %block 1 Offset 4\n OpMemberDecorate %block 2 Offset 8\n"
    "OpDecorate %physical ArrayStride 16\n OpDecorate %physical_member ArrayStride 4\n"
    "%void = OpTypeVoid\n %main_type = OpTypeFunction %void\n %bool = OpTypeBool\n"
    "%true = OpConstantTrue %bool\n %f = OpTypeFloat 32\n %f64 = OpTypeFloat 64\n"
    "%f2 = OpTypeVector %f 2\n %f4 = OpTypeVector %f 4\n %f_1 = OpConstant %f 1\n"
    "%f2_1 = OpConstantComposite %f2 %f_1 %f_1\n"
    "%i = OpTypeInt 32 1\n %i16 = OpTypeInt 16 1\n %i64 = OpTypeInt 64 1\n"
    "%u = OpTypeInt 32 0\n %u16 = OpTypeInt 16 0\n %u64 = OpTypeInt 64 0\n"
    "%i_index = OpConstant %i 0\n %u_index = OpConstant %u 1\n %four = OpConstant %u 4\n";
/* clang-format on */

static const char declarations_of_each_sign[] =
    "%$_0 = OpConstant %$ 0\n %$_1 = OpConstant %$ 1\n %$_2 = OpConstant %$ 2\n"
    "%$_3 = OpConstant %$ 3\n %$_72 = OpConstant %$ 72\n %$_minus = OpConstant %$ 0xfffffffe\n"
    "%$16_minus = OpConstant %$16 0xfffe\n %$64_minus = OpConstant %$64 0xfffffffffffffff0\n"
    "%$2 = OpTypeVector %$ 2\n %$2_12 = OpConstantComposite %$2 %$_1 %$_2\n"
    "%$2_minus = OpConstantComposite %$2 %$_1 %$_minus\n %$_pair = OpTypeStruct %$ %$\n"
    "%$2_all_minus = OpConstantComposite %$2 %$_minus %$_minus\n"
    "%$_array = OpTypeArray %$2 %four\n"
    "%$_offsets = OpConstantComposite %$_array %$2_12 %$2_12 %$2_12 %$2_12\n"
    "%$_shared = OpTypePointer StorageBuffer %$\n %$_function_type = OpTypeFunction %$ %$\n";

static const char last_declarations[] =
    "%u4 = OpTypeVector %u 4\n %ballot = OpConstantComposite %u4 %u_1 %u_0 %u_0 %u_0\n"
    "%block = OpTypeStruct %i %u %f\n %block_pointer = OpTypePointer StorageBuffer %block\n"
    "%buffer = OpVariable %block_pointer StorageBuffer\n"
    "%f_shared = OpTypePointer StorageBuffer %f\n"
    "%physical = OpTypePointer PhysicalStorageBuffer %block\n"
    "%physical_member = OpTypePointer PhysicalStorageBuffer %i\n"
    "%f_array = OpTypeArray %f %four\n %floats_pointer = OpTypePointer Private %f_array\n"
    "%floats = OpVariable %floats_pointer Private\n %f_private = OpTypePointer Private %f\n"
    "%f_input = OpTypePointer Input %f\n %input = OpVariable %f_input Input\n"
    "%image_type = OpTypeImage %f 2D 0 0 0 1 Unknown\n"
    "%image_pointer = OpTypePointer UniformConstant %image_type\n"
    "%image_array = OpTypeArray %image_type %four\n"
    "%images_pointer = OpTypePointer UniformConstant %image_array\n"
    "%images = OpVariable %images_pointer UniformConstant\n"
    "%sampled_type = OpTypeSampledImage %image_type\n"
    "%texture_pointer = OpTypePointer UniformConstant %sampled_type\n"
    "%texture = OpVariable %texture_pointer UniformConstant\n"
    "%multi_type = OpTypeImage %u 2D 0 0 1 2 R32ui\n"
    "%multi_pointer = OpTypePointer UniformConstant %multi_type\n"
    "%multi_variable = OpVariable %multi_pointer UniformConstant\n"
    "%single_type = OpTypeImage %u 2D 0 0 0 2 R32ui\n"
    "%single_pointer = OpTypePointer UniformConstant %single_type\n"
    "%single_variable = OpVariable %single_pointer UniformConstant\n"
    "%texel = OpTypePointer Image %u\n"
    "%main = OpFunction %void None %main_type\n %entry = OpLabel\n"
    "%i_cell = OpAccessChain %i_shared %buffer %u_0\n"
    "%u_cell = OpAccessChain %u_shared %buffer %u_1\n"
    "%f_cell = OpAccessChain %f_shared %buffer %u_2\n"
    "%address = OpConvertUToPtr %physical %u64_minus\n %sampled = OpLoad %sampled_type %texture\n"
    "%member_address = OpConvertUToPtr %physical_member %u64_minus\n"
    "%image = OpImage %image_type %sampled\n %multi = OpLoad %multi_type %multi_variable\n";

static const char ending[] =
    "OpReturn\n OpFunctionEnd\n %$_function = OpFunction %$ None %$_function_type\n"
    "%parameter = OpFunctionParameter %$\n %body = OpLabel\n OpReturnValue %$_1\n OpFunctionEnd\n";

/* Row r follows an instruction with the id MARKER + r. */
enum { MARKER = 1000, MAX_OPERANDS = 6 };

static void append_signed(Text *seed, const char *text, char sign) {
  for (; *text; text++) text_append(seed, *text == '$' ? &sign : text, 1);
}

static Fixture *start(const char *stage, const Row *rows, uint32_t count, char sign) {
  Text seed = {0};
  text_format(&seed, "%s%s%s%s", capabilities, stage,
              rows == arithmetic ? "OpDecorate %relaxed RelaxedPrecision\n" : "",
              first_declarations);
  append_signed(&seed, declarations_of_each_sign, 'i');
  append_signed(&seed, declarations_of_each_sign, 'u');
  text_format(&seed, "%s", last_declarations);
  for (uint32_t r = 0; r < count; r++) {
    text_format(&seed, "\n%%%u = OpLogicalNot %%bool %%true\n", MARKER + r);
    if (rows[r].text[0] == '=') text_format(&seed, "%%result%u ", r);
    append_signed(&seed, rows[r].text, sign);
  }
  text_format(&seed, "\n");
  append_signed(&seed, ending, sign);
  Text versioned = {0};
  text_format(&versioned, "; Version: 1.5\n%s", seed.items);
  Fixture *fixture = fixture_start((Setup){versioned.items, "vulkan1.2"});
  ARRAY_FREE(versioned);
  ARRAY_FREE(seed);
  return fixture;
}

typedef struct {
  Fixture *fixture;
  const char *text;
  Handle marker, user;
  uint32_t index;
} Site;

static uint32_t next_tag(const Fixture *fixture) { return fixture->sequence.steps.count + 1; }

/* A `source` of 0 asks for the constant's twin. Returns the operand afterwards. */
static Id replace(Site site, uint32_t source, SpvOp part, bool expected) {
  Text synonym = {0};
  if (source) text_format(&synonym, ", 'synonym': {'tag': %u, 'part': %u}", source, part);
  const bool applied =
      try_step(site.fixture,
               "{'replaceIdWithSynonym': {'tag': %u, 'use': {'instruction': "
               "{'ordinal': %u}, 'operand': %u}%s}}",
               next_tag(site.fixture), site.user - 1, site.index, text_string(&synonym));
  if (applied != expected) {
    fail_msg("operand %u of %s: %s %s", site.index, site.text, applied ? "took" : "refused",
             source ? part == SpvOpBitcast ? "a cast" : "a copy" : "its twin");
  }
  ARRAY_FREE(synonym);
  return operand_at(site.fixture->module, site.user, site.index);
}

static void assert_twins(const Module *module, Id a, Id b) {
  assert_int_equal(opcode_of(module, a), opcode_of(module, b));
  if (opcode_of(module, a) == SpvOpConstantComposite) {
    for (uint32_t i = 0; i < member_count(module, type_of(module, a)); i++) {
      assert_twins(module, operand_of(module, a, i), operand_of(module, b, i));
    }
    return;
  }
  uint64_t bits[2] = {0};
  assert_true(constant_bits(module, a, &bits[0]) && constant_bits(module, b, &bits[1]));
  assert_int_equal(bits[0], bits[1]);
  assert_true(is_same_numeric(with_other_sign(numeric_of(module, a)), numeric_of(module, b)));
}

static void check_twin(Site site, char letter) {
  const Id before = operand_at(site.fixture->module, site.user, site.index);
  const bool neutral = letter == 'n' || letter == 'c';
  const Id after = replace(site, 0, SpvOpNop, neutral);
  if (neutral) assert_twins(site.fixture->module, before, after);
}

/* The operand becomes a copy, and then that computed value becomes a cast. */
static void check_computed(Site site, char letter) {
  const Module *module = site.fixture->module;
  const Operand operand = operands_at(module, site.user).items[site.index];
  for (int cast = 0; operand.is_id && cast < 2; cast++) {
    const uint32_t tag = next_tag(site.fixture);
    const SpvOp part = cast ? SpvOpBitcast : SpvOpCopyObject;
    const bool expected = letter == 'n' || (letter == 's' && !cast);
    if (!try_step(site.fixture,
                  "{'addSynonym': {'tag': %u, 'before': {'ordinal': %u}, 'x': {'id': %u}, %s}}",
                  tag, site.marker - 1, operand.word,
                  cast ? "'identity': 'bitcast', 'otherSign': true" : "'identity': 'copy'")) {
      assert_false(expected || (is_plain_value(module, operand.word) &&
                                is_integer(numeric_of(module, operand.word))));
      continue;
    }
    const Id after = replace(site, tag, part, expected);
    if (expected) assert_int_equal(after, result_at(module, made_by(site.fixture, tag, part)));
  }
}

static Site site_of(Fixture *fixture, const Row *rows, uint32_t r, uint32_t index) {
  const Module *module = fixture->module;
  const Handle marker = definition_of(module, MARKER + r);
  Handle user = marker + 1;
  while (opcode_at(module, user) == SpvOpSelectionMerge || opcode_at(module, user) == SpvOpBranch ||
         opcode_at(module, user) == SpvOpLabel) {
    user++;
  }
  assert_int_equal(operands_at(module, user).count, strlen(rows[r].letters));
  return (Site){fixture, rows[r].text, marker, user, index};
}

/* A module has one operand of each row replaced, so the validators see mixed signs. */
static void check_rows(const char *stage, const Row *rows, uint32_t count) {
  for (uint32_t round = 0; round < 4 * MAX_OPERANDS; round++) {
    const uint32_t index = round / 4;
    Fixture *fixture = start(stage, rows, count, "iu"[round % 2]);
    Error error;
    if (!index && current_validator() &&
        !current_validator_accepts(&fixture->sequence.seed, fixture->sequence.environment,
                                   &error)) {
      fail_msg("%s", error.message);
    }
    for (uint32_t r = 0; r < count; r++) {
      if (index >= strlen(rows[r].letters)) continue;
      (round & 2 ? check_computed : check_twin)(site_of(fixture, rows, r, index),
                                                rows[r].letters[index]);
    }
    if (fixture->sequence.steps.count) assert_valid(fixture);
    fixture_free(fixture);
  }
}

#define TEST_OF(stage, rows)               \
  static void test_##rows(void **state) {  \
    (void)state;                           \
    check_rows(stage, rows, LENGTH(rows)); \
  }
TEST_OF(fragment, arithmetic)
TEST_OF(fragment, data_flow)
TEST_OF(fragment, synchronization)
TEST_OF(fragment, images)
TEST_OF(fragment, extended)
TEST_OF(geometry, streams)

static void test_returned_values_keep_their_type(void **state) {
  (void)state;
  for (const char *sign = "iu"; *sign; sign++) {
    Fixture *fixture = start(fragment, NULL, 0, *sign);
    const Handle user = fixture->module->seed_count - 1;
    const Site site = {fixture, "OpReturnValue", user, user, 0};
    assert_int_equal(opcode_at(fixture->module, user), SpvOpReturnValue);
    check_twin(site, 's');
    check_computed(site, 's');
    assert_valid(fixture);
    fixture_free(fixture);
  }
}

/* Array lengths, initializers and the constituents of constants. */
static void test_declarations_are_left_alone(void **state) {
  (void)state;
  Fixture *fixture = start(fragment, NULL, 0, 'i');
  FOR_EACH_IN_SECTION (handle, fixture->module, SECTION_GLOBALS) {
    for (uint32_t i = 0; i < operands_at(fixture->module, handle).count; i++) {
      check_twin((Site){fixture, "a declaration", handle, handle, i}, '-');
    }
  }
  fixture_free(fixture);
}

/* The callee's %20 indexes its parameter, which points to an array of samplers. */
static void check_index_through_parameter(const char *capability, char letter) {
  Text seed = {0};
  text_format(
      &seed, "OpCapability Shader %s %s", capability,
      "OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\"\n"
      "OpExecutionMode %main LocalSize 1 1 1 " BIND(samplers, 0)
      "%void = OpTypeVoid %u = OpTypeInt 32 0 %1 = OpConstant %u 1 %two = OpConstant %u 2\n"
      "%sampler = OpTypeSampler %array = OpTypeArray %sampler %two\n"
      "%to_one = OpTypePointer UniformConstant %sampler\n"
      "%to_all = OpTypePointer UniformConstant %array\n"
      "%samplers = OpVariable %to_all UniformConstant\n"
      "%plain = OpTypeFunction %void %taking = OpTypeFunction %void %to_all\n"
      "%main = OpFunction %void None %plain %entry = OpLabel\n"
      "%call = OpFunctionCall %void %callee %samplers OpReturn OpFunctionEnd\n"
      "%callee = OpFunction %void None %taking %all = OpFunctionParameter %to_all\n"
      "%body = OpLabel %20 = OpAccessChain %to_one %all %1 OpReturn OpFunctionEnd\n");
  Fixture *fixture = fixture_start((Setup){seed.items});
  const Handle chain = definition_of(fixture->module, 20);
  check_computed((Site){fixture, "a chain from a parameter", chain, chain, 1}, letter);
  assert_valid(fixture);
  fixture_free(fixture);
  ARRAY_FREE(seed);
}

static void test_a_parameter_may_point_to_descriptors(void **state) {
  (void)state;
  check_index_through_parameter("", 'c');
  check_index_through_parameter("OpCapability SampledImageArrayDynamicIndexing", 'n');
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_arithmetic),
      cmocka_unit_test(test_data_flow),
      cmocka_unit_test(test_synchronization),
      cmocka_unit_test(test_images),
      cmocka_unit_test(test_extended),
      cmocka_unit_test(test_streams),
      cmocka_unit_test(test_returned_values_keep_their_type),
      cmocka_unit_test(test_declarations_are_left_alone),
      cmocka_unit_test(test_a_parameter_may_point_to_descriptors),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
