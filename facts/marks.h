/* The operations by which a kind says what it knows of the code that it made or changed. */
#ifndef SPVMORPH_FACTS_MARKS_H
#define SPVMORPH_FACTS_MARKS_H

#include "facts/facts.h"

/* Values. */

void facts_mark_defined(Facts *facts, Id value);
/* For a value that may now be computed where it was not, or with less precision. */
void facts_forget_defined(Facts *facts, Id value);
/* Also for root pointers. */
void facts_mark_run_time(Facts *facts, Id id);
void facts_mark_clamp(Facts *facts, Id value);
void facts_mark_internal(Facts *facts, Id value);
void facts_disable_inference(Facts *facts, Id value);

/* Functions and blocks. */

void facts_mark_live_safe(Facts *facts, Id function);
/* The block's values become internal. */
void facts_freeze_block(Facts *facts, Id label);

/* Memory, by its root pointer. */

/* Every read there finds a defined value. */
void facts_mark_holds_defined(Facts *facts, Id root);
/* Every read there finds something that was put there. */
void facts_mark_initialized(Facts *facts, Id root);
/* An undefined value may be put there. */
void facts_forget_stores_defined(Facts *facts, Id root);
void facts_mark_written(Facts *facts, Id root);
/* The memory has another name now, such as a parameter or a phi, and may be written by it. */
void facts_mark_escaped(Facts *facts, Id root);
void facts_mark_owned(Facts *facts, Id variable, bool by_x);
/* What the instruction `from` stored there, `to` now does; 0 if no one instruction does. */
void facts_move_store(Facts *facts, Id root, Handle from, Handle to);

/* From one id to another. */

/* `id` gains those of the `wanted` facts that `source` has. */
void facts_inherit(Facts *facts, Id id, Id source, uint32_t wanted);
/* Each use of `stand_in` takes the place of a use of `original`, so it has all that one's facts but
 * its synonyms. */
void facts_mark_stand_in(Facts *facts, Id stand_in, Id original);
/* A copy of a root pointer, whose first store, if any, has its copy in `copies`. */
void facts_copy_first_store(Facts *facts, Id copy, Id original, const Map *copies);
/* Call it before two variables become one. Each then has the facts that hold of that one. */
void facts_merge_variables(Facts *facts, Id a, Id b);

/* Drops the facts that name an instruction, which is about to be removed. */
void facts_forget_instruction(Facts *facts, Handle handle);

#endif
