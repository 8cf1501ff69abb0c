/* Conditions whose value is known to us. Most are opaque predicates on run-time values, because
 * an optimizer deletes `if (false)` before anything in it can go wrong. */
#ifndef SPVMORPH_TRANSFORMS_CONTROL_FLOW_GUARD_H
#define SPVMORPH_TRANSFORMS_CONTROL_FLOW_GUARD_H

#include "transforms/memory/address.h"

/* An expression that is true for all 32-bit x and y. */
typedef struct {
  const char *name, *text;
} Predicate;

extern const Predicate predicates[];
extern const size_t predicate_count;

typedef struct {
  const Predicate *predicate;
  bool negated;
  bool loads_x;
  Address address;
  Value x, y;
} Guard;

bool pick_guard(Step *step, GuardMessage **field, Place place, Guard *guard);
Id build_guard(Step *step, Builder *builder, const Guard *guard);

/* Ends a block with a branch on the guard's condition. */
void build_guarded_branch(Builder *builder, const Guard *guard, Id condition, Id taken,
                          Id never_taken);

#endif
