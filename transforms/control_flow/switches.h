/* The forms of rewrite_branch that make or change a switch. Each place is before a block's merge
 * instruction, or else its terminator. */
#ifndef SPVMORPH_TRANSFORMS_CONTROL_FLOW_SWITCHES_H
#define SPVMORPH_TRANSFORMS_CONTROL_FLOW_SWITCHES_H

#include "transforms/shared/guard.h"

typedef struct {
  Place place;
  Guard guard;
  uint32_t number;
} BranchRewrite;

bool can_become_switch(const Step *step, Place place);
void conditional_to_switch(Step *step, const BranchRewrite *rewrite);

bool can_become_conditionals(const Step *step, Place place);
void switch_to_conditionals(Step *step, const BranchRewrite *rewrite);

bool can_rotate_cases(const Step *step, Place place);
void rotate_cases(Step *step, const BranchRewrite *rewrite);

bool can_split_default(const Step *step, Place place);
void split_default(Step *step, const BranchRewrite *rewrite);

#endif
