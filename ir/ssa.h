/* Restores SSA form after new edges, or copies of code, have cut definitions off from uses. */
#ifndef SPVMORPH_IR_SSA_H
#define SPVMORPH_IR_SSA_H

#include "base/map.h"
#include "ir/module.h"

/* Whether a value may go through a phi. That takes a plain one: no pointer, no image, and no type
 * that is only for storage. Nor a result with a rounding mode, which only a store may use. */
bool can_pass_through_phi(const Module *module, Id value);

/* Whether an edit may let control reach a use without running the definition. A phi uses a value
 * in the block that it comes from, so `use` is then that block's label. */
typedef bool CutTest(const Module *module, Handle definition, Handle use, const void *context);

/* Whether repair_ssa will succeed after such an edit. */
bool can_repair_ssa(const Module *module, Id function, CutTest *is_cut, const void *context);

typedef struct {
  Id phi, value; /* A new phi, and the value that it carries. */
} RepairPhi;
typedef ARRAY(RepairPhi) RepairPhis;

/* Leads each value through new phis to the reachable uses that it no longer dominates. A path that
 * skips the definition gives a null constant, so no such use may ever run after one.
 *
 * `copies`, which may be null, maps a value to a copy that serves as well and that it does not
 * dominate. No phi is put at or above the block `top`, which dominates all those values and uses.
 * The caller frees the result. */
RepairPhis repair_ssa(Module *module, Id top, const Map *copies);

#endif
