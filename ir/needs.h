/* What a module's instructions need: capabilities, and a version or an extension. It comes from the
 * grammar and from the rules that the grammar cannot express. */
#ifndef SPVMORPH_IR_NEEDS_H
#define SPVMORPH_IR_NEEDS_H

#include "ir/grammar.h"
#include "ir/module.h"

typedef enum {
  NEED_CHECKED,   /* A validator rejects the module unless it is met. */
  NEED_UNCHECKED, /* SPIR-V or Vulkan demands it, but validators may not notice. */
  NEED_POSSIBLE,  /* It cannot be ruled out. A module that does not meet it is not at fault. */
} Certainty;

typedef struct {
  Handle instruction;
  Certainty certainty;
  const char *cause; /* What about the instruction needs it, such as "a 64-bit integer type". */
  Alternatives capabilities;
  /* In place of capabilities: an item that the module's version lacks, so that it needs one of the
   * item's extensions. */
  const GrammarItem *item;
} Need;

typedef struct {
  /* Each distinct need once, with the first instruction that has it. */
  ARRAY(Need) list;
  /* The first instruction with an opcode, enumerant or instruction set that the grammar lacks. */
  Handle unknown;
} Needs;

/* Free the list. */
Needs list_needs(const Module *module);
bool is_met(const Module *module, const Need *need);
/* Whether two needs ask for the same. */
bool is_same_need(const Need *a, const Need *b);
/* Appends what would meet it, such as "Geometry or Tessellation". */
void describe_need(const Need *need, Text *text);

#endif
