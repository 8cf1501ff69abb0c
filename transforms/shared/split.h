/* Splitting a block, to make room for new control flow. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_SPLIT_H
#define SPVMORPH_TRANSFORMS_SHARED_SPLIT_H

#include "ir/cfg.h"
#include "ir/declarations.h"
#include "transforms/core/pick.h"

/* Far below SPIR-V's limit of 1023, which validators count in their own way. */
enum { MAX_NESTING = 200 };

/* Splits the block at the cursor, as build_split does, and carries its facts along. Returns the
 * label of the second half. */
Id split_with_facts(Step *step, Builder *builder, Place place);
/* The same, with a jump between the halves. Returns the start of the second. */
Place split_before(Step *step, Handle before);
/* As locate_place, in a block that is known to be one that steps may change. */
Place place_before(const Step *step, Handle before);

/* Whether a new construct may start at the place, once it has left any loop header. */
bool can_nest(const Step *step, Place place, const void *context);
/* Splits a loop header, which has no room for a second merge instruction. */
Place leave_loop_header(Step *step, Place place);
/* Whether what follows the place is in a continue construct, once it has left any loop header. */
bool is_in_continue_once_split(const Module *module, Place place);

/* Whether invocations may take different ways at the place, and meet again right after. */
bool can_diverge_at(const Step *step, Place place);

static inline bool may_reconverge_maximally(const Module *module) {
  return has_extension(module, "SPV_KHR_maximal_reconvergence");
}

static inline bool allows_equal_targets(const Module *module) {
  return module->version < SPIRV_VERSION(1, 6) && !may_reconverge_maximally(module);
}

static inline Handle branch_at(const Module *module, Place place) {
  return block_of(module, place.block)->terminator;
}

#endif
