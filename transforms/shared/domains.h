/* Guards that bring an operand within the domain that the table of opcodes gives it. Each returns a
 * value of the type that it is given. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_DOMAINS_H
#define SPVMORPH_TRANSFORMS_SHARED_DOMAINS_H

#include "transforms/core/operation.h"

/* The bits of a float that is two to this power. */
uint64_t power_bits(uint32_t width, int exponent);
Id power_of_two(Module *module, Numeric numeric, int exponent, bool negative);

/* The index, brought below `count`. */
Id clamp_index(Builder *builder, Id index, uint32_t count);
/* The float, with a magnitude of at most two to this power. */
Id clamp_float(Builder *builder, Id x, int exponent);
/* `operand` points among the instruction's values, of which `first` is the first. A float must
 * already be small enough for any signed integer. */
Id bring_into_domain(Builder *builder, Domain domain, Operation operation, Id first,
                     const Operand *operand);

#endif
