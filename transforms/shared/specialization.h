/* Specialization constants. One without a SpecId keeps its default. An application may set any
 * SpecId, even one that its shader lacks, so one that has it must be harmless at every value. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_SPECIALIZATION_H
#define SPVMORPH_TRANSFORMS_SHARED_SPECIALIZATION_H

#include "transforms/core/step.h"

/* Without a SpecId. A vector gets the bits in every component. */
Id declare_special(Module *module, Numeric numeric, uint64_t bits);

/* What an application sets must have the constant's size, and that is nearly always four bytes. */
static inline bool can_be_overridden(Numeric numeric) {
  return numeric.kind == BOOLEAN || numeric.width == 32;
}

/* One that the module does not have. */
bool pick_spec_id(Step *step, uint32_t *field);
Id declare_overridable(Module *module, Numeric numeric, uint64_t bits, uint32_t spec_id);

#endif
