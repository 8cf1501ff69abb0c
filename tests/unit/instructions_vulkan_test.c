/* Each instruction that calculates, at each width and at boundary values, on the interpreter and on
 * the lavapipe whose manifest SPVMORPH_CURRENT_LAVAPIPE names.
 *
 * A shader holds the cases of one family. Each invocation has a record in a buffer, with a slot
 * for every scalar of every case's operands and result. */
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "ir/encoding.h"
#include "ir/grammar.h"
#include "run/calculation.h"
#include "run/difference.h"
#include "run/reference/reference.h"
#include "run/vulkan/vulkan.h"
#include "tests/support/fixture.h"
#include "tests/support/lavapipe.h"

enum { BOUNDARIES = 32, MODEST = 14, SAMPLES = 256, LOCAL_SIZE = 32 };
enum { SLOT_SIZE = 8, MAX_CELLS = 16, FIRST_CASE_ID = 100, MAX_OPCODE = SpvOpBitCount };

/* A signature is the result's type, whose members a + joins, and the operands'. W and V stand for
 * every width that exists; they differ where `widths` is DISTINCT. */
typedef enum { ANY, DISTINCT, UP_TO_32 } Widths;

typedef struct {
  const char *names, *signature;
  Widths widths;
} Family;

static const Family families[] = {
    {"OpSNegate OpNot SAbs SSign", "uW uW"},
    {"OpIAdd OpISub OpIMul OpBitwiseOr OpBitwiseXor OpBitwiseAnd UMin SMin UMax SMax", "uW uW uW"},
    {"OpUDiv OpSDiv OpUMod OpSRem OpSMod", "uW uW uW"},
    {"OpIAddCarry OpISubBorrow OpUMulExtended OpSMulExtended", "uW+uW uW uW"},
    {"OpIEqual OpINotEqual OpUGreaterThan OpSGreaterThan OpUGreaterThanEqual OpSGreaterThanEqual "
     "OpULessThan OpSLessThan OpULessThanEqual OpSLessThanEqual",
     "b1 uW uW"},
    {"OpShiftRightLogical OpShiftRightArithmetic OpShiftLeftLogical", "uW uW uV"},
    {"UClamp SClamp", "uW uW uW uW"},
    /* Vulkan and GLSL.std.450 have these at 32 bits only. */
    {"OpBitReverse FindILsb FindSMsb FindUMsb", "u32 u32"},
    {"OpBitCount", "uW u32"},
    {"OpBitFieldSExtract OpBitFieldUExtract", "u32 u32 uW uW"},
    {"OpBitFieldInsert", "u32 u32 u32 uW uW"},
    {"OpLogicalEqual OpLogicalNotEqual OpLogicalOr OpLogicalAnd", "b1 b1 b1"},
    {"OpLogicalNot", "b1 b1"},
    {"OpAny OpAll", "b1 b1x3"},
    {"OpSelect", "uWx2 b1x2 uWx2 uWx2"},
    {"OpVectorExtractDynamic", "uW uWx3 uV"},
    {"OpVectorInsertDynamic", "uWx3 uWx3 uW uW"},
    {"OpUConvert OpSConvert", "uV uW", DISTINCT},
    {"OpConvertFToU OpConvertFToS", "uV fW"},
    {"OpConvertUToF OpConvertSToF", "fV uW"},
    {"OpFConvert", "fV fW", DISTINCT},
    {"OpQuantizeToF16", "f32 f32"},
    {"OpBitcast", "uW fW"},
    {"OpBitcast", "u8x4 u16x2"},
    {"OpBitcast", "u64 u16x4"},
    {"OpFNegate Round RoundEven Trunc FAbs FSign Floor Ceil Fract Sqrt InverseSqrt", "fW fW"},
    {"OpFAdd OpFSub OpFMul OpFDiv OpFRem OpFMod FMin FMax NMin NMax Step", "fW fW fW"},
    {"OpIsNan OpIsInf", "b1 fW"},
    {"OpFOrdEqual OpFUnordEqual OpFOrdNotEqual OpFUnordNotEqual OpFOrdLessThan OpFUnordLessThan "
     "OpFOrdGreaterThan OpFUnordGreaterThan OpFOrdLessThanEqual OpFUnordLessThanEqual "
     "OpFOrdGreaterThanEqual OpFUnordGreaterThanEqual",
     "b1 fW fW"},
    {"Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Exp Log Exp2 "
     "Log2",
     "fW fW", UP_TO_32},
    {"Atan2 Pow", "fW fW fW", UP_TO_32},
    {"FClamp NClamp FMix SmoothStep Fma", "fW fW fW fW"},
    {"Modf ModfStruct", "fW+fW fW"},
    {"Frexp FrexpStruct", "fW+u32 fW"},
    {"Ldexp", "fW fW u32"},
    {"PackSnorm4x8 PackUnorm4x8", "u32 f32x4"},
    {"PackSnorm2x16 PackUnorm2x16 PackHalf2x16", "u32 f32x2"},
    {"PackDouble2x32", "f64 u32x2"},
    {"UnpackSnorm4x8 UnpackUnorm4x8", "f32x4 u32"},
    {"UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16", "f32x2 u32"},
    {"UnpackDouble2x32", "u32x2 f64"},
    {"Length", "fW fWx2"},
    {"Normalize", "fWx2 fWx2"},
    {"OpDot Distance", "fW fWx3 fWx3"},
    {"Cross Reflect", "fWx3 fWx3 fWx3"},
    {"FaceForward", "fWx2 fWx2 fWx2 fWx2"},
    {"Refract", "fWx2 fWx2 fWx2 fW"},
    {"OpVectorTimesScalar", "fWx2 fWx2 fW"},
    {"OpMatrixTimesScalar", "fWx2x3 fWx2x3 fW"},
    {"OpVectorTimesMatrix", "fWx3 fWx2 fWx2x3"},
    {"OpMatrixTimesVector", "fWx2 fWx2x3 fWx3"},
    {"OpMatrixTimesMatrix", "fWx2x4 fWx2x3 fWx3x4"},
    {"OpOuterProduct", "fWx2x3 fWx2 fWx3"},
    {"Determinant", "fW fWx4x4"},
    {"MatrixInverse", "fWx3x3 fWx3x3"},
};

typedef struct {
  char name[32], label[96];
  Shape members[2], operands[MAX_CALCULATION_OPERANDS];
  uint32_t member_count, operand_count;
  uint32_t first_slot, first_result_slot;
  uint32_t disagreements;
} Case;

typedef struct {
  ARRAY(Case) cases;
  ARRAY(Numeric) slots;
  Text body;
  uint32_t temporaries, records;
  ARRAY(uint8_t) buffer;
  Module module;
} Batch;

typedef struct {
  bool opcodes[MAX_OPCODE + 1], glsl[MAX_OPCODE + 1];
  uint32_t cases, outputs, sensitive, disagreements;
} Tally;

static uint64_t boundary(Numeric numeric, uint32_t index) {
  const uint32_t width = numeric.width;
  if (numeric.kind == BOOLEAN) return index % 2;
  if (numeric.kind != FLOATING) {
    const uint64_t top = (uint64_t)1 << (width - 1);
    const uint64_t half = (uint64_t)1 << width / 2;
    const uint64_t integers[BOUNDARIES] = {0,
                                           1,
                                           2,
                                           3,
                                           4,
                                           7,
                                           8,
                                           15,
                                           16,
                                           24,
                                           31,
                                           32,
                                           63,
                                           127,
                                           128,
                                           255,
                                           UINT64_MAX,
                                           UINT64_MAX - 1,
                                           UINT64_MAX - 6,
                                           UINT64_MAX - 125,
                                           top,
                                           top - 1,
                                           top + 1,
                                           top / 2,
                                           half,
                                           half - 1,
                                           2049,
                                           65520,
                                           0x1000001,
                                           0x8000008000000001,
                                           0x5555555555555555,
                                           0xFEDCBA9876543210};
    return integers[index] & width_mask(width);
  }
  const uint64_t smallest_normal = (uint64_t)1 << fraction_width(width);
  const double largest = float_from_bits(float_to_bits(INFINITY, width) - 1, width);
  const double below_one = float_from_bits(float_to_bits(1, width) - 1, width);
  const double floats[BOUNDARIES] = {0,
                                     1,
                                     -1,
                                     0.5,
                                     -0.5,
                                     1.5,
                                     2.5,
                                     -2.5,
                                     2,
                                     3,
                                     0.1,
                                     -0.7,
                                     3.14159265358979,
                                     7.25,
                                     -0.0,
                                     below_one,
                                     below_one / 2,
                                     1e-3,
                                     127,
                                     -128,
                                     255.5,
                                     2049,
                                     65504,
                                     -0x1p31,
                                     0x1p32 - 256,
                                     0x1p63,
                                     largest,
                                     -largest,
                                     float_from_bits(smallest_normal, width),
                                     -float_from_bits(smallest_normal / 2, width),
                                     INFINITY,
                                     NAN};
  return float_to_bits(floats[index], width);
}

typedef struct {
  char text[16];
} TypeName;

static TypeName type_name(Shape shape) {
  TypeName name;
  const Numeric numeric = shape.numeric;
  const int kind = numeric.kind == FLOATING ? 'f' : numeric.kind == BOOLEAN ? 'b' : 'u';
  snprintf(name.text, sizeof name.text, "%c%hhu_%hhu_%hhu", kind, (uint8_t)numeric.width,
           (uint8_t)numeric.components, (uint8_t)shape.columns);
  return name;
}

static Shape scalar_of(Numeric numeric) { return (Shape){{numeric.kind, numeric.width, 1}, 1}; }

/* A boolean is kept in the buffer as a word. */
static TypeName stored_name(Numeric numeric) {
  return type_name(scalar_of(numeric.kind == BOOLEAN ? U32 : numeric));
}

static uint32_t cells_in(Shape shape) { return shape.numeric.components * shape.columns; }

/* False for a type that does not exist. */
static bool parse_shape(const char **text, const uint32_t widths[2], Shape *shape) {
  const char kind = **text;
  char *end = NULL;
  uint32_t width = (uint32_t)strtoul(*text + 1, &end, 10);
  if (!width) width = widths[*end++ == 'V'];
  const uint32_t components = *end == 'x' ? (uint32_t)strtoul(end + 1, &end, 10) : 1;
  const uint32_t columns = *end == 'x' ? (uint32_t)strtoul(end + 1, &end, 10) : 1;
  *shape = (Shape){{kind == 'f'   ? FLOATING
                    : kind == 'b' ? BOOLEAN
                                  : UNSIGNED,
                    width, components},
                   columns};
  *text = end;
  return kind != 'f' || width > 8;
}

static bool parse_signature(const char *text, const uint32_t widths[2], Case *test) {
  bool exists = parse_shape(&text, widths, &test->members[test->member_count++]);
  while (*text) {
    Shape *shape = *text++ == '+' ? &test->members[test->member_count++]
                                  : &test->operands[test->operand_count++];
    exists = parse_shape(&text, widths, shape) && exists;
  }
  snprintf(test->label, sizeof test->label, "%s %s from %s", test->name,
           type_name(test->members[0]).text, type_name(test->operands[0]).text);
  return exists;
}

/* Makes %p<slot> point to a new slot. */
static uint32_t add_slot(Batch *batch, Numeric numeric) {
  const uint32_t slot = batch->slots.count;
  ARRAY_PUSH(batch->slots, numeric);
  text_format(&batch->body, "%%p%u = OpAccessChain %%to_%s %%buffer %%k0 %%record %%k%u\n", slot,
              stored_name(numeric).text, slot);
  return slot;
}

/* Returns n, for the value %t<n>. */
static uint32_t write_load(Batch *batch, Shape shape) {
  if (cells_in(shape) == 1) {
    const uint32_t slot = add_slot(batch, shape.numeric);
    text_format(&batch->body, "%%t%u = OpLoad %%%s %%p%u\n", ++batch->temporaries,
                stored_name(shape.numeric).text, slot);
    if (shape.numeric.kind != BOOLEAN) return batch->temporaries;
    text_format(&batch->body, "%%t%u = OpINotEqual %%b1_1_1 %%t%u %%k0\n", batch->temporaries + 1,
                batch->temporaries);
    return ++batch->temporaries;
  }
  const bool matrix = shape.columns > 1;
  const uint32_t count = matrix ? shape.columns : shape.numeric.components;
  uint32_t parts[4];
  for (uint32_t i = 0; i < count; i++) {
    parts[i] = write_load(batch, matrix ? (Shape){shape.numeric, 1} : scalar_of(shape.numeric));
  }
  text_format(&batch->body, "%%t%u = OpCompositeConstruct %%%s", ++batch->temporaries,
              type_name(shape).text);
  for (uint32_t i = 0; i < count; i++) text_format(&batch->body, " %%t%u", parts[i]);
  text_format(&batch->body, "\n");
  return batch->temporaries;
}

/* Stores the latest temporary. */
static void write_store(Batch *batch, Shape shape) {
  const uint32_t value = batch->temporaries;
  if (cells_in(shape) == 1) {
    if (shape.numeric.kind == BOOLEAN) {
      text_format(&batch->body, "%%t%u = OpSelect %%u32_1_1 %%t%u %%k1 %%k0\n",
                  ++batch->temporaries, value);
    }
    const uint32_t slot = add_slot(batch, shape.numeric);
    text_format(&batch->body, "OpStore %%p%u %%t%u\n", slot, batch->temporaries);
    return;
  }
  const bool matrix = shape.columns > 1;
  const Shape part = matrix ? (Shape){shape.numeric, 1} : scalar_of(shape.numeric);
  for (uint32_t i = 0; i < (matrix ? shape.columns : shape.numeric.components); i++) {
    text_format(&batch->body, "%%t%u = OpCompositeExtract %%%s %%t%u %u\n", ++batch->temporaries,
                type_name(part).text, value, i);
    write_store(batch, part);
  }
}

static void add_case(Batch *batch, Case test) {
  Text *body = &batch->body;
  const uint32_t id = FIRST_CASE_ID + batch->cases.count;
  const bool through_pointer = !strcmp(test.name, "Modf") || !strcmp(test.name, "Frexp");
  const bool is_struct = test.member_count == 2 && !through_pointer;
  const TypeName names[] = {type_name(test.members[0]), type_name(test.members[1])};
  uint32_t operands[MAX_CALCULATION_OPERANDS];
  test.first_slot = batch->slots.count;
  for (uint32_t i = 0; i < test.operand_count; i++) {
    operands[i] = write_load(batch, test.operands[i]);
  }
  test.first_result_slot = batch->slots.count;
  const bool core = starts_with(test.name, "Op");
  text_format(body, "%%%u = %s %%%s%s", id, core ? test.name : "OpExtInst", names[0].text,
              is_struct ? names[1].text : "");
  if (!core) text_format(body, " %%glsl %s", test.name);
  for (uint32_t i = 0; i < test.operand_count; i++) text_format(body, " %%t%u", operands[i]);
  if (through_pointer) text_format(body, " %%spare_%s", names[1].text);
  for (uint32_t i = 0; i < test.member_count; i++) {
    text_format(body, "\n%%t%u = ", ++batch->temporaries);
    if (is_struct) {
      text_format(body, "OpCompositeExtract %%%s %%%u %u\n", names[i].text, id, i);
    } else if (i) {
      text_format(body, "OpLoad %%%s %%spare_%s\n", names[i].text, names[i].text);
    } else {
      text_format(body, "OpCopyObject %%%s %%%u\n", names[i].text, id);
    }
    write_store(batch, test.members[i]);
  }
  /* One or two scalars are tried in every combination. */
  const uint32_t scalars = test.first_result_slot - test.first_slot;
  batch->records = scalars == 1 ? BOUNDARIES : scalars == 2 ? BOUNDARIES * BOUNDARIES : SAMPLES;
  ARRAY_PUSH(batch->cases, test);
}

static void add_cases(Batch *batch, const Family *family) {
  const uint32_t last_w = !strchr(family->signature, 'W') ? 8
                          : family->widths == UP_TO_32    ? 32
                                                          : 64;
  const uint32_t last_v = strchr(family->signature, 'V') ? 64 : 8;
  for (const char *name = family->names; *name; name += strspn(name, " ")) {
    const size_t length = strcspn(name, " ");
    for (uint32_t w = 8; w <= last_w; w *= 2) {
      for (uint32_t v = 8; v <= last_v; v *= 2) {
        Case test = {0};
        memcpy(test.name, name, length);
        if (family->widths == DISTINCT && v == w) continue;
        if (parse_signature(family->signature, (uint32_t[]){w, v}, &test)) add_case(batch, test);
      }
    }
    name += length;
  }
}

static void write_types(Text *text, ScalarKind kind, uint32_t width) {
  const TypeName scalar = type_name((Shape){{kind, width, 1}, 1});
  const char *name = scalar.text;
  if (kind == BOOLEAN) {
    text_format(text, "%%%s = OpTypeBool\n", name);
  } else {
    text_format(text, "%%%s = OpType%s %u %s\n", name, kind == FLOATING ? "Float" : "Int", width,
                kind == FLOATING ? "" : "0");
    text_format(text, "%%to_%s = OpTypePointer StorageBuffer %%%s\n", name, name);
    text_format(text, "%%private_%s = OpTypePointer Private %%%s\n", name, name);
    text_format(text, "%%spare_%s = OpVariable %%private_%s Private\n", name, name);
    text_format(text, "%%%s%s = OpTypeStruct %%%s %%%s\n", name, name, name, name);
  }
  if (kind == FLOATING) {
    text_format(text, "%%%su32_1_1 = OpTypeStruct %%%s %%u32_1_1\n", name, name);
  }
  for (uint32_t components = 2; components <= 4; components++) {
    const TypeName vector = type_name((Shape){{kind, width, components}, 1});
    text_format(text, "%%%s = OpTypeVector %%%s %u\n", vector.text, name, components);
    for (uint32_t columns = 2; kind == FLOATING && columns <= 4; columns++) {
      text_format(text, "%%%s = OpTypeMatrix %%%s %u\n",
                  type_name((Shape){{kind, width, components}, columns}).text, vector.text,
                  columns);
    }
  }
}

static void build_module(Batch *batch) {
  Text text = {0};
  text_format(
      &text,
      "OpCapability Shader OpCapability Int8 OpCapability Int16 OpCapability Int64\n"
      "OpCapability Float16 OpCapability Float64 OpCapability StorageBuffer8BitAccess\n"
      "OpCapability StorageBuffer16BitAccess OpExtension \"SPV_KHR_8bit_storage\"\n"
      "%%glsl = OpExtInstImport \"GLSL.std.450\" OpMemoryModel Logical GLSL450\n"
      "OpEntryPoint GLCompute %%main \"main\" %%id OpExecutionMode %%main LocalSize %d 1 1\n"
      "OpDecorate %%id BuiltIn GlobalInvocationId OpDecorate %%Block Block\n"
      "OpDecorate %%buffer DescriptorSet 0 OpDecorate %%buffer Binding 0\n"
      "OpMemberDecorate %%Block 0 Offset 0 OpDecorate %%Records ArrayStride %u\n",
      LOCAL_SIZE, batch->slots.count * SLOT_SIZE);
  for (uint32_t i = 0; i < batch->slots.count; i++) {
    text_format(&text, "OpMemberDecorate %%Record %u Offset %u\n", i, i * SLOT_SIZE);
  }
  write_types(&text, BOOLEAN, 1);
  for (uint32_t width = 8; width <= 64; width *= 2) write_types(&text, UNSIGNED, width);
  for (uint32_t width = 16; width <= 64; width *= 2) write_types(&text, FLOATING, width);
  for (uint32_t i = 0; i < batch->slots.count; i++) {
    text_format(&text, "%%k%u = OpConstant %%u32_1_1 %u\n", i, i);
  }
  text_format(&text, "%%Record = OpTypeStruct");
  FOR_EACH (const Numeric, slot, batch->slots) text_format(&text, " %%%s", stored_name(*slot).text);
  text_format(&text,
              "\n%%Records = OpTypeRuntimeArray %%Record %%Block = OpTypeStruct %%Records\n"
              "%%to_Block = OpTypePointer StorageBuffer %%Block\n"
              "%%buffer = OpVariable %%to_Block StorageBuffer\n"
              "%%to_id = OpTypePointer Input %%u32_3_1 %%id = OpVariable %%to_id Input\n"
              "%%void = OpTypeVoid %%Main = OpTypeFunction %%void\n"
              "%%main = OpFunction %%void None %%Main %%start = OpLabel\n"
              "%%ids = OpLoad %%u32_3_1 %%id %%record = OpCompositeExtract %%u32_1_1 %%ids 0\n"
              "%sOpReturn OpFunctionEnd\n",
              text_string(&batch->body));
  Environment environment = {0};
  Words words = {0};
  Error error;
  if (!environment_set_target(&environment, "vulkan1.1", &error) ||
      !decode_module(text.items, text.count, &environment, &words, &error) ||
      !module_read(&batch->module, &words, environment, &error)) {
    fail_msg("%s: %s", batch->cases.items[0].label, error.message);
  }
  ARRAY_FREE(words);
  ARRAY_FREE(text);
}

static uint8_t *slot_at(const Batch *batch, uint32_t record, uint32_t slot) {
  return batch->buffer.items + ((size_t)record * batch->slots.count + slot) * SLOT_SIZE;
}

static bool is_defined(const Calculation *calculation, const Cell *scalars) {
  const Cell *operands[MAX_CALCULATION_OPERANDS] = {scalars};
  for (uint32_t i = 1; i < calculation->operand_count; i++) {
    operands[i] = operands[i - 1] + cells_in(calculation->shapes[i - 1]);
  }
  Cell result[MAX_CELLS];
  return !calculation->calculate(calculation, ROUNDING_EXACT, operands, result) &&
         !first_undefined(result, cells_in(calculation->result));
}

/* A combination that is undefined gives way to a random one. Many boundary values together would
 * nearly always overflow, so every other random one is of modest values. */
static void fill_operands(const Batch *batch, const Case *test, const Calculation *calculation) {
  const uint32_t count = test->first_result_slot - test->first_slot;
  Random random = {test->first_slot};
  for (uint32_t record = 0; record < batch->records; record++) {
    Cell scalars[2 * MAX_CELLS] = {{0}};
    uint32_t attempt = 0;
    do {
      if (attempt == 1000) fail_msg("%s is never defined", test->label);
      for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = count <= 2 && !attempt
                                   ? (i ? record / BOUNDARIES : record % BOUNDARIES)
                                   : random_below(&random, record % 2 ? MODEST : BOUNDARIES);
        scalars[i].bits = boundary(batch->slots.items[test->first_slot + i], index);
      }
      attempt++;
    } while (!is_defined(calculation, scalars));
    for (uint32_t i = 0; i < count; i++) {
      write_scalar(slot_at(batch, record, test->first_slot + i), SLOT_SIZE, scalars[i].bits);
    }
  }
}

static double number_of(Numeric numeric, uint64_t bits) {
  return numeric.kind == FLOATING ? float_from_bits(bits, numeric.width)
                                  : (double)sign_extend(bits, MAX(numeric.width, 2U));
}

static void report_disagreement(Batch *batch, const Difference *difference, const Outcome *bounded,
                                Tally *tally) {
  const uint32_t position = difference->outputs[0].site.offset / SLOT_SIZE;
  const uint32_t slot = position % batch->slots.count;
  Case *test = &batch->cases.items[batch->cases.count - 1];
  while (test->first_slot > slot) test--;
  tally->disagreements++;
  if (++test->disagreements > 3) return;
  print_error("%s of", test->label);
  for (uint32_t i = test->first_slot; i < test->first_result_slot; i++) {
    const uint8_t *bytes = slot_at(batch, position / batch->slots.count, i);
    print_error(" %.17g", number_of(batch->slots.items[i], read_scalar(bytes, SLOT_SIZE)));
  }
  print_error(": scalar %u is %.17g give or take %g, but the driver says %.17g\n",
              slot - test->first_result_slot,
              number_of(batch->slots.items[slot], difference->outputs[0].bits),
              find_output(bounded, &difference->outputs[0].site)->error,
              number_of(batch->slots.items[slot], difference->outputs[1].bits));
}

static void compare_runs(Batch *batch, Tally *tally) {
  const Module *module = &batch->module;
  Inputs inputs = {.dispatch = {batch->records / LOCAL_SIZE}};
  ARRAY_PUSH(inputs.overrides,
             (BufferOverride){.size = batch->buffer.count, .bytes = batch->buffer.items});
  const RunRequest job = {module, section_start(module, SECTION_ENTRY_POINTS), &inputs};
  Outcome expected = {0};
  Outcome actual = {0};
  Error error;
  run_reference(&job, &expected);
  if (expected.verdict) fail_msg("%s: %s", batch->cases.items[0].label, expected.reason.message);
  Bounds bounds = {0};
  measure_bounds(&job, &bounds);
  /* That would excuse every difference. */
  assert_false(bounds.unbounded);
  if (!run_vulkan(module, job.entry_point, &inputs, (VulkanOptions){0}, &actual, NULL, &error)) {
    fail_msg("%s", error.message);
  }
  Differences differences = {0};
  if (actual.verdict) {
    print_error("%s and its family: %s\n", batch->cases.items[0].label, actual.reason.message);
    tally->disagreements++;
  } else {
    find_differences(&expected, &actual, &differences);
    excuse_differences(&bounds, TRUST_FULLY, &differences);
  }
  FOR_EACH (const Difference, difference, differences) {
    if (difference->severity == DIFFERENCE_FLOAT_ONLY) {
      tally->sensitive++;
    } else {
      report_disagreement(batch, difference, bounds.runs.items, tally);
    }
  }
  tally->outputs += expected.outputs.count;
  ARRAY_FREE(differences);
  bounds_free(&bounds);
  outcome_free(&expected);
  outcome_free(&actual);
  inputs_free(&inputs);
}

static void run_family(const Family *family, Tally *tally) {
  Batch batch = {0};
  add_cases(&batch, family);
  build_module(&batch);
  ARRAY_RESIZE(batch.buffer, batch.records * batch.slots.count * SLOT_SIZE);
  memset(batch.buffer.items, 0xCD, batch.buffer.count);
  for (uint32_t i = 0; i < batch.cases.count; i++) {
    const Handle at = definition_of(&batch.module, FIRST_CASE_ID + i);
    Calculation calculation;
    assert_true(prepare_calculation(&batch.module, at, &calculation));
    (opcode_at(&batch.module, at) == SpvOpExtInst ? tally->glsl
                                                  : tally->opcodes)[calculation.number] = true;
    fill_operands(&batch, &batch.cases.items[i], &calculation);
  }
  tally->cases += batch.cases.count;
  compare_runs(&batch, tally);
  module_free(&batch.module);
  ARRAY_FREE(batch.cases);
  ARRAY_FREE(batch.slots);
  ARRAY_FREE(batch.body);
  ARRAY_FREE(batch.buffer);
}

static void assert_covered(const Enumerant *names, const bool *covered, uint32_t first,
                           uint32_t last) {
  for (const Enumerant *name = names; name->name; name++) {
    if (name->value >= first && name->value <= last && !covered[name->value]) {
      fail_msg("%s is not covered", name->name);
    }
  }
}

static void the_interpreter_agrees_with_lavapipe(void **state) {
  (void)state;
  if (!use_current_lavapipe()) skip();
  /* Wider vectors meet the bug of findings/lavapipe/round-even.spvasm. */
  setenv("LP_NATIVE_VECTOR_WIDTH", "128", true);
  Tally tally = {0};
  for (size_t i = 0; i < LENGTH(families); i++) run_family(&families[i], &tally);
  print_message("%u cases, %u results, %u of which differ within their error bounds\n", tally.cases,
                tally.outputs, tally.sensitive);
  /* The gaps are for pointers, kernels, fragment inputs and the reserved IMix. */
  assert_covered(opcode_names, tally.opcodes, SpvOpConvertFToU, SpvOpQuantizeToF16);
  assert_covered(opcode_names, tally.opcodes, SpvOpBitcast, SpvOpIsInf);
  assert_covered(opcode_names, tally.opcodes, SpvOpLogicalEqual, SpvOpBitCount);
  assert_covered(glsl_names, tally.glsl, GLSLstd450Round, GLSLstd450FMix);
  assert_covered(glsl_names, tally.glsl, GLSLstd450Step, GLSLstd450FindUMsb);
  assert_covered(glsl_names, tally.glsl, GLSLstd450NMin, GLSLstd450NClamp);
  assert_int_equal(tally.disagreements, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_interpreter_agrees_with_lavapipe)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
