/* Names and capability implications, generated at build time from SPIRV-Headers' grammar. */
#ifndef SPVMORPH_IR_GRAMMAR_H
#define SPVMORPH_IR_GRAMMAR_H

#include <stdbool.h>
#include <stdint.h>

/* A table of these ends with a null name. */
typedef struct {
  const char *name;
  uint32_t value;
} Enumerant;

extern const Enumerant opcode_names[], glsl_names[], capability_names[], execution_model_names[],
    execution_mode_names[], storage_class_names[], built_in_names[], decoration_names[];

/* "unknown" for a value that the table lacks. */
const char *enumerant_name(const Enumerant *table, uint32_t value);
bool enumerant_value(const Enumerant *table, const char *name, uint32_t *value);

/* Declaring `capability` also declares `implied`. */
typedef struct {
  uint32_t capability, implied;
} Implication;

extern const Implication capability_implications[];
extern const uint32_t capability_implication_count;

#endif
