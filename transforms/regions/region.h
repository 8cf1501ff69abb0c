/* Regions: code that control enters at one place and, unless it returns or is killed, leaves at
 * one. A region may be part of a block, and may hold whole constructs. Only plain values lead out
 * of it, so phis can carry them. */
#ifndef SPVMORPH_TRANSFORMS_REGIONS_REGION_H
#define SPVMORPH_TRANSFORMS_REGIONS_REGION_H

#include "transforms/shared/branches.h"
#include "transforms/shared/debug_info.h"

typedef Spvmorph__Region RegionMessage;

/* The most instructions in a region, or in a function that is copied. */
enum { MAX_REGION = 300 };

/* It ends just before `end`. */
typedef struct {
  Place start, end;
} Region;

/* A set of instructions. */
typedef struct {
  Words handles;
  Map members;
  /* The values that lead into and out of a region, each once. Only a RegionTest sees them. */
  Words inputs, outputs;
} Code;

void code_free(Code *code);
static inline bool code_holds(const Code *code, Handle handle) {
  return handle && map_find(&code->members, handle, NULL);
}

typedef bool CodeTest(const Module *module, Handle handle);
bool code_has(const Module *module, const Code *code, CodeTest *test);

static inline bool is_return(SpvOp opcode) {
  return opcode == SpvOpReturn || opcode == SpvOpReturnValue;
}
static inline bool is_return_at(const Module *module, Handle handle) {
  return is_return(opcode_at(module, handle));
}
/* A non-semantic instruction that may speak of its function or its place, and that steps would not
 * keep true elsewhere. */
bool is_tied_to_place(const Step *step, Handle handle);

/* Whether the code stays small even if an optimizer inlines its calls. */
bool is_cheap_to_copy(const Module *module, const Code *code);
/* Whether it is harmless if invocations that ran the code together take different copies of it. */
bool may_diverge(const Step *step, Place place, const Code *code);
/* Whether the code may move to another construct or function, with all invocations alike. Those
 * that have diverged before may then meet again elsewhere. */
bool may_change_convergence(const Step *step, Place place, const Code *code);

typedef bool RegionTest(const Step *step, Region region, const Code *code, void *context);

/* `accepts` may be null. It is asked last, so what it notes in `context` is about this region. */
bool find_region(const Step *step, Handle from, Handle until, RegionTest *accepts, void *context,
                 Region *region);
bool pick_region(Step *step, RegionMessage **field, RegionTest *accepts, void *context,
                 Region *region);

/* A region as whole blocks. `before` branches to `entry`, and `last` to `after`. */
typedef struct {
  Id before, entry, last, after;
  bool dead;
} RegionBlocks;

RegionBlocks isolate_region(Step *step, Handle from, Handle until);
/* In layout order. */
Code code_of(const Module *module, RegionBlocks blocks);

#endif
