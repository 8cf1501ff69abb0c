/* What running an instruction can do, and so where it may be moved, copied or left out. An opcode
 * that is not listed can do anything, and is convergent. */
#ifndef SPVMORPH_IR_EFFECTS_H
#define SPVMORPH_IR_EFFECTS_H

#include "ir/module.h"

/* Each includes those before it. */
typedef enum {
  EFFECT_NONE,    /* It only computes a value, which may be undefined. It can run anywhere. */
  EFFECT_PARTIAL, /* Some operands make it undefined behaviour, so it must stay behind its guard. */
  EFFECT_READS,   /* It reads memory or an image, without an ordering and not as volatile. */
  EFFECT_ANY,     /* Also variables, phis, calls and the instructions of control flow. */
} Effect;

Effect effect_of(const Module *module, Handle handle);

/* Whether it matters which invocations run the instruction together: control barriers, derivatives,
 * implicit levels of detail, group operations, and calls that reach one. */
bool is_convergent(const Module *module, Handle handle);
/* Whether the function, or one that it calls, holds such an instruction. */
bool reaches_convergent(const Module *module, Id function);

#endif
