/* A module in memory: a pool of instructions, linked in their order, with operands as SPIR-V
 * encodes them. What is read and not edited is written back word for word.
 *
 * Handles and ids stay good for the module's life; pointers into it only until the next edit.
 * Edits mark the analyses that they affect as stale, and the next query recomputes those. */
#ifndef SPVMORPH_IR_MODULE_H
#define SPVMORPH_IR_MODULE_H

#include <spirv/unified1/spirv.h>

#include "ir/environment.h"

typedef uint32_t Id;
/* An instruction. Those that were read are numbered from 1 in their order, and new ones follow.
 * Handle 0 is no instruction: it reads as an OpNop, so that queries about it need no guard. */
typedef uint32_t Handle;

typedef struct {
  uint32_t word;
  bool is_id;
} Operand;

typedef struct {
  const Operand *items;
  uint32_t count;
} Operands;

typedef ARRAY(Operand) OperandList;

#define ID(id) ((Operand){(id), true})
#define LITERAL(word) ((Operand){(uint32_t)(word), false})
/* C leaves the order of the arguments open: at most one may make an instruction or an id. */
#define OPERANDS(...) \
  ((Operands){(const Operand[]){__VA_ARGS__}, (uint32_t)LENGTH(((const Operand[]){__VA_ARGS__}))})
#define NO_OPERANDS ((Operands){NULL, 0})

typedef enum {
  SECTION_CAPABILITIES,
  SECTION_EXTENSIONS,
  SECTION_IMPORTS,
  SECTION_MEMORY_MODEL,
  SECTION_ENTRY_POINTS,
  SECTION_EXECUTION_MODES,
  SECTION_DEBUG,
  SECTION_ANNOTATIONS,
  SECTION_GLOBALS,
  SECTION_FUNCTIONS,
  SECTION_COUNT
} Section;

typedef struct {
  SpvOp opcode;
  Id type, result;
  uint32_t first_operand, operand_count; /* The words after the type and the result. */
  Handle previous, next;
  Id block, function; /* Those that it is in or starts; 0 outside any. */
  Section section;
  bool removed;
  bool unshared; /* A constant that interning must not hand out. */
} Instruction;

typedef struct {
  Environment environment;
  uint32_t version, generator, bound, schema;
  uint32_t seed_count; /* How many instructions were read. */
  ARRAY(Instruction) instructions;
  OperandList operands;
  Words definitions;                 /* By id. */
  Handle section_end[SECTION_COUNT]; /* The last instruction in or before each section. */
  struct Analyses *analyses;
} Module;

/* The words must parse, but need not be valid. The module needs freeing even on failure. */
bool module_read(Module *module, const Words *words, Environment environment, Error *error);
/* Replaces `words`. */
void module_write(const Module *module, Words *words);
/* `copy` is zeroed or a module, whose storage is reused. */
void module_copy(Module *copy, const Module *module);
void module_free(Module *module);
uint32_t instruction_count(const Module *module);

static inline const Instruction *instruction_at(const Module *module, Handle handle) {
  return &module->instructions.items[handle];
}

static inline SpvOp opcode_at(const Module *module, Handle handle) {
  return instruction_at(module, handle)->opcode;
}

static inline bool is_between(SpvOp opcode, SpvOp first, SpvOp last) {
  return opcode >= first && opcode <= last;
}

static inline Id result_at(const Module *module, Handle handle) {
  return instruction_at(module, handle)->result;
}

static inline Id type_at(const Module *module, Handle handle) {
  return instruction_at(module, handle)->type;
}

static inline Id block_at(const Module *module, Handle handle) {
  return instruction_at(module, handle)->block;
}

static inline Id function_at(const Module *module, Handle handle) {
  return instruction_at(module, handle)->function;
}

static inline Operands operands_at(const Module *module, Handle handle) {
  const Instruction *instruction = instruction_at(module, handle);
  return (Operands){module->operands.items + instruction->first_operand,
                    instruction->operand_count};
}

/* 0 past the end. */
static inline uint32_t operand_at(const Module *module, Handle handle, uint32_t index) {
  const Operands operands = operands_at(module, handle);
  return index < operands.count ? operands.items[index].word : 0;
}

/* 0 for an id that nothing defines. */
static inline Handle definition_of(const Module *module, Id id) {
  return id < module->definitions.count ? module->definitions.items[id] : 0;
}

static inline SpvOp opcode_of(const Module *module, Id id) {
  return opcode_at(module, definition_of(module, id));
}

static inline Id type_of(const Module *module, Id id) {
  return type_at(module, definition_of(module, id));
}

static inline uint32_t operand_of(const Module *module, Id id, uint32_t index) {
  return operand_at(module, definition_of(module, id), index);
}

static inline bool is_from_seed(const Module *module, Handle handle) {
  return handle <= module->seed_count;
}

static inline bool is_global(const Module *module, Id id) {
  return instruction_at(module, definition_of(module, id))->section == SECTION_GLOBALS;
}

static inline Handle next_of(const Module *module, Handle handle) {
  return instruction_at(module, handle)->next;
}

bool has_operands(const Module *module, Handle handle, Operands wanted);
bool has_id_operand(const Module *module, Handle handle, Id id);

/* Appends the string that starts at operand `index`, and returns the index after it. */
uint32_t string_at(const Module *module, Handle handle, uint32_t index, Text *text);
bool string_starts_with(const Module *module, Handle handle, uint32_t index, const char *prefix);

#define FOR_EACH_WHILE(handle, module, start, field, value)                                 \
  for (Handle handle = (start); handle && instruction_at(module, handle)->field == (value); \
       handle = next_of(module, handle))
#define FOR_EACH_IN_MODULE(handle, module) \
  for (Handle handle = next_of(module, 0); handle; handle = next_of(module, handle))
#define FOR_EACH_IN_SECTION(handle, module, wanted) \
  FOR_EACH_WHILE (handle, module, section_start(module, wanted), section, wanted)
/* From OpFunction to OpFunctionEnd. */
#define FOR_EACH_IN_FUNCTION(handle, module, id) \
  FOR_EACH_WHILE (handle, module, definition_of(module, id), function, id)
/* From the label to the terminator. */
#define FOR_EACH_IN_BLOCK(handle, module, id) \
  FOR_EACH_WHILE (handle, module, definition_of(module, id), block, id)

/* Each operand that is an id. The type and the result are no operands. */
#define FOR_EACH_ID_OPERAND(id, module, handle) \
  for (Id id = 0, id##_index = 0; next_id_operand(module, handle, &id##_index, &id);)

static inline bool next_id_operand(const Module *module, Handle handle, uint32_t *index, Id *id) {
  for (const Operands operands = operands_at(module, handle); *index < operands.count;) {
    const Operand operand = operands.items[(*index)++];
    *id = operand.word;
    if (operand.is_id) return true;
  }
  return false;
}

static inline Handle section_start(const Module *module, Section section) {
  return next_of(module, section == SECTION_CAPABILITIES ? 0 : module->section_end[section - 1]);
}

/* Editing. Operands that are passed in must not point into the module. */

Id module_fresh_id(Module *module);
Handle module_append(Module *module, Section section, SpvOp opcode, Id type, Id result,
                     Operands operands);
/* Inserts into a function. A label takes the rest of the block that it lands in. */
Handle module_insert(Module *module, Handle before, SpvOp opcode, Id type, Id result,
                     Operands operands);
/* Moves an instruction of a function, into any. The rest of a label's block must be moved
 * after it. */
void module_move(Module *module, Handle handle, Handle before);
/* The removed instruction keeps its links, so a loop over the module may go on from it. */
void module_remove(Module *module, Handle handle);
void module_set_operand(Module *module, Handle handle, uint32_t index, uint32_t word);
/* As the instruction's type and among its operands. */
void module_replace_id(Module *module, Handle handle, Id from, Id to);
void module_add_operands(Module *module, Handle handle, Operands operands);
void module_add_string(Module *module, Handle handle, const char *text);
void module_rewrite(Module *module, Handle handle, SpvOp opcode, Id type, Operands operands);
void module_unshare(Module *module, Id constant);

#endif
