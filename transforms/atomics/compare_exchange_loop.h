/* A read-modify-write as a loop that retries a compare-exchange. */
#ifndef SPVMORPH_TRANSFORMS_ATOMICS_COMPARE_EXCHANGE_LOOP_H
#define SPVMORPH_TRANSFORMS_ATOMICS_COMPARE_EXCHANGE_LOOP_H

#include "transforms/atomics/integer_atomic.h"

bool can_become_loop(const Step *step, const IntegerAtomic *atomic);
/* The atomic's result keeps its id and its facts, as a copy of what the last attempt read. */
void rewrite_as_loop(Step *step, const IntegerAtomic *atomic);

#endif
