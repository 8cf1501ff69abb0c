/* A Module from and to its words. */
#include "ir/analyses.h"
#include "ir/encoding.h"
#include "ir/limits.h"
#include "ir/module.h"
#include "ir/source_language.h"
#include "ir/validator.h"

typedef struct {
  Module *module;
  Section section;
  OperandList operands;
  const uint32_t *next; /* The instruction as it was given, with its source language. */
} Reader;

/* The earliest section that an instruction can be in. */
static Section section_of(const spv_parsed_instruction_t *instruction) {
  switch (instruction->opcode) {
    case SpvOpExtension: return SECTION_EXTENSIONS;
    case SpvOpExtInstImport: return SECTION_IMPORTS;
    case SpvOpMemoryModel: return SECTION_MEMORY_MODEL;
    case SpvOpEntryPoint: return SECTION_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: return SECTION_EXECUTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed: return SECTION_DEBUG;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
    case SpvOpDecorationGroup:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate: return SECTION_ANNOTATIONS;
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpTypeForwardPointer: return SECTION_GLOBALS;
    case SpvOpFunction: return SECTION_FUNCTIONS;
    default: return instruction->result_id ? SECTION_GLOBALS : SECTION_CAPABILITIES;
  }
}

static bool is_id_operand(spv_operand_type_t type) {
  return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
         type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID || type == SPV_OPERAND_TYPE_SCOPE_ID;
}

static spv_result_t read_instruction(void *context, const spv_parsed_instruction_t *parsed) {
  Reader *reader = context;
  if (parsed->result_id >= reader->module->bound) return SPV_ERROR_INVALID_ID;
  reader->operands.count = 0;
  const unsigned first = (parsed->type_id ? 1U : 0U) + (parsed->result_id ? 1U : 0U);
  for (unsigned i = first; i < parsed->num_operands; i++) {
    const spv_parsed_operand_t *operand = &parsed->operands[i];
    for (unsigned word = 0; word < operand->num_words; word++) {
      ARRAY_PUSH(reader->operands,
                 (Operand){parsed->words[operand->offset + word], is_id_operand(operand->type)});
    }
  }
  if (parsed->opcode == SpvOpSource && reader->operands.count) {
    reader->operands.items[0].word = reader->next[1];
  }
  reader->next += parsed->num_words;
  const Section earliest = section_of(parsed);
  reader->section = MAX(reader->section, earliest);
  module_append(reader->module, reader->section, (SpvOp)parsed->opcode, parsed->type_id,
                parsed->result_id, (Operands){reader->operands.items, reader->operands.count});
  return SPV_SUCCESS;
}

bool module_read(Module *module, const Words *words, Environment environment, Error *error) {
  *module = (Module){.environment = environment, .analyses = allocate(1, sizeof(Analyses))};
  if (words->count < HEADER_WORDS) return FAIL(error, "the module has no header");
  module->version = words->items[HEADER_VERSION];
  module->generator = words->items[HEADER_GENERATOR];
  module->bound = words->items[HEADER_BOUND];
  module->schema = words->items[HEADER_WORDS - 1];
  if (!check_id_bound(module->bound, error)) return false;
  ARRAY_RESIZE(module->instructions, 1);
  ARRAY_RESERVE(module->operands, words->count);

  Reader reader = {.module = module, .next = words->items + HEADER_WORDS};
  Words copy = {0};
  const Words *hidden = hide_recent_languages(words, &copy);
  spv_context context = create_universal_context();
  spv_diagnostic diagnostic = NULL;
  const spv_result_t result = spvBinaryParse(context, &reader, hidden->items, hidden->count, NULL,
                                             read_instruction, &diagnostic);
  spvContextDestroy(context);
  ARRAY_FREE(copy);
  ARRAY_FREE(reader.operands);
  module->seed_count = module->instructions.count - 1;
  if (result != SPV_SUCCESS) {
    return diagnostic ? fail_with_diagnostic(diagnostic, error)
                      : FAIL(error, "an id is not below the id bound");
  }
  spvDiagnosticDestroy(diagnostic);
  return true;
}

void module_write(const Module *module, Words *words) {
  const uint32_t header[HEADER_WORDS] = {SpvMagicNumber, module->version, module->generator,
                                         module->bound, module->schema};
  words->count = 0;
  ARRAY_APPEND(*words, header, HEADER_WORDS);
  ARRAY_RESERVE(*words,
                HEADER_WORDS + (size_t)module->instructions.count * 3 + module->operands.count);
  uint32_t *out = words->items + HEADER_WORDS;
  FOR_EACH_IN_MODULE (handle, module) {
    const Instruction *instruction = instruction_at(module, handle);
    const Operands operands = operands_at(module, handle);
    uint32_t *start = out++;
    if (instruction->type) *out++ = instruction->type;
    if (instruction->result) *out++ = instruction->result;
    for (uint32_t i = 0; i < operands.count; i++) *out++ = operands.items[i].word;
    *start = (uint32_t)(out - start) << 16 | instruction->opcode;
  }
  words->count = (uint32_t)(out - words->items);
}
