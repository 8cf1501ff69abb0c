/* What a reduced module has that front ends seldom write, apart from its operations. The reducer
 * has removed all that it can, so what is left is needed. Where it has no edit that would take a
 * thing away, the module is tried without. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_DIAGNOSIS_PECULIARITIES_H
#define SPVMORPH_FUZZ_CAMPAIGN_DIAGNOSIS_PECULIARITIES_H

#include "fuzz/campaign/diagnosis/blame.h"

typedef enum {
  /* Bugs about these show on all sorts of operations, so the first that holds is the whole story.
   */
  HAS_NAME_OF_ENTRY_POINT,
  HAS_CLASHING_NAMES,
  HAS_SPELLED_NAME,
  HAS_MIXED_SIGNS,
  HAS_TWIN_STRUCTS,
  HAS_ANNOTATED_VALUE,
  HAS_MEMORY_OPERANDS,
  /* These only tell apart the bugs of the same operations. */
  HAS_NULL_COMPOSITE,
  HAS_OTHER_WIDTHS,
  HAS_KERNEL,
  HAS_PHYSICAL_POINTER,
  HAS_CUBE,
  HAS_SEVERAL_LOOPS,
  HAS_LOOP_CONTROL,
  HAS_LATE_CONTINUE,
  HAS_POINTER_FROM_LOOP,
  PECULIARITY_COUNT,
  FIRST_REFINEMENT = HAS_NULL_COMPOSITE
} Peculiarity;

/* In words, such as "mixed signs". They go into the names of causes, and so must not change. */
const char *peculiarity_name(Peculiarity peculiarity);

/* A bit for each. It may run the target on changed copies of the module. */
uint32_t find_peculiarities(const Reproduction *failure, const Module *module);

/* Whether another struct has members of the same shapes. */
bool is_twin_struct(const Module *module, Id type);

/* Whether a changed copy is valid, and has a failure of the same type. Its words may differ, since
 * a message may name what was changed. */
bool fails_likewise(const Reproduction *failure, const Module *changed, bool *is_valid);

#endif
