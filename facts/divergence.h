/* Which code depends on the set of invocations that run it together, given the facts and
 * ir/uniformity.h.
 *
 * Every kind that changes which invocations meet at an instruction asks here. Fewer of them may
 * meet unless the instruction is convergent. Others may, or at other iterations of a loop, only if
 * it also does not rely on a uniform value. */
#ifndef SPVMORPH_FACTS_DIVERGENCE_H
#define SPVMORPH_FACTS_DIVERGENCE_H

#include "facts/facts.h"

/* Sets `has_uniformity_claims`, if the seed relies on uniformity. Steps add no such code. */
void facts_find_uniformity_claims(Facts *facts);

/* Whether the indices of a pointer into push constants are still uniform in a block. After a loop
 * they may not be, since invocations may have left it at different iterations. */
bool indices_stay_uniform(const Facts *facts, Id pointer, Id block);

/* Whether any Uniform or UniformId on an instruction's result stays true if the instruction also
 * runs where it did not. */
bool may_speculate(const Facts *facts, Handle handle);

/* Whether live code, or what it calls, promises a uniform value or needs a uniform index into push
 * constants. */
bool relies_on_uniformity(const Facts *facts, const Words *code);
/* Whether an instruction of the code is convergent. */
bool has_convergent(const Module *module, const Words *code);

/* Whether the module can have instructions, other than barriers and fragment derivatives, that see
 * which invocations are active. After a branch that diverges, invocations are sure to meet again
 * only if all entered it together. That is enough for barriers and derivatives, which demand as
 * much of the seed, but not for these. */
bool observes_active_invocations(const Module *module);

#endif
