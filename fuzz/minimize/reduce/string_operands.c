#include "fuzz/minimize/reduce/string_operands.h"

#include "fuzz/minimize/reduce/rewriter.h"

static const char non_semantic[] = "NonSemantic.";

/* Older headers lack it. */
enum { DECORATION_HOST_ACCESS = 6188 };
/* A longer number may be the author's own. */
enum { MAX_NEUTRAL_NUMBER = 99999 };

/* Adjacent strings, by the operand at which the first starts. */
typedef struct {
  uint32_t first, count;
} StringRun;

static StringRun strings_of_decoration(const Module *module, Handle handle, uint32_t index) {
  switch (operand_at(module, handle, index)) {
    case SpvDecorationLinkageAttributes:
    case SpvDecorationUserSemantic:
    case SpvDecorationUserTypeGOOGLE:
    case SpvDecorationClobberINTEL:
    case SpvDecorationMemoryINTEL: return (StringRun){index + 1, 1};
    case SpvDecorationMergeINTEL: return (StringRun){index + 1, 2};
    case DECORATION_HOST_ACCESS: return (StringRun){index + 2, 1};
    default: return (StringRun){0};
  }
}

static bool is_private_set(const Module *module, Handle import) {
  static const char *const registered[] = {
      "NonSemantic.Shader.DebugInfo.", "NonSemantic.DebugPrintf",    "NonSemantic.DebugBreak",
      "NonSemantic.ClspvReflection.",  "NonSemantic.VkspReflection", "NonSemantic.AuxData"};
  for (size_t i = 0; i < LENGTH(registered); i++) {
    if (string_starts_with(module, import, 0, registered[i])) return false;
  }
  return string_starts_with(module, import, 0, non_semantic);
}

static StringRun strings_of(const Module *module, Handle handle) {
  switch (opcode_at(module, handle)) {
    case SpvOpString:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpModuleProcessed:
    case SpvOpTypeOpaque:
    case SpvOpAsmTargetINTEL: return (StringRun){0, 1};
    case SpvOpName: return (StringRun){1, 1};
    case SpvOpMemberName:
    case SpvOpEntryPoint: return (StringRun){2, 1};
    case SpvOpAsmINTEL: return (StringRun){2, 2};
    case SpvOpSource: return (StringRun){3, operands_at(module, handle).count > 3};
    case SpvOpExtension: return (StringRun){0, !string_starts_with(module, handle, 0, "SPV_")};
    case SpvOpExtInstImport: return (StringRun){0, is_private_set(module, handle)};
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString: return strings_of_decoration(module, handle, 1);
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString: return strings_of_decoration(module, handle, 2);
    default: return (StringRun){0};
  }
}

StringOperand next_string(const Module *module, StringOperand string) {
  if (string.ordinal + 1 < strings_of(module, string.handle).count) {
    return (StringOperand){string.handle, string.ordinal + 1};
  }
  Handle handle = next_of(module, string.handle);
  while (handle && !strings_of(module, handle).count) handle = next_of(module, handle);
  return (StringOperand){handle};
}

/* The prefix of an instruction set fills three words. */
static uint32_t start_of(const Module *module, StringOperand string) {
  if (opcode_at(module, string.handle) == SpvOpExtInstImport) return sizeof non_semantic / 4;
  const uint32_t first = strings_of(module, string.handle).first;
  return string.ordinal ? string_at(module, string.handle, first, NULL) : first;
}

void read_string(const Module *module, StringOperand string, Text *text) {
  text->count = 0;
  text_append(text, "", 0);
  string_at(module, string.handle, start_of(module, string), text);
}

void write_string(Module *module, StringOperand string, const char *text) {
  const Operands old = operands_at(module, string.handle);
  const uint32_t start = start_of(module, string);
  const uint32_t end = MIN(string_at(module, string.handle, start, NULL), old.count);
  OperandList operands = {0};
  ARRAY_APPEND(operands, old.items, MIN(start, old.count));
  ARRAY_RESIZE(operands, start + strlen(text) / 4 + 1);
  for (size_t i = 0; text[i]; i++) {
    operands.items[start + i / 4].word |= (uint32_t)(uint8_t)text[i] << i % 4 * 8;
  }
  ARRAY_APPEND(operands, old.items + end, old.count - end);
  if (operands.count > old.count) {
    set_operands(module, string.handle, operands);
    return;
  }
  /* In place, or else each cut of a long text would leave a copy of it in the module's pool. */
  Instruction *instruction = &module->instructions.items[string.handle];
  memcpy(module->operands.items + instruction->first_operand, operands.items,
         operands.count * sizeof *operands.items);
  instruction->operand_count = operands.count;
  ARRAY_FREE(operands);
}

void neutral_name(uint32_t number, Text *name) {
  name->count = 0;
  if (number) {
    text_format(name, "n%u", MIN(number, (uint32_t)MAX_NEUTRAL_NUMBER));
  } else {
    text_format(name, "main");
  }
}

bool is_neutral_name(const Text *text, uint32_t *number) {
  const char *name = text_string(text);
  uint64_t parsed = 0;
  const bool neutral =
      strcmp(name, "main") == 0 ||
      (name[0] == 'n' && name[1] != '0' && parse_unsigned(name + 1, MAX_NEUTRAL_NUMBER, &parsed));
  *number = (uint32_t)parsed;
  return neutral;
}

uint32_t unmasked_length(const Text *text) {
  uint32_t length = 0;
  FOR_EACH (const char, character, *text) length += *character != FILLER;
  return length;
}

uint32_t measure_strings(const Module *module) {
  uint32_t size = 0;
  Text text = {0};
  FOR_EACH_STRING (string, module) {
    read_string(module, string, &text);
    uint32_t number = 0;
    if (text.count) {
      size += is_neutral_name(&text, &number) ? number != 0 : 2 + unmasked_length(&text);
    }
  }
  ARRAY_FREE(text);
  return size;
}
