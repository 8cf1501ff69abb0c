/* What running an instruction can do, and so where it may be moved, copied or left out. */
#ifndef SPVMORPH_IR_EFFECTS_H
#define SPVMORPH_IR_EFFECTS_H

#include "ir/opcodes.h"

/* That of its row, or more for a volatile load and for arithmetic that must not wrap. */
Effect effect_of(const Module *module, Handle handle);

/* Whether it matters which invocations run the instruction together: control barriers, derivatives,
 * implicit levels of detail, group operations, and calls that reach one. */
bool is_convergent(const Module *module, Handle handle);
/* Whether the function, or one that it calls, holds such an instruction. */
bool reaches_convergent(const Module *module, Id function);

#endif
