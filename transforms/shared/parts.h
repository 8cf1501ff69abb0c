/* Instructions that take composites apart and put them together. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_PARTS_H
#define SPVMORPH_TRANSFORMS_SHARED_PARTS_H

#include "transforms/shared/guard.h"

/* The most members of a composite that a step handles one by one. */
enum { MAX_PARTS = 16 };

static inline Path path_to(uint32_t index) { return (Path){1, {index}}; }
void path_prepend(Path *path, uint32_t index);

/* An empty path means the whole, and makes no instruction. */
Id build_extract(Builder *builder, Id whole, Path path);
Id build_insert(Builder *builder, Id part, Id whole, Path path);

/* `condition` is what build_guard gave. */
Id build_guarded_select(Builder *builder, const Guard *guard, Id condition, Id taken,
                        Id never_taken);
/* A u32 that is always `index`, though by the look of it another number below `count` may come. */
Id build_run_time_index(Step *step, Builder *builder, const Guard *guard, uint32_t index,
                        uint32_t count);

#endif
