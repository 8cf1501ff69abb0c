/* Conditions whose value is known to us. Most are opaque predicates on run-time values, because
 * an optimizer deletes `if (false)` before anything in it can go wrong. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_GUARD_H
#define SPVMORPH_TRANSFORMS_SHARED_GUARD_H

#include "transforms/shared/address.h"

/* An expression that is true for all 32-bit x and y. */
typedef struct {
  const char *name, *text;
} OpaquePredicate;

extern const OpaquePredicate opaque_predicates[];
extern const size_t opaque_predicate_count;

/* Whether a value is probably beyond an optimizer's knowledge. A ValueTest. */
bool is_run_time_value(const Step *step, Place place, Value value, const void *context);

/* A steady 32-bit scalar, by preference one that is known only at run time. It is loaded from an
 * input or a uniform if none is at hand. */
typedef struct {
  bool loads;
  Address address;
  Value value;
} RunTimeValue;

bool pick_run_time_value(Step *step, Reference **value, AddressMessage **address, Place place,
                         RunTimeValue *run_time);
/* The same, by preference loaded from an input, on which invocations are likely to disagree. */
bool pick_divergent_value(Step *step, Reference **value, AddressMessage **address, Place place,
                          RunTimeValue *run_time);
/* Gives it as an integer of either signedness. */
Id build_run_time_value(Step *step, Builder *builder, const RunTimeValue *run_time);

typedef struct {
  const OpaquePredicate *predicate;
  bool negated;
  RunTimeValue x;
  Value y;
} Guard;

bool pick_guard(Step *step, GuardMessage **field, Place place, Guard *guard);
Id build_guard(Step *step, Builder *builder, const Guard *guard);

/* Ends a block with a branch on the guard's condition. */
void build_guarded_branch(Builder *builder, const Guard *guard, Id condition, Id taken,
                          Id never_taken);

/* Builds `if (never) { goto target; }` at the place, with `block` as the dead block's label.
 * A target of 0 means the code after it. */
void build_dead_block(Step *step, Place place, const Guard *guard, Id block, Id target);
/* Builds `if (never) {}` at the place, and returns the dead block. That follows the block with the
 * guard, and comes before the one with the rest of the code. */
Id insert_dead_block(Step *step, Place place, const Guard *guard);

#endif
