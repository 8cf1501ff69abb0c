/* Translating a donor's code for a recipient. It never fails: what the recipient cannot have is
 * left out, and a value that it gave is made up from a run-time word.
 *
 * Live-safe code is safe whatever that word and its memory hold. It touches only memory of its own,
 * all its values are defined, and its floats stay small. None of them is marked irrelevant, so
 * later steps keep its meaning, as they do a seed's, and with that its safety. */
#ifndef SPVMORPH_TRANSFORMS_DONATION_IMPORT_H
#define SPVMORPH_TRANSFORMS_DONATION_IMPORT_H

#include "ir/builder.h"
#include "ir/intern.h"
#include "transforms/core/step.h"

/* In live-safe code no float is beyond two to this power, so that no operation overflows. */
enum { LARGEST_EXPONENT = 10 };

typedef enum { USE_WRITTEN = 1, USE_ATOMIC = 2 } VariableUse;

typedef struct {
  Step *step;
  Module *module;
  const Module *donor;
  bool live, keeps_types;
  bool has_workgroup, is_fragment; /* In every stage that reaches the call. */
  bool keeps_physical_pointers, keeps_variable_pointers;
  Handle first; /* The first instruction of the step. */
  Builder builder;
  Map ids;            /* From the donor's ids; 0 for what is left out. */
  Map uses;           /* From the donor's variables to their VariableUse. */
  Map layouts;        /* From imported types to their twins in physical memory. */
  Words variables;    /* The donor's global ones that were imported. */
  Words decorations;  /* Pairs of an id and a decoration, still to be applied. */
  Id state;           /* A Private word, from which values are made up. */
  Id spent;           /* A Private count of calls and iterations, which is never reset. */
  Id atomic_words[2]; /* Workgroup words for live atomics: unsigned and signed. */
  uint32_t salt;
} Import;

static inline Id emit(Import *import, SpvOp opcode, Id type, Operands operands) {
  return build(&import->builder, opcode, type, operands);
}

/* A pointer to Function memory. */
static inline bool is_own_pointer(const Module *module, Id id) {
  return is_pointer(module, id) && storage_of(module, id) == SpvStorageClassFunction;
}

/* Frees the list. */
static inline Id emit_list(Import *import, SpvOp opcode, Id type, OperandList list) {
  const Id result = emit(import, opcode, type, (Operands){list.items, list.count});
  ARRAY_FREE(list);
  return result;
}

/* declarations.c. The first three give 0 for what is left out. */

Id import_type(Import *import, Id type);
/* Pointers to Function memory are passed too. */
Id import_parameter_type(Import *import, Id type);
/* A constant, a variable, a label, or a result that was imported before. */
Id import_id(Import *import, Id id);
/* The same, but zeros for what is left out or has come to be of another type. */
Id import_as(Import *import, Id id, Id type);
/* The constituents of a composite, as many as its imported type has. The caller frees. */
OperandList import_constituents(Import *import, Handle handle, Id type);
/* Declares a word of the import's own on first use. */
Id own_word(Import *import, Id *variable, SpvStorageClass storage, Numeric numeric);
/* A value of any imported type, which depends on the u32 `word`. */
Id value_from_word(Import *import, Id type, Id word);
/* Names those of the parts from `first` on that have no name yet. */
void name_parts(Import *import, Handle first, uint64_t name);

/* pointers.c. Those that import give 0 or false for what is left out. */

/* Decides which sorts of pointer are kept. */
void choose_pointers(Import *import);
Id import_pointer_type(Import *import, Id type);
bool holds_pointer(const Module *module, Id type);
/* A null constant, or OpUndef for a type that has none. */
Id zeros_of(Import *import, Id type);
Id make_up_pointer(Import *import, Id type, Id word);
Id load_physical(Import *import, Id pointer, Id type);
bool store_physical(Import *import, Id pointer, Id value);
/* Selects, conversions and comparisons. */
bool is_pointer_operation(const Import *import, Handle handle);
Id import_pointer_operation(Import *import, Handle handle, Id type);

/* operations.c */

/* Copies an instruction that only computes, with the guards that live code needs; else 0. */
Id import_operation(Import *import, Handle handle, Id type);

/* instructions.c */

/* Imports what it calls too. */
Id import_function(Import *import, Id function);
/* Counts a call or an iteration, and returns from the function if there have been too many. */
void charge_budget(Import *import);

#endif
