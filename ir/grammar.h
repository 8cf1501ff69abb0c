/* Names, and what each opcode and enumerant needs, generated at build time from SPIRV-Headers'
 * grammar. */
#ifndef SPVMORPH_IR_GRAMMAR_H
#define SPVMORPH_IR_GRAMMAR_H

#include <stdbool.h>
#include <stdint.h>

/* A table of these ends with a null name. */
typedef struct {
  const char *name;
  uint32_t value;
} Enumerant;

extern const Enumerant opcode_names[], glsl_names[], capability_names[], dim_names[],
    execution_model_names[], execution_mode_names[], storage_class_names[], built_in_names[],
    decoration_names[], source_language_names[];

/* "unknown" for a value that the table lacks. */
const char *enumerant_name(const Enumerant *table, uint32_t value);
bool enumerant_value(const Enumerant *table, const char *name, uint32_t *value);

/* Declaring `capability` also declares `implied`. */
typedef struct {
  uint32_t capability, implied;
} Implication;

extern const Implication capability_implications[];
extern const uint32_t capability_implication_count;

/* Whether declaring the first declares the second. Every capability implies itself. */
bool capability_implies(uint32_t capability, uint32_t implied);

/* The other kinds of enumerant have the numbers after these. */
typedef enum {
  GRAMMAR_WORD = 1, /* An operand that is no enumerant. */
  GRAMMAR_OPCODE,
  GRAMMAR_GLSL,
  GRAMMAR_CAPABILITY,
  GRAMMAR_BUILT_IN,
  GRAMMAR_SCOPE,
  GRAMMAR_SEMANTICS,
  /* Flags on an operand's kind: each of its bits is an enumerant; it is the id of the value. */
  GRAMMAR_MASK = 1 << 14,
  GRAMMAR_BY_ID = 1 << 15,
} GrammarKind;

/* Any one of these capabilities will do. */
typedef struct {
  uint32_t count, items[12];
} Alternatives;

#define NEVER_CORE UINT32_MAX

/* An opcode, a GLSL.std.450 instruction or an enumerant. */
typedef struct {
  uint32_t kind, value;
  const char *name;
  uint32_t version; /* The first that has it without an extension. */
  Alternatives capabilities;
  const char *const *extensions; /* Any one of them provides it. Ends with null. */
  const uint16_t *operands;      /* The kinds of those that follow it. Ends with 0. */
} GrammarItem;

/* Sorted by kind and value. */
extern const GrammarItem grammar_items[];
extern const uint32_t grammar_item_count;

/* Null if the grammar lacks it. */
const GrammarItem *grammar_item(uint32_t kind, uint32_t value);
bool is_provided_by(const GrammarItem *item, const char *extension);

#endif
