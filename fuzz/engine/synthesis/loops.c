/* Loops. Each has a counter that nothing else changes and that does not wrap, so each ends. */
#include "fuzz/engine/synthesis/synthesizer.h"

enum { MAX_REPEATS = 48, MAX_LOOP_NESTING = 4 };

Id emit_induction(Synthesizer *s, Induction induction) {
  if (!induction.is_in_memory) return induction.id;
  return emit_unary(s, SpvOpLoad, induction.numeric, induction.id);
}

/* Planning. */

static uint32_t draw_loop_control(Synthesizer *s) {
  if (chance_under(s, LOOPS, 50, 25)) return SpvLoopControlUnrollMask;
  return chance(s, 10) ? SpvLoopControlDontUnrollMask : SpvLoopControlMaskNone;
}

LoopPlan plan_counted_loop(Synthesizer *s, uint32_t count, Id bound) {
  const Numeric numeric = s->style.index;
  LoopPlan plan = {{.numeric = numeric, .is_small = !bound, .high = (int)count - 1},
                   .update = SpvOpIAdd,
                   .comparison = numeric.kind == SIGNED ? SpvOpSLessThan : SpvOpULessThan,
                   .trips = count,
                   .assignable = 1};
  plan.induction.is_in_memory = chance(s, s->style.in_memory);
  plan.first = integer_constant(s, numeric, 0);
  plan.step = integer_constant(s, numeric, 1);
  plan.bound = bound ? bound : integer_constant(s, numeric, count);
  plan.control = draw_loop_control(s);
  return plan;
}

/* `end` is the first value that fails the test, and `stride` how far it is from the one before. */
static uint64_t draw_bound(Synthesizer *s, LoopPlan *plan, bool is_signed, bool falls, uint64_t end,
                           uint32_t stride) {
  static const SpvOp comparisons[2][2][2] = {
      {{SpvOpULessThan, SpvOpULessThanEqual}, {SpvOpUGreaterThan, SpvOpUGreaterThanEqual}},
      {{SpvOpSLessThan, SpvOpSLessThanEqual}, {SpvOpSGreaterThan, SpvOpSGreaterThanEqual}}};
  if (chance(s, 8)) {
    plan->comparison = SpvOpINotEqual;
    return end;
  }
  const bool includes = chance(s, 35);
  const uint64_t distance = below(s, stride) + includes;
  plan->comparison = comparisons[is_signed][falls][includes];
  return falls ? end + distance : end - distance;
}

/* The least value that the counter takes, be it the one that ends the loop. */
static uint64_t draw_least(Synthesizer *s, Induction *induction, bool is_signed, uint32_t span,
                           bool stays_small) {
  const uint32_t width = induction->numeric.width;
  induction->is_small = width == 32;
  if (!stays_small && chance(s, 10)) {
    const uint64_t minimum = is_signed ? width_mask(width - 1) + 1 : 0;
    induction->is_small = false;
    return chance(s, 50) ? minimum + below(s, 2) : minimum - 1 - span;
  }
  /* An unsigned counter is never negative, but an unsigned comparison may get a signed one. */
  const bool may_be_negative = is_signed && induction->numeric.kind == SIGNED;
  return chance(s, 60) ? 0 : (uint64_t)below(s, 6) - (may_be_negative ? 3 : 0);
}

LoopPlan draw_loop_plan(Synthesizer *s, uint32_t most_trips, bool is_small) {
  static const uint32_t strides[] = {1, 1, 1, 1, 2, 3};
  LoopPlan plan = {.trips = chance(s, 2) ? 0 : 1 + below(s, most_trips)};
  if (plan.trips == 1 && most_trips > 1 && chance(s, 70)) plan.trips = most_trips;
  Induction *induction = &plan.induction;
  induction->numeric = is_small || chance(s, 85) ? s->style.index : draw_numeric_of(s, SIGNED, 1);
  induction->is_in_memory = chance(s, s->style.in_memory);
  const bool is_signed = (induction->numeric.kind == SIGNED) != chance(s, s->style.mixed_signs / 2);
  const bool falls = chance(s, 25);
  const uint32_t stride = ONE_OF(s, strides);
  const uint32_t span = plan.trips * stride;
  const uint64_t least = draw_least(s, induction, is_signed, span, is_small);
  const uint64_t first = falls ? least + span : least;
  const uint64_t end = falls ? least : least + span;
  induction->low = (int)sign_extend(least, 8) + (falls ? (int)stride : 0);
  induction->high = induction->low + (int)span - (int)stride;
  const uint64_t bound = plan.trips ? draw_bound(s, &plan, is_signed, falls, end, stride) : first;
  if (!plan.trips) plan.comparison = is_signed ? SpvOpSLessThan : SpvOpULessThan;
  plan.update = falls && chance(s, 60) ? SpvOpISub : SpvOpIAdd;
  const bool is_negative = falls && plan.update == SpvOpIAdd;
  plan.first = integer_constant(s, induction->numeric, first);
  plan.step = integer_constant(s, induction->numeric, is_negative ? -(uint64_t)stride : stride);
  plan.bound = integer_constant(s, induction->numeric, bound);
  if (chance(s, 15 + s->style.oddities)) {
    plan.form = (LoopForm)below(s, plan.trips ? TEST_AT_END + 1 : TEST_AT_END);
  }
  plan.is_negated = chance(s, plan.form == TEST_IN_BODY ? 70 : 8);
  plan.is_swapped = chance(s, 8);
  plan.control = draw_loop_control(s);
  return plan;
}

/* Writing. */

/* The comparisons come in fours of <, >, <= and >=, each unsigned and signed. */
static SpvOp turn_comparison(SpvOp opcode, bool is_negated, bool is_swapped) {
  static const SpvOp order[] = {SpvOpUGreaterThan, SpvOpULessThan, SpvOpULessThanEqual,
                                SpvOpUGreaterThanEqual};
  if (opcode == SpvOpINotEqual) return is_negated ? SpvOpIEqual : opcode;
  const uint32_t is_signed = (opcode - SpvOpUGreaterThan) % 2;
  uint32_t place = 0;
  while (order[place] + is_signed != opcode) place++;
  return order[place ^ (is_negated ? 2U : 0U) ^ (is_swapped ? 1U : 0U)] + is_signed;
}

/* True if the loop goes on, unless the plan is negated. */
static Id emit_test(Synthesizer *s, const LoopPlan *plan, Id counter) {
  const SpvOp opcode = turn_comparison(plan->comparison, plan->is_negated, plan->is_swapped);
  return plan->is_swapped ? emit_binary(s, opcode, BOOL, plan->bound, counter)
                          : emit_binary(s, opcode, BOOL, counter, plan->bound);
}

typedef struct {
  const LoopPlan *plan;
  Induction induction;
  Join header, next, merge;
  Arrival entry;
  Id phis[MAX_REGISTERS]; /* 0 for a register that the loop leaves alone. */
  Id stepped;             /* The counter's next value. */
} Loop;

static void emit_loop_merge(Synthesizer *s, const Loop *loop, Id target) {
  emit_op(s, SpvOpLoopMerge, 0,
          OPERANDS(ID(loop->merge.label), ID(target), LITERAL(loop->plan->control)));
}

static void emit_exit_branch(Synthesizer *s, Loop *loop, Id test, Join *onwards) {
  const bool is_negated = loop->plan->is_negated;
  emit_branch(s, test, is_negated ? &loop->merge : onwards, is_negated ? onwards : &loop->merge);
}

static void emit_break(Synthesizer *s, const void *merge) { emit_jump(s, *(Join *const *)merge); }

/* The phis get their operands once the back edge is there. */
static void open_header(Synthesizer *s, Loop *loop) {
  emit_jump(s, &loop->header);
  loop->entry = loop->header.arrivals.items[0];
  build_label(&s->frame.builder, loop->header.label);
  s->frame.is_open = true;
  if (loop->plan->first && !loop->induction.is_in_memory) {
    const Id type = number_type(s, loop->induction.numeric)->id;
    loop->induction.id = emit_op(s, SpvOpPhi, type, NO_OPERANDS);
  }
  for (uint32_t i = 0; i < s->frame.register_count; i++) {
    if (!(s->scope.assignable >> i & 1) || !s->frame.registers[i]) continue;
    s->frame.registers[i] = loop->phis[i] =
        emit_op(s, SpvOpPhi, s->frame.register_types[i]->id, NO_OPERANDS);
  }
}

static void complete_phi(Synthesizer *s, const Loop *loop, Id phi, Id initial, Id next) {
  const Id before = loop->entry.from;
  const Id latch = loop->header.arrivals.items[1].from;
  module_add_operands(s->module, definition_of(s->module, phi),
                      chance(s, s->style.oddities)
                          ? OPERANDS(ID(next), ID(latch), ID(initial), ID(before))
                          : OPERANDS(ID(initial), ID(before), ID(next), ID(latch)));
}

static void close_header(Synthesizer *s, Loop *loop) {
  if (loop->plan->first && !loop->induction.is_in_memory) {
    complete_phi(s, loop, loop->induction.id, loop->plan->first, loop->stepped);
  }
  for (uint32_t i = 0; i < s->frame.register_count; i++) {
    if (!loop->phis[i]) continue;
    complete_phi(s, loop, loop->phis[i], loop->entry.registers[i],
                 loop->header.arrivals.items[1].registers[i]);
  }
  ARRAY_FREE(loop->header.arrivals);
}

/* From the header's phis to the start of the body. */
static void emit_loop_entry(Synthesizer *s, Loop *loop) {
  const LoopPlan *plan = loop->plan;
  if (plan->form == SINGLE_BLOCK) return;
  Join body = new_join(s);
  if (plan->form == TEST_IN_HEADER) {
    const Id test = emit_test(s, plan, emit_induction(s, loop->induction));
    emit_loop_merge(s, loop, loop->next.label);
    emit_exit_branch(s, loop, test, &body);
    enter_join(s, &body);
    return;
  }
  emit_loop_merge(s, loop, loop->next.label);
  emit_jump(s, &body);
  enter_join(s, &body);
  if (plan->form == TEST_AT_END) return;
  const Id test = emit_test(s, plan, emit_induction(s, loop->induction));
  Join *merge = &loop->merge;
  if (plan->form == TEST_IN_BODY) {
    emit_if(s, test, plan->is_negated ? emit_break : NULL, plan->is_negated ? NULL : emit_break,
            &merge);
  } else {
    body = new_join(s);
    emit_exit_branch(s, loop, test, &body);
    enter_join(s, &body);
  }
}

static void emit_latch(Synthesizer *s, Loop *loop) {
  const LoopPlan *plan = loop->plan;
  const Id counter = emit_induction(s, loop->induction);
  loop->stepped = emit_binary(s, plan->update, loop->induction.numeric, counter, plan->step);
  if (has_version(s, 4) && loop->induction.is_small && chance(s, 15)) {
    emit_decoration(s, loop->stepped, SpvDecorationNoSignedWrap);
  }
  if (loop->induction.is_in_memory) {
    emit_op(s, SpvOpStore, 0, OPERANDS(ID(loop->induction.id), ID(loop->stepped)));
  }
  if (plan->form < TEST_AT_END) {
    emit_jump(s, &loop->header);
    return;
  }
  const Id test = emit_test(s, plan, loop->stepped);
  if (plan->form == SINGLE_BLOCK) emit_loop_merge(s, loop, loop->header.label);
  emit_exit_branch(s, loop, test, &loop->header);
}

static Scope open_loop(Synthesizer *s, Loop *loop) {
  const LoopPlan *plan = loop->plan;
  loop->header = new_join(s);
  if (plan->form != SINGLE_BLOCK) loop->next = new_join(s);
  loop->merge = new_join(s);
  const Scope outer = open_scope(s);
  Scope *scope = &s->scope;
  scope->nesting++;
  scope->repeats *= MAX(plan->trips, 1U);
  scope->assignable &= plan->assignable;
  memset(scope->jumps, 0, sizeof scope->jumps);
  if (plan->is_general || scope->convergence != UNIFORM) scope->convergence = SCATTERED;
  open_header(s, loop);
  return outer;
}

static void emit_loop_body(Synthesizer *s, Loop *loop, Body *body, const void *context) {
  const Scope outer = open_scope(s);
  if (loop->plan->is_general) {
    s->scope.jumps[TO_LOOP_MERGE] = &loop->merge;
    s->scope.jumps[TO_CONTINUE] = &loop->next;
  }
  body(s, context);
  close_scope(s, outer);
  s->scope.may_return = false;
}

void emit_loop(Synthesizer *s, const LoopPlan *plan, Body *body, const void *context) {
  Loop loop = {plan, plan->induction};
  if (loop.induction.is_in_memory) {
    const Lvalue counter =
        emit_variable(s, SpvStorageClassFunction, number_type(s, loop.induction.numeric), 0);
    emit_store(s, counter, plan->first);
    loop.induction.id = counter.pointer;
  }
  const Scope outer = open_loop(s, &loop);
  if (s->scope.induction_count < MAX_INDUCTIONS) s->scope.induction_count++;
  s->scope.inductions[s->scope.induction_count - 1] = loop.induction;
  emit_loop_entry(s, &loop);
  emit_loop_body(s, &loop, body, context);
  if (plan->form != SINGLE_BLOCK) {
    emit_jump(s, &loop.next);
    enter_join(s, &loop.next);
  }
  if (plan->is_general && chance(s, 10 + s->style.oddities) && (chance(s, 50) || !draw_call(s))) {
    draw_block(s, NULL);
  }
  emit_latch(s, &loop);
  close_header(s, &loop);
  close_construct(s, outer);
  enter_join(s, &loop.merge);
  if (plan->is_general && chance(s, 25)) {
    observe_number(s, rvalue_of(s, emit_induction(s, loop.induction)));
  }
}

/* Statements. */

void draw_invariants(Synthesizer *s) {
  if (s->scope.invariant_word || !chance_under(s, LOOPS, 40, 10)) return;
  s->scope.invariant_word = draw_uniform_word(s);
  const SpvOp opcode = chance(s, 50) ? SpvOpINotEqual : SpvOpUGreaterThan;
  s->scope.invariant_flag = emit_with_bits(s, opcode, s->scope.invariant_word, 1 + below(s, 2));
}

/* Makes the number of trips depend on run-time data, or on the loop around it. */
static void draw_varying_trips(Synthesizer *s, LoopPlan *plan) {
  const uint32_t count = s->scope.induction_count;
  const Induction *outer = count ? &s->scope.inductions[count - 1] : NULL;
  if (outer && outer->is_small && outer->low >= 0 && outer->high <= (int)plan->trips + 2) {
    *plan = plan_counted_loop(s, (uint32_t)MAX(outer->high, 1), emit_induction(s, *outer));
    plan->induction.is_small = true;
  } else if (chance(s, 25)) {
    /* While there are bits left. */
    const Id word = draw_word(s);
    *plan = (LoopPlan){{.numeric = U32},
                       word,
                       .update = SpvOpShiftRightLogical,
                       .comparison = SpvOpINotEqual,
                       .trips = 3};
    plan->step = integer_constant(s, U32, 11);
    plan->bound = integer_constant(s, U32, 0);
  } else {
    const Id word = chance(s, 70) ? draw_word(s) : draw_uniform_word(s);
    const Id extra = emit_with_bits(s, SpvOpBitwiseAnd, word, 3);
    *plan = plan_counted_loop(s, 4, emit_with_bits(s, SpvOpIAdd, extra, 1));
    plan->induction.is_small = true;
  }
}

static void observe_induction(Synthesizer *s, const void *context) {
  (void)context;
  observe_number(
      s, rvalue_of(s, emit_induction(s, s->scope.inductions[s->scope.induction_count - 1])));
}

static bool may_loop(const Synthesizer *s) {
  return s->scope.nesting < MAX_LOOP_NESTING && s->scope.repeats * 2 <= MAX_REPEATS &&
         has_time(s, 0) && has_room(s, 20);
}

bool draw_loop(Synthesizer *s) {
  if (!may_loop(s)) return false;
  draw_invariants(s);
  LoopPlan plan = draw_loop_plan(s, MIN(MAX_REPEATS / s->scope.repeats, 3 + below(s, 6)), false);
  const bool is_constant = chance(s, 70);
  if (!is_constant) draw_varying_trips(s, &plan);
  const bool is_single_block = is_constant && plan.trips && chance(s, s->style.oddities / 3);
  if (is_single_block) plan.form = SINGLE_BLOCK;
  plan.assignable = 1 | below(s, 1 << MAX_REGISTERS);
  plan.is_general = !is_single_block && (!is_constant || chance(s, 60));
  emit_loop(s, &plan, is_single_block ? observe_induction : draw_block, NULL);
  return true;
}

/* do { .. } while (false), or a loop whose body ends in a break. Compilers use both for jumps. */
bool draw_single_trip(Synthesizer *s) {
  if (!may_loop(s)) return false;
  const LoopPlan plan = {.form = TEST_AT_END, .assignable = ~0U, .is_general = true};
  Loop loop = {&plan};
  const Scope outer = open_loop(s, &loop);
  emit_loop_entry(s, &loop);
  emit_loop_body(s, &loop, draw_block, NULL);
  emit_jump(s, chance(s, 50) ? &loop.merge : &loop.next);
  const bool is_reached = enter_join(s, &loop.next);
  if (!is_reached) memcpy(s->frame.registers, loop.entry.registers, sizeof s->frame.registers);
  if (is_reached || chance(s, 30)) {
    emit_branch(s, integer_constant(s, BOOL, false), &loop.header, &loop.merge);
  } else {
    emit_jump(s, &loop.header);
  }
  close_header(s, &loop);
  close_construct(s, outer);
  enter_join(s, &loop.merge);
  return true;
}
