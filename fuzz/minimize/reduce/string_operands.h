/* The strings of a module that may hold its author's text or names. It needs no valid module. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_STRING_OPERANDS_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_STRING_OPERANDS_H

#include "base/text.h"
#include "ir/module.h"

typedef struct {
  Handle handle;
  uint32_t ordinal; /* Among the instruction's strings: 0 or 1. */
} StringOperand;

/* What stands for a character that has to be there, but may be any. */
enum { FILLER = 'x' };

/* The string after `string`, or the first after a zeroed one. Its handle is 0 at the end. Names of
 * standard extensions and instruction sets are left out. */
StringOperand next_string(const Module *module, StringOperand string);

#define FOR_EACH_STRING(string, module)                                               \
  for (StringOperand string = next_string(module, (StringOperand){0}); string.handle; \
       string = next_string(module, string))

/* Replaces `text`. An instruction set's name is read and written without "NonSemantic.". */
void read_string(const Module *module, StringOperand string, Text *text);
void write_string(Module *module, StringOperand string, const char *text);

/* Neutral names are numbered: "main" is 0, and "n1", "n2" and so on follow. */
void neutral_name(uint32_t number, Text *name);
bool is_neutral_name(const Text *text, uint32_t *number);

uint32_t unmasked_length(const Text *text);
/* How much the strings give away. An empty one or "main" counts least, then another neutral name,
 * and then any other text, by its length without fillers. */
uint32_t measure_strings(const Module *module);

#endif
