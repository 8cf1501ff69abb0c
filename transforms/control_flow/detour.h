/* Detours: a few blocks that are put in at a place, and that control passes through once.
 *
 * So that an optimizer cannot drop them, the next value that the code uses is carried through them
 * by phis. It is unchanged along the edges that are taken, and perturbed along the others. */
#ifndef SPVMORPH_TRANSFORMS_CONTROL_FLOW_DETOUR_H
#define SPVMORPH_TRANSFORMS_CONTROL_FLOW_DETOUR_H

#include "transforms/core/pick.h"

enum { MAX_DETOUR_BLOCKS = 10 };

/* Each block is a text such as "b loop(zd) if(Cz)". Its first letter is its name: they count up
 * from a, the code before the place, and z is the code after it. Then may come `merge(m)` or
 * `loop(mc)`, with the merge block and the continue target. Last comes one of:
 *
 *   goto(t)       OpBranch
 *   if(tf)        a branch on the guard, which goes to t
 *   switch(d...)  a switch on a known selector, default first
 *   vary(...)     a branch or a switch on which invocations disagree
 *   unreachable   OpUnreachable
 *
 * The targets that control can go to are capitals. A block with one predecessor follows that. */
typedef struct {
  const char *name;
  const char *blocks[MAX_DETOUR_BLOCKS];
} DetourShape;

/* Picks one of the shapes and what it needs, and builds it. */
bool add_detour(Step *step, Spvmorph__Detour **field, Table shapes);

/* A value of the same type that is likely to differ. `salt` is from 1 to 100. */
Id build_perturbed(Builder *builder, Id value, uint32_t salt);

#endif
