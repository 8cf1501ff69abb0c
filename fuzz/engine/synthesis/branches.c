/* Conditions, selections, switches, jumps and dead code. */
#include "fuzz/engine/synthesis/synthesizer.h"
#include "transforms/core/expression.h"
#include "transforms/shared/guard.h"

enum { MAX_NESTING = 5, MAX_CASES = 4, SELECTOR_VALUES = 8, MAX_EARLY_ENDS = 2 };

/* The ways out of a construct that are no Jump. */
enum { BY_RETURN = JUMP_COUNT, BY_KILL, NO_WAY_OUT };

/* As a loop is peeled on. */
static Id draw_test_of_induction(Synthesizer *s) {
  static const SpvOp comparisons[] = {
      SpvOpIEqual,         SpvOpINotEqual,         SpvOpSLessThan, SpvOpSLessThanEqual,
      SpvOpSGreaterThan,   SpvOpSGreaterThanEqual, SpvOpULessThan, SpvOpUGreaterThanEqual,
      SpvOpULessThanEqual, SpvOpUGreaterThan};
  const uint32_t count = s->scope.induction_count;
  const Induction induction = s->scope.inductions[chance(s, 80) ? count - 1 : below(s, count)];
  const int offset = (int)below(s, 3);
  int limit = chance(s, 50) ? induction.low + offset : induction.high - offset;
  Id counter = emit_induction(s, induction);
  if (chance(s, 20)) {
    counter = emit_with_bits(s, SpvOpIMul, counter, 2);
    limit *= 2;
  }
  const Id bound = integer_constant(s, induction.numeric, (uint64_t)limit);
  const SpvOp opcode = ONE_OF(s, comparisons);
  return chance(s, 75) ? emit_binary(s, opcode, BOOL, counter, bound)
                       : emit_binary(s, opcode, BOOL, bound, counter);
}

/* True about once in two to this power. */
static Id draw_unlikely_condition(Synthesizer *s, uint32_t bits) {
  const Id masked = emit_with_bits(s, SpvOpBitwiseAnd, draw_word(s), width_mask(bits));
  return emit_with_bits(s, SpvOpIEqual, masked, below(s, 1U << bits));
}

Id draw_condition(Synthesizer *s) {
  if (s->scope.induction_count && chance_under(s, LOOPS, 50, 20)) return draw_test_of_induction(s);
  if (s->scope.invariant_flag && chance(s, 50)) return s->scope.invariant_flag;
  if (chance(s, 65)) return draw_unlikely_condition(s, 1);
  return draw_number(s, BOOL, SHALLOW).id;
}

static bool may_nest(const Synthesizer *s) {
  return s->scope.nesting < MAX_NESTING && has_room(s, 10);
}

/* Ways out. */

static uint32_t draw_way_out(Synthesizer *s) {
  uint32_t chosen = NO_WAY_OUT;
  uint32_t count = 0;
  for (uint32_t jump = TO_SWITCH_MERGE; jump < JUMP_COUNT; jump++) {
    if (s->scope.jumps[jump] && !below(s, ++count)) chosen = jump;
  }
  /* Each early end of an invocation skips work that should run. */
  const bool may_end =
      !s->style.is_collective && (s->scope.is_dead || s->early_ends < MAX_EARLY_ENDS);
  if (!s->scope.may_return || (count && chance(s, 70))) return chosen;
  if (may_end && s->options.stage == STAGE_FRAGMENT && chance(s, s->frame.depth ? 60 : 30)) {
    return BY_KILL;
  }
  return s->frame.depth || may_end ? BY_RETURN : chosen;
}

static bool ends_invocation(const Synthesizer *s, uint32_t way) {
  return way == BY_KILL || (way == BY_RETURN && !s->frame.depth);
}

static void emit_way_out(Synthesizer *s, uint32_t way) {
  if (way < JUMP_COUNT) {
    emit_jump(s, s->scope.jumps[way]);
  } else if (way == BY_RETURN) {
    emit_return(s);
  } else {
    emit_terminator(s, has_version(s, 6) ? SpvOpTerminateInvocation : SpvOpKill, NO_OPERANDS);
  }
}

static void draw_leaving_arm(Synthesizer *s, const void *way) {
  if (chance(s, 60)) draw_block(s, NULL);
  const uint32_t other = draw_way_out(s);
  if (other < JUMP_COUNT && may_nest(s) && chance(s, s->style.oddities / 2)) {
    emit_if(s, draw_condition(s), draw_leaving_arm, NULL, &other);
  }
  if (s->scope.may_return && may_nest(s) && chance(s, s->style.oddities / 2)) {
    /* No edge leads to its merge block, which a continue construct must not have. */
    emit_if(s, draw_condition(s), draw_leaving_arm, draw_leaving_arm, way);
  } else {
    emit_way_out(s, *(const uint32_t *)way);
  }
}

static void emit_demotion(Synthesizer *s, const void *context) {
  (void)context;
  emit_op(s, SpvOpDemoteToHelperInvocation, 0, NO_OPERANDS);
}

bool draw_jump(Synthesizer *s) {
  const bool leaves_selection = s->scope.jumps[TO_SELECTION_MERGE] && chance(s, s->style.oddities);
  const uint32_t way = leaves_selection ? TO_SELECTION_MERGE : draw_way_out(s);
  if (way == NO_WAY_OUT || !may_nest(s)) return false;
  const bool is_end = ends_invocation(s, way);
  s->early_ends += is_end;
  const uint32_t rarity = (is_end ? 4U : 2U) + (way >= BY_RETURN && s->scope.repeats > 2 ? 2U : 0U);
  const Id condition =
      way < JUMP_COUNT && chance(s, 35) ? draw_condition(s) : draw_unlikely_condition(s, rarity);
  if (leaves_selection || (way < JUMP_COUNT && chance(s, s->style.oddities))) {
    /* A jump needs no merge instruction. */
    Join rest = new_join(s);
    if (chance(s, 50)) {
      emit_branch(s, condition, s->scope.jumps[way], &rest);
    } else {
      emit_branch(s, emit_unary(s, SpvOpLogicalNot, BOOL, condition), &rest, s->scope.jumps[way]);
    }
    enter_join(s, &rest);
    s->scope.convergence = SCATTERED;
  } else if (way == BY_KILL && use_capability(s, SpvCapabilityDemoteToHelperInvocation)) {
    emit_if(s, condition, emit_demotion, NULL, NULL);
  } else {
    emit_if(s, condition, draw_leaving_arm, chance(s, 25) ? draw_block : NULL, &way);
  }
  return true;
}

void draw_returns(Synthesizer *s) {
  const uint32_t way = BY_RETURN;
  if (s->frame.depth && may_nest(s) && chance(s, 10 + s->style.oddities)) {
    emit_if(s, draw_condition(s), draw_leaving_arm, draw_leaving_arm, &way);
  }
  if (s->frame.is_open) emit_return(s);
}

/* Selections. */

static void emit_nothing(Synthesizer *s, const void *context) { (void)s, (void)context; }

/* Both edges lead to one block, which SPIR-V 1.6 forbids. */
static void emit_pointless_branch(Synthesizer *s, Id condition) {
  Join arm = new_join(s);
  Join merge = new_join(s);
  emit_op(s, SpvOpSelectionMerge, 0, OPERANDS(ID(merge.label), LITERAL(0)));
  emit_branch(s, condition, &arm, &arm);
  const Scope outer = open_scope(s);
  s->scope.nesting++;
  s->scope.convergence = SCATTERED;
  s->scope.jumps[TO_SELECTION_MERGE] = &merge;
  enter_join(s, &arm);
  draw_block(s, NULL);
  emit_jump(s, &merge);
  close_construct(s, outer);
  enter_join(s, &merge);
}

bool draw_if(Synthesizer *s) {
  if (!may_nest(s)) return false;
  const Id condition = draw_condition(s);
  if (!chance(s, s->style.oddities)) {
    emit_if(s, condition, draw_block, chance(s, 50) ? draw_block : NULL, NULL);
  } else if (!has_version(s, 6) && chance(s, 25)) {
    emit_pointless_branch(s, condition);
  } else {
    emit_if(s, condition, chance(s, 50) ? emit_nothing : NULL, draw_block, NULL);
  }
  return true;
}

typedef struct {
  DataType *type;
  uint32_t depth, index;
} Choice;

static void draw_chosen_value(Synthesizer *s, const void *context) {
  const Choice *choice = context;
  const Id value = draw_value(s, choice->type, choice->depth);
  s->frame.registers[choice->index] = value;
}

Id draw_conditional_value(Synthesizer *s, DataType *type, uint32_t depth) {
  if (!may_nest(s) || s->frame.register_count == MAX_REGISTERS) return 0;
  const Id condition = draw_condition(s);
  /* With one arm, it is a short circuit. */
  const Id otherwise = chance(s, 40) ? draw_value(s, type, 0) : 0;
  const Choice choice = {type, depth, s->frame.register_count++};
  s->frame.register_types[choice.index] = type;
  s->frame.registers[choice.index] = otherwise;
  emit_if(s, condition, draw_chosen_value, otherwise ? NULL : draw_chosen_value, &choice);
  return s->frame.registers[--s->frame.register_count];
}

static void draw_dead_code(Synthesizer *s, const void *context) {
  s->scope.is_dead = true;
  s->scope.end = MIN(s->scope.end, module_size(s) + 20);
  draw_block(s, context);
  const uint32_t way = draw_way_out(s);
  if (way != NO_WAY_OUT && chance(s, 50)) {
    emit_way_out(s, way);
  } else if (s->scope.may_return && chance(s, 20)) {
    emit_terminator(s, SpvOpUnreachable, NO_OPERANDS);
  }
}

/* Its operands need no guards, so a folder meets what it must not compute. */
bool draw_dead_block(Synthesizer *s) {
  if (!may_nest(s) || !has_room(s, 60)) return false;
  Expression predicate = {opaque_predicates[below(s, (uint32_t)opaque_predicate_count)].text,
                          .negated = true};
  if (expression_uses(predicate.text, 'x')) predicate.x = draw_word(s);
  if (expression_uses(predicate.text, 'y')) predicate.y = draw_word(s);
  emit_if(s, build_expression(&s->frame.builder, predicate), draw_dead_code, NULL, NULL);
  return true;
}

/* Switches. */

static void push_case(Numeric selector, uint64_t bits, Id label, OperandList *list) {
  bits = selector.kind == SIGNED ? (uint64_t)sign_extend(bits, selector.width)
                                 : bits & width_mask(selector.width);
  ARRAY_PUSH(*list, LITERAL(bits));
  if (selector.width == 64) ARRAY_PUSH(*list, LITERAL(bits >> 32));
  ARRAY_PUSH(*list, ID(label));
}

/* The cases are listed in the order of their blocks, as falling through needs. */
static void emit_switch(Synthesizer *s, Join *cases, uint32_t count, Join *merge) {
  const Numeric numeric = chance(s, 70) ? s->style.index : draw_numeric_of(s, SIGNED, 1);
  const uint64_t base = chance(s, s->style.oddities) ? draw_bits(s, numeric.width) - 3 : 0;
  const Id word = s->scope.invariant_word && chance(s, 50) ? s->scope.invariant_word : draw_word(s);
  Id selector = emit_with_bits(s, SpvOpBitwiseAnd, word, count > 2 ? SELECTOR_VALUES - 1 : 3);
  selector = emit_conversion(s, rvalue_of(s, selector), numeric).id;
  if (base) selector = emit_with_bits(s, SpvOpIAdd, selector, base);
  if (chance(s, 4)) selector = integer_constant(s, numeric, base + below(s, 4));
  const uint32_t usual_default = chance(s, 60) ? count - 1 : count;
  const uint32_t by_default =
      count == 1 || chance(s, s->style.oddities) ? below(s, count) : usual_default;
  emit_op(s, SpvOpSelectionMerge, 0, OPERANDS(ID(merge->label), LITERAL(0)));
  OperandList list = {0};
  ARRAY_PUSH(list, ID(selector));
  ARRAY_PUSH(list, ID(arrive_at(s, by_default < count ? &cases[by_default] : merge)));
  uint32_t used = 0;
  const uint32_t stride = 1 + 2 * below(s, count > 2 ? 4 : 1);
  for (uint32_t i = 0; i <= count; i++) {
    const bool needs_literal = i < count && i != by_default;
    const uint32_t literals =
        needs_literal + (uint32_t)chance(s, needs_literal ? 25 : s->style.oddities);
    for (uint32_t j = 0; j < literals && used + count - i < SELECTOR_VALUES; j++) {
      const Id label = arrive_at(s, i < count ? &cases[i] : merge);
      push_case(numeric, base + used++ * stride % SELECTOR_VALUES, label, &list);
    }
  }
  emit_op_list(s, SpvOpSwitch, 0, list);
}

bool draw_switch(Synthesizer *s) {
  if (!may_nest(s) || !has_room(s, 25)) return false;
  const uint32_t count = 1 + below(s, MAX_CASES);
  Join cases[MAX_CASES] = {{0}};
  for (uint32_t i = 0; i < count; i++) cases[i] = new_join(s);
  Join merge = new_join(s);
  emit_switch(s, cases, count, &merge);
  for (uint32_t i = 0; i < count; i++) {
    const Scope outer = open_scope(s);
    s->scope.nesting++;
    s->scope.convergence = SCATTERED;
    s->scope.jumps[TO_SELECTION_MERGE] = NULL;
    s->scope.jumps[TO_SWITCH_MERGE] = &merge;
    enter_join(s, &cases[i]);
    if (!chance(s, s->style.oddities / 2)) draw_block(s, NULL);
    const bool is_last = i + 1 == count;
    const uint32_t way = !is_last && chance(s, 25) ? draw_way_out(s) : NO_WAY_OUT;
    if (way != NO_WAY_OUT && !ends_invocation(s, way)) emit_way_out(s, way);
    emit_jump(s, !is_last && chance(s, 25) ? &cases[i + 1] : &merge);
    close_construct(s, outer);
  }
  enter_join(s, &merge);
  return true;
}
