/* A pass lists the edits of one sort that a module offers. Any subset of them may be made, in the
 * order of the list, and to a later module than the one that was listed: so an edit checks that it
 * still applies. It need not be sure of a valid or smaller result, for the reducer checks both. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_PASSES_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_PASSES_H

#include "fuzz/minimize/reduce/rewriter.h"

/* Never called for an instruction that has been removed. */
typedef void EditFunction(Rewriter *rewriter, Handle handle, uint32_t choice);

typedef struct {
  EditFunction *make;
  Handle handle;
  uint32_t choice;
} Edit;

typedef ARRAY(Edit) Edits;
typedef void EditLister(const Module *module, Edits *edits);

static inline void add_edit(Edits *edits, EditFunction *make, Handle handle, uint32_t choice) {
  ARRAY_PUSH(*edits, (Edit){make, handle, choice});
}

typedef enum {
  PHASE_FIRST = 1 << 0,       /* Once, on the whole input. */
  PHASE_SEARCH = 1 << 1,      /* Edits that the test has not refused yet, many at a time. */
  PHASE_FIXED_POINT = 1 << 2, /* All edits, one at a time, to be sure of a fixed point. */
} ReducePhase;

typedef enum {
  PASS_STRUCTURED, /* It uses the analyses, and so needs a module that is at least well formed. */
  PASS_STRINGS,    /* For any module. It runs again at once for as long as that helps. */
  PASS_BLIND,      /* Only for an invalid input. */
} PassSort;

typedef struct {
  EditLister *list;
  Sweep sweep; /* Of a structured pass. */
  uint32_t phases;
  PassSort sort;
} Pass;

/* In the order in which they run. The table ends with a null `list`. */
extern const Pass passes[];

/* declaration_passes.c */
EditLister list_dead_and_debug, list_entry_points, list_declarations;
/* instruction_passes.c */
EditLister list_statements, list_instructions, list_bypasses, list_foldings, list_operands,
    list_pointers;
/* Whether a function may do without it: it is no label, merge, terminator or parameter. */
bool is_removable(const Module *module, Handle handle);
/* control_flow_passes.c */
EditLister list_constructs_to_skip, list_functions_to_flatten, list_constructs_to_flatten,
    list_branches, list_block_merges;
/* Turns a terminator into a return from its function. */
void make_return(Rewriter *rewriter, Handle terminator);
/* function_passes.c */
EditLister list_calls_to_inline, list_signatures, list_promotions;
/* global_passes.c */
EditLister list_constants, list_types, list_members;
/* string_passes.c */
EditLister list_strings_to_blank, list_strings_to_rename, list_pieces_to_cut, list_pieces_to_mask;
/* blind_passes.c */
EditLister list_blind_spans, list_blind_instructions, list_blind_forms;

#endif
