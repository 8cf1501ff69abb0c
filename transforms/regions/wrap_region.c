/* Constructs that run a region exactly once. */
#include "transforms/core/clone.h"
#include "transforms/regions/kinds.def"
#include "transforms/regions/region.h"
#include "transforms/shared/guard.h"

typedef struct {
  Step *step;
  RegionBlocks blocks;
  Builder head, foot; /* At the open ends of the block before the region, and of its last. */
  Guard guard;
  Id condition;
  Id header, latch; /* Of a loop. */
} Wrap;

static Id fresh_id(const Wrap *wrap) { return module_fresh_id(wrap->step->module); }

static void wrap_in_if(Wrap *wrap) {
  const RegionBlocks blocks = wrap->blocks;
  build_selection_merge(&wrap->head, blocks.after);
  build_guarded_branch(&wrap->head, &wrap->guard, wrap->condition, blocks.entry, blocks.after);
  build_branch(&wrap->foot, blocks.after);
}

static void wrap_in_if_else(Wrap *wrap) {
  const RegionBlocks blocks = wrap->blocks;
  const Id other = fresh_id(wrap);
  build_selection_merge(&wrap->head, blocks.after);
  build_guarded_branch(&wrap->head, &wrap->guard, wrap->condition, blocks.entry, other);
  build_branch(&wrap->foot, blocks.after);
  start_block(wrap->step, &wrap->foot, other, true);
  build_branch(&wrap->foot, blocks.after);
}

/* Returns a selector, which is 1 unless the guard is negated, and then 0. */
static Id open_switch(Wrap *wrap) {
  Module *module = wrap->step->module;
  const Id one = intern_u32(module, 1);
  const Id zero = intern_u32(module, 0);
  const Id selector = build(&wrap->head, SpvOpSelect, type_of(module, one),
                            OPERANDS(ID(wrap->condition), ID(one), ID(zero)));
  build_selection_merge(&wrap->head, wrap->blocks.after);
  build_branch(&wrap->foot, wrap->blocks.after);
  return selector;
}

static void wrap_in_case(Wrap *wrap) {
  const Id selector = open_switch(wrap);
  build(&wrap->head, SpvOpSwitch, 0,
        OPERANDS(ID(selector), ID(wrap->blocks.after), LITERAL(!wrap->guard.negated),
                 ID(wrap->blocks.entry)));
}

static void wrap_in_default(Wrap *wrap) {
  const Id selector = open_switch(wrap);
  build(&wrap->head, SpvOpSwitch, 0, OPERANDS(ID(selector), ID(wrap->blocks.entry)));
}

static void start_header(Wrap *wrap) {
  wrap->header = fresh_id(wrap);
  wrap->latch = fresh_id(wrap);
  build_branch(&wrap->head, wrap->header);
  start_block(wrap->step, &wrap->head, wrap->header, wrap->blocks.dead);
}

static void open_endless_loop(Wrap *wrap) {
  start_header(wrap);
  build_loop_merge(&wrap->head, wrap->blocks.after, wrap->latch);
  build_branch(&wrap->head, wrap->blocks.entry);
}

static void close_with_dead_latch(Wrap *wrap) {
  start_block(wrap->step, &wrap->foot, wrap->latch, true);
  build_branch(&wrap->foot, wrap->header);
}

static void wrap_in_do_while(Wrap *wrap) {
  open_endless_loop(wrap);
  build_branch(&wrap->foot, wrap->latch);
  start_block(wrap->step, &wrap->foot, wrap->latch, wrap->blocks.dead);
  build_guarded_branch(&wrap->foot, &wrap->guard, wrap->condition, wrap->blocks.after,
                       wrap->header);
}

static void wrap_with_break(Wrap *wrap) {
  open_endless_loop(wrap);
  build_branch(&wrap->foot, wrap->blocks.after);
  close_with_dead_latch(wrap);
}

static void wrap_with_continue_and_break(Wrap *wrap) {
  open_endless_loop(wrap);
  const Id leave = fresh_id(wrap);
  build_guarded_branch(&wrap->foot, &wrap->guard, wrap->condition, leave, wrap->latch);
  start_block(wrap->step, &wrap->foot, leave, wrap->blocks.dead);
  build_branch(&wrap->foot, wrap->blocks.after);
  close_with_dead_latch(wrap);
}

static void wrap_in_counted_loop(Wrap *wrap) {
  Module *module = wrap->step->module;
  const Id zero = intern_u32(module, 0);
  const Id one = intern_u32(module, 1);
  const Id type = type_of(module, one);
  start_header(wrap);
  const Id count = build(&wrap->head, SpvOpPhi, type, OPERANDS(ID(zero), ID(wrap->blocks.before)));
  const Id more = build(&wrap->head, SpvOpULessThan, intern_numeric(module, BOOL),
                        OPERANDS(ID(count), ID(one)));
  build_loop_merge(&wrap->head, wrap->blocks.after, wrap->latch);
  build_branch_conditional(&wrap->head, more, wrap->blocks.entry, wrap->blocks.after);
  build_branch(&wrap->foot, wrap->latch);
  start_block(wrap->step, &wrap->foot, wrap->latch, wrap->blocks.dead);
  const Id next = build(&wrap->foot, SpvOpIAdd, type, OPERANDS(ID(count), ID(one)));
  add_phi_entry(module, count, next, wrap->latch);
  build_branch(&wrap->foot, wrap->header);
}

typedef struct {
  const char *name;
  void (*build)(Wrap *wrap);
  bool guarded;
} Form;

static const Form forms[] = {
    {"if", wrap_in_if, true},
    {"if_else", wrap_in_if_else, true},
    {"case", wrap_in_case, true},
    {"default", wrap_in_default, true},
    {"do_while", wrap_in_do_while, true},
    {"break", wrap_with_break, false},
    {"continue_and_break", wrap_with_continue_and_break, true},
    {"counted", wrap_in_counted_loop, false},
};

bool wrap_region(Step *step, WrapRegion *message) {
  Region region;
  Wrap wrap = {step};
  const Form *form = pick_row(step, &message->form, TABLE(forms), NULL, NULL);
  if (!form || !pick_region(step, &message->region, NULL, NULL, &region)) return false;
  if (form->guarded && !pick_guard(step, &message->guard, region.start, &wrap.guard)) return false;

  wrap.blocks = isolate_region(step, region.start.before, region.end.before);
  Builder builder = builder_at_end(step->module, wrap.blocks.before);
  if (form->guarded) wrap.condition = build_guard(step, &builder, &wrap.guard);
  wrap.foot = remove_terminator(step->module, wrap.blocks.last);
  wrap.head = remove_terminator(step->module, wrap.blocks.before);
  form->build(&wrap);
  repair_with_facts(step, wrap.blocks.before, NULL);
  return true;
}
