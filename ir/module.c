#include "ir/module.h"

#include <assert.h>

#include "ir/analyses.h"

void module_copy(Module *copy, const Module *module) {
  Module reused = *module;
  reused.instructions = copy->instructions;
  reused.operands = copy->operands;
  reused.definitions = copy->definitions;
  ARRAY_COPY(reused.instructions, module->instructions);
  ARRAY_COPY(reused.operands, module->operands);
  ARRAY_COPY(reused.definitions, module->definitions);
  analyses_free(copy->analyses);
  reused.analyses = allocate(1, sizeof *reused.analyses);
  *copy = reused;
}

void module_free(Module *module) {
  ARRAY_FREE(module->instructions);
  ARRAY_FREE(module->operands);
  ARRAY_FREE(module->definitions);
  analyses_free(module->analyses);
  *module = (Module){0};
}

uint32_t instruction_count(const Module *module) {
  uint32_t count = 0;
  FOR_EACH_IN_MODULE (handle, module) count++;
  return count;
}

bool has_operands(const Module *module, Handle handle, Operands wanted) {
  const Operands operands = operands_at(module, handle);
  if (operands.count != wanted.count) return false;
  for (uint32_t i = 0; i < operands.count; i++) {
    if (operands.items[i].word != wanted.items[i].word) return false;
  }
  return true;
}

bool has_id_operand(const Module *module, Handle handle, Id id) {
  FOR_EACH_ID_OPERAND (operand_id, module, handle) {
    if (operand_id == id) return true;
  }
  return false;
}

static char character_at(const Module *module, Handle handle, uint32_t index, uint32_t offset) {
  return (char)(operand_at(module, handle, index + offset / 4) >> offset % 4 * 8);
}

uint32_t string_at(const Module *module, Handle handle, uint32_t index, Text *text) {
  for (uint32_t offset = 0;; offset++) {
    const char character = character_at(module, handle, index, offset);
    if (!character) return index + offset / 4 + 1;
    if (text) text_append(text, &character, 1);
  }
}

bool string_starts_with(const Module *module, Handle handle, uint32_t index, const char *prefix) {
  for (uint32_t offset = 0; prefix[offset]; offset++) {
    if (character_at(module, handle, index, offset) != prefix[offset]) return false;
  }
  return true;
}

static Instruction *edit(Module *module, Handle handle) {
  assert(handle);
  return &module->instructions.items[handle];
}

Id module_fresh_id(Module *module) { return module->bound++; }

static void link_after(Module *module, Handle handle, Handle previous) {
  Instruction *all = module->instructions.items;
  Instruction *instruction = &all[handle];
  instruction->previous = previous;
  instruction->next = all[previous].next;
  all[previous].next = handle;
  all[instruction->next].previous = handle;
  for (unsigned section = instruction->section; section < SECTION_COUNT; section++) {
    if (module->section_end[section] == previous) module->section_end[section] = handle;
  }
  const SpvOp opcode = instruction->opcode;
  const bool follows_function = all[previous].opcode == SpvOpFunctionEnd;
  instruction->function = opcode == SpvOpFunction ? instruction->result
                          : follows_function      ? 0
                                                  : all[previous].function;
  instruction->block = opcode == SpvOpLabel         ? instruction->result
                       : opcode == SpvOpFunctionEnd ? 0
                                                    : all[previous].block;
  analyses_note_edit(module, handle);
}

static void unlink_instruction(Module *module, Handle handle) {
  Instruction *all = module->instructions.items;
  all[all[handle].previous].next = all[handle].next;
  all[all[handle].next].previous = all[handle].previous;
  for (unsigned section = 0; section < SECTION_COUNT; section++) {
    if (module->section_end[section] == handle) module->section_end[section] = all[handle].previous;
  }
}

static Handle create(Module *module, Section section, SpvOp opcode, Id type, Id result,
                     Operands operands) {
  const Handle handle = module->instructions.count;
  ARRAY_PUSH(module->instructions, (Instruction){.opcode = opcode,
                                                 .type = type,
                                                 .result = result,
                                                 .first_operand = module->operands.count,
                                                 .operand_count = operands.count,
                                                 .section = section});
  ARRAY_APPEND(module->operands, operands.items, operands.count);
  if (result) {
    if (result >= module->definitions.count) ARRAY_RESIZE(module->definitions, (size_t)result + 1);
    module->definitions.items[result] = handle;
  }
  return handle;
}

Handle module_append(Module *module, Section section, SpvOp opcode, Id type, Id result,
                     Operands operands) {
  const Handle handle = create(module, section, opcode, type, result, operands);
  link_after(module, handle, module->section_end[section]);
  return handle;
}

/* Gives the instructions from `start` to the end of their block to another. */
static void hand_over_block(Module *module, Handle start, Id to) {
  for (Handle handle = start; block_at(module, handle); handle = next_of(module, handle)) {
    if (opcode_at(module, handle) == SpvOpLabel) break;
    edit(module, handle)->block = to;
  }
}

Handle module_insert(Module *module, Handle before, SpvOp opcode, Id type, Id result,
                     Operands operands) {
  assert(function_at(module, before));
  const Handle handle = create(module, SECTION_FUNCTIONS, opcode, type, result, operands);
  link_after(module, handle, instruction_at(module, before)->previous);
  if (opcode == SpvOpLabel) hand_over_block(module, before, result);
  return handle;
}

/* Dropping an operand affects the analyses as removing its instruction does. */
static void note_dropped_operands(Module *module, Handle handle) {
  edit(module, handle)->removed = true;
  analyses_note_edit(module, handle);
  edit(module, handle)->removed = false;
}

void module_move(Module *module, Handle handle, Handle before) {
  assert(handle != before);
  if (function_at(module, handle) != function_at(module, before)) {
    note_dropped_operands(module, handle);
  } else {
    analyses_note_position(module, handle);
  }
  unlink_instruction(module, handle);
  link_after(module, handle, instruction_at(module, before)->previous);
}

void module_remove(Module *module, Handle handle) {
  Instruction *instruction = edit(module, handle);
  assert(!instruction->removed);
  instruction->removed = true;
  analyses_note_edit(module, handle);
  unlink_instruction(module, handle);
  if (instruction->opcode == SpvOpLabel) {
    hand_over_block(module, instruction->next, block_at(module, instruction->previous));
  }
  if (instruction->result) module->definitions.items[instruction->result] = 0;
}

void module_set_operand(Module *module, Handle handle, uint32_t index, uint32_t word) {
  assert(index < instruction_at(module, handle)->operand_count);
  Operand *operand = &module->operands.items[edit(module, handle)->first_operand + index];
  if (operand->is_id && is_global_variable(module, operand->word)) {
    note_dropped_operands(module, handle);
  }
  operand->word = word;
  analyses_note_edit(module, handle);
}

void module_replace_id(Module *module, Handle handle, Id from, Id to) {
  if (type_at(module, handle) == from) {
    edit(module, handle)->type = to;
    analyses_note_edit(module, handle);
  }
  for (uint32_t i = 0; i < operands_at(module, handle).count; i++) {
    const Operand operand = operands_at(module, handle).items[i];
    if (operand.is_id && operand.word == from) module_set_operand(module, handle, i, to);
  }
}

void module_add_operands(Module *module, Handle handle, Operands operands) {
  Instruction *instruction = edit(module, handle);
  const uint32_t first = module->operands.count;
  ARRAY_RESERVE(module->operands, (size_t)first + instruction->operand_count);
  ARRAY_APPEND(module->operands, operands_at(module, handle).items, instruction->operand_count);
  ARRAY_APPEND(module->operands, operands.items, operands.count);
  instruction->first_operand = first;
  instruction->operand_count += operands.count;
  analyses_note_operands(module, handle, operands);
}

void module_add_string(Module *module, Handle handle, const char *text) {
  OperandList words = {0};
  ARRAY_RESIZE(words, strlen(text) / 4 + 1);
  for (size_t i = 0; text[i]; i++) {
    words.items[i / 4].word |= (uint32_t)(uint8_t)text[i] << i % 4 * 8;
  }
  module_add_operands(module, handle, (Operands){words.items, words.count});
  ARRAY_FREE(words);
}

void module_rewrite(Module *module, Handle handle, SpvOp opcode, Id type, Operands operands) {
  note_dropped_operands(module, handle);
  Instruction *instruction = edit(module, handle);
  instruction->opcode = opcode;
  instruction->type = type;
  instruction->operand_count = 0;
  module_add_operands(module, handle, operands);
}

void module_unshare(Module *module, Id constant) {
  edit(module, definition_of(module, constant))->unshared = true;
}
