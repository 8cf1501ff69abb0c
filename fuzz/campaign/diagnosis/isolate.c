#include "fuzz/campaign/diagnosis/isolate.h"

#include "ir/encoding.h"
#include "ir/opcodes.h"

/* The inputs are so many vectors of integers, and then as many of floats. */
enum { EVALUATIONS = 4, INPUTS = 8, VECTOR_BYTES = 16, FIRST_WITH_GLOBAL_INTERFACE = 0x10400 };

typedef struct {
  const Module *module;
  Handle instruction;
  Isolation isolation;
  Text globals, code;
} Isolator;

typedef struct {
  char text[8];
} TypeName;

static TypeName name_of(Numeric numeric) {
  static const char letters[] = {
      [BOOLEAN] = 'b', [SIGNED] = 'i', [UNSIGNED] = 'u', [FLOATING] = 'f'};
  return (TypeName){{'%', letters[numeric.kind], (char)('0' + numeric.components)}};
}

static bool has_type_name(Numeric numeric) { return numeric.kind && numeric.components <= 4; }

static Numeric as_words(Numeric numeric) {
  return (Numeric){numeric.kind == FLOATING ? FLOATING : UNSIGNED, 32, numeric.components};
}

/* Defines %NAME. */
static void read_input(Isolator *isolator, Numeric numeric, uint32_t input, const char *name) {
  static const char *const selections[] = {"", "0", "0 1", "0 1 2", "0 1 2 3"};
  Text *code = &isolator->code;
  const TypeName words = name_of(as_words(numeric));
  const char kind = words.text[1];
  text_format(code, "%%%s_at = OpAccessChain %%to_%c4 %%in %%n%u %%%s_4 = OpLoad %%%c4 %%%s_at\n",
              name, kind, input % INPUTS + (kind == 'f' ? INPUTS : 0), name, kind, name);
  text_format(code, "%%%s_words = %s %s %%%s_4 ", name,
              numeric.components == 1 ? "OpCompositeExtract" : "OpVectorShuffle", words.text, name);
  if (numeric.components > 1) text_format(code, "%%%s_4 ", name);
  text_format(code, "%s\n%%%s = %s %s %%%s_words", selections[numeric.components], name,
              numeric.kind == BOOLEAN  ? "OpULessThan"
              : numeric.kind == SIGNED ? "OpBitcast"
                                       : "OpCopyObject",
              name_of(numeric).text, name);
  text_format(code, numeric.kind == BOOLEAN ? " %%half%u\n" : "\n", numeric.components);
}

static void declare_constant(Isolator *isolator, Numeric numeric, uint64_t bits, const char *name) {
  Text *globals = &isolator->globals;
  const TypeName scalar = name_of((Numeric){numeric.kind, numeric.width, 1});
  text_format(globals, "%%%s%s = OpConstant %s !%u\n", name, numeric.components > 1 ? "_1" : "",
              scalar.text, (uint32_t)bits);
  if (numeric.components == 1) return;
  text_format(globals, "%%%s = OpConstantComposite %s", name, name_of(numeric).text);
  for (uint32_t i = 0; i < numeric.components; i++) text_format(globals, " %%%s_1", name);
  text_format(globals, "\n");
}

/* Defines %resultTURN. */
static bool evaluate(Isolator *isolator, uint32_t turn) {
  const Module *module = isolator->module;
  const Handle instruction = isolator->instruction;
  const Operation operation = operation_at(module, instruction);
  const Numeric result = type_info(module, type_at(module, instruction)).numeric;
  const Operands operands = operands_at(module, instruction);
  Text line = {0};
  Text name = {0};
  text_format(&line, "%%result%u = %s %s", turn,
              enumerant_name(opcode_names, opcode_at(module, instruction)), name_of(result).text);
  if (operation >= FIRST_EXTENDED) text_format(&line, " %%glsl %s", operation_name(operation));
  bool is_simple = true;
  for (uint32_t i = first_row_operand(operation); is_simple && i < operands.count; i++) {
    const Id id = operands.items[i].word;
    const Numeric numeric = operands.items[i].is_id ? numeric_of(module, id) : (Numeric){0};
    uint64_t bits = 0;
    is_simple = has_type_name(numeric);
    name.count = 0;
    text_format(&name, "operand%u_%u", turn, i);
    text_format(&line, " %%%s", name.items);
    if (!is_simple) continue;
    if (isolator->isolation == ISOLATE_WITH_CONSTANTS && numeric.width == 32 &&
        constant_bits(module, id, &bits)) {
      declare_constant(isolator, numeric, bits, name.items);
    } else {
      /* The last turn has equal operands, which tell < from <=. */
      read_input(isolator, numeric, 2 * turn + (turn + 1 < EVALUATIONS ? i : 0), name.items);
    }
  }
  name.count = 0;
  text_format(&name, "result%u", turn);
  if (isolator->isolation == ISOLATE_NOTHING) {
    read_input(isolator, result, turn, name.items);
  } else {
    text_format(&isolator->code, "%s\n", line.items);
  }
  ARRAY_FREE(line);
  ARRAY_FREE(name);
  return is_simple;
}

static void write_output(Isolator *isolator, Numeric result, uint32_t turn, bool is_compute) {
  Text *code = &isolator->code;
  const uint32_t size = result.components;
  text_format(code, "%%word%u = ", turn);
  if (result.kind == BOOLEAN) {
    text_format(code, "OpSelect %%u%u %%result%u %%half%u %%none%u\n", size, turn, size, size);
  } else {
    text_format(code, "%s %s %%result%u\n", result.kind == SIGNED ? "OpBitcast" : "OpCopyObject",
                name_of(as_words(result)).text, turn);
  }
  if (is_compute) {
    text_format(code, "%%out%u = OpAccessChain %%to_output %%out %%n%u\n", turn, turn);
  } else {
    text_format(&isolator->globals, "%%out%u = OpVariable %%to_output Output\n", turn);
  }
  text_format(code, "OpStore %%out%u %%word%u\n", turn, turn);
}

static void write_preamble(const Module *module, SpvExecutionModel stage, Text *text) {
  const bool is_compute = stage == SpvExecutionModelGLCompute;
  const bool lists_all = module->version >= FIRST_WITH_GLOBAL_INTERFACE;
  text_format(text,
              "; Version: 1.%u\nOpCapability Shader\n"
              "OpExtension \"SPV_KHR_storage_buffer_storage_class\"\n"
              "%%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450\n"
              "OpEntryPoint %s %%main \"main\" %s %s\n%s\n",
              module->version >> 8 & 0xFF, enumerant_name(execution_model_names, stage),
              lists_all ? "%in" : "",
              !is_compute ? "%out0 %out1 %out2 %out3"
              : lists_all ? "%out"
                          : "",
              is_compute                           ? "OpExecutionMode %main LocalSize 1 1 1"
              : stage == SpvExecutionModelFragment ? "OpExecutionMode %main OriginUpperLeft"
                                                   : "");
  text_format(text,
              "OpDecorate %%inputs Block\nOpDecorate %%in DescriptorSet 0\n"
              "OpDecorate %%in Binding 0\n");
  for (uint32_t i = 0; i < 2 * INPUTS; i++) {
    text_format(text, "OpMemberDecorate %%inputs %u Offset %u\n", i, i * VECTOR_BYTES);
  }
  if (is_compute) {
    text_format(text,
                "OpDecorate %%outputs Block\nOpDecorate %%out DescriptorSet 0\n"
                "OpDecorate %%out Binding 1\n");
  }
  for (uint32_t i = 0; i < EVALUATIONS; i++) {
    if (is_compute) {
      text_format(text, "OpMemberDecorate %%outputs %u Offset %u\n", i, i * VECTOR_BYTES);
    } else {
      text_format(text, "OpDecorate %%out%u Location %u\n", i, i);
    }
  }
}

static void declare_types(Isolator *isolator, Numeric result, bool is_compute) {
  enum { HALF_OF_INPUTS = 12 };
  Text *text = &isolator->globals;
  text_format(text,
              "%%void = OpTypeVoid %%function = OpTypeFunction %%void %%b1 = OpTypeBool\n"
              "%%i1 = OpTypeInt 32 1 %%u1 = OpTypeInt 32 0 %%f1 = OpTypeFloat 32\n");
  for (uint32_t size = 1; size <= 4; size++) {
    for (const char *kind = "biuf"; size > 1 && *kind; kind++) {
      text_format(text, "%%%c%u = OpTypeVector %%%c1 %u\n", *kind, size, *kind, size);
    }
    const char name[] = {'h', 'a', 'l', 'f', (char)('0' + size), '\0'};
    declare_constant(isolator, (Numeric){UNSIGNED, 32, size}, HALF_OF_INPUTS, name);
    text_format(text, "%%none%u = OpConstantNull %%u%u\n", size, size);
  }
  for (uint32_t i = 0; i < 2 * INPUTS; i++) text_format(text, "%%n%u = OpConstant %%u1 %u\n", i, i);
  text_format(text, "%%inputs = OpTypeStruct");
  for (uint32_t i = 0; i < 2 * INPUTS; i++) text_format(text, i < INPUTS ? " %%u4" : " %%f4");
  const TypeName output = name_of(as_words(result));
  text_format(
      text,
      "\n%%to_inputs = OpTypePointer Uniform %%inputs %%in = OpVariable %%to_inputs Uniform\n"
      "%%to_u4 = OpTypePointer Uniform %%u4 %%to_f4 = OpTypePointer Uniform %%f4\n"
      "%%to_output = OpTypePointer %s %s\n",
      is_compute ? "StorageBuffer" : "Output", output.text);
  if (!is_compute) return;
  text_format(text,
              "%%outputs = OpTypeStruct %s %s %s %s\n"
              "%%to_outputs = OpTypePointer StorageBuffer %%outputs\n"
              "%%out = OpVariable %%to_outputs StorageBuffer\n",
              output.text, output.text, output.text, output.text);
}

bool isolate_operation(const Module *module, Handle instruction, Isolation isolation,
                       Words *shader) {
  const Numeric result = type_info(module, type_at(module, instruction)).numeric;
  if (opcode_info(operation_at(module, instruction))->effect > EFFECT_PARTIAL ||
      !has_type_name(result)) {
    return false;
  }
  const SpvExecutionModel stage =
      operand_at(module, section_start(module, SECTION_ENTRY_POINTS), 0);
  const bool is_compute = stage == SpvExecutionModelGLCompute;
  Isolator isolator = {module, instruction, isolation};
  write_preamble(module, stage, &isolator.globals);
  declare_types(&isolator, result, is_compute);
  bool made = true;
  for (uint32_t turn = 0; made && turn < EVALUATIONS; turn++) {
    made = evaluate(&isolator, turn);
    write_output(&isolator, result, turn, is_compute);
  }
  Text *text = &isolator.globals;
  text_format(
      text,
      "%%main = OpFunction %%void None %%function %%entry = OpLabel\n%sOpReturn OpFunctionEnd\n",
      isolator.code.items);
  Environment environment = module->environment;
  Error ignored;
  made = made && decode_module(text->items, text->count, &environment, shader, &ignored);
  ARRAY_FREE(isolator.globals);
  ARRAY_FREE(isolator.code);
  return made;
}
