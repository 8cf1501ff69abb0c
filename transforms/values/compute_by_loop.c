/* An integer constant that comes out of a counted loop. Every invocation makes the same few
 * iterations, so none diverges. */
#include "transforms/core/expression.h"
#include "transforms/shared/branches.h"
#include "transforms/shared/substitute.h"
#include "transforms/values/kinds.def"

enum { MAX_ITERATIONS = 8 };

typedef struct {
  const char *name;
  bool tests_last; /* The back edge is conditional, on the counter's next value. */
  bool has_test_block, has_body_block, has_continue_block;
} LoopShape;

static const LoopShape shapes[] = {
    {"for", false, true, true, true},
    {"test_in_header", false, false, true, true},
    {"work_in_continue", false, false, false, true},
    {"do_while", true, false, true, true},
    {"single_block", true, false, false, false},
};

typedef struct {
  const char *name;
  SpvOp opcode;
  bool is_signed, if_less, if_equal, if_greater;
} Comparison;

static const Comparison comparisons[] = {
    {"slt", SpvOpSLessThan, true, true, false, false},
    {"sle", SpvOpSLessThanEqual, true, true, true, false},
    {"sgt", SpvOpSGreaterThan, true, false, false, true},
    {"sge", SpvOpSGreaterThanEqual, true, false, true, true},
    {"ult", SpvOpULessThan, false, true, false, false},
    {"ule", SpvOpULessThanEqual, false, true, true, false},
    {"ugt", SpvOpUGreaterThan, false, false, false, true},
    {"uge", SpvOpUGreaterThanEqual, false, false, true, true},
    {"ne", SpvOpINotEqual, false, true, false, true},
    {"eq", SpvOpIEqual, false, false, true, false},
};

typedef struct {
  const ComputeByLoop *message;
  const LoopShape *shape;
  const Comparison *comparison;
  Numeric numeric;
} Loop;

static uint64_t widen(uint32_t number) { return (uint64_t)sign_extend(number, 32); }

static bool goes_on(const Loop *loop, uint64_t counter, uint64_t bound) {
  const Comparison *comparison = loop->comparison;
  const uint64_t mask = width_mask(loop->numeric.width);
  const uint64_t bias = comparison->is_signed ? mask / 2 + 1 : 0;
  const uint64_t a = (counter + bias) & mask;
  const uint64_t b = (bound + bias) & mask;
  return a < b ? comparison->if_less : a == b ? comparison->if_equal : comparison->if_greater;
}

/* Gives what the loop leaves behind. False if it runs too long. */
static bool simulate(const Loop *loop, uint32_t span, uint64_t *result) {
  uint64_t counter = widen(loop->message->start);
  uint64_t sum = 1;
  const uint64_t bound = counter + widen(span);
  for (uint32_t i = 0; (loop->shape->tests_last && !i) || goes_on(loop, counter, bound); i++) {
    if (i == MAX_ITERATIONS) return false;
    sum = 3 * sum + counter;
    counter += widen(loop->message->stride);
  }
  *result = (loop->message->accumulates ? sum : counter) & width_mask(loop->numeric.width);
  return true;
}

static uint32_t draw_span(Random *random) { return random_below(random, 33) - 16; }

static bool ends_soon(const Step *step, uint32_t span, const void *loop) {
  (void)step;
  uint64_t result = 0;
  return simulate(loop, span, &result);
}

/* Most generated loops run at least once. */
static bool is_worth_building(const Step *step, uint32_t span, const void *context) {
  const Loop *loop = context;
  const uint64_t start = widen(loop->message->start);
  return ends_soon(step, span, loop) &&
         (span % 8 == 0 || goes_on(loop, start, start + widen(span)));
}

static bool pick_loop(Step *step, ComputeByLoop *message, Loop *loop) {
  loop->shape = pick_row(step, &message->shape, TABLE(shapes), NULL, NULL);
  if (!loop->shape) return false;
  loop->comparison = pick_row(step, &message->comparison, TABLE(comparisons), NULL, NULL);
  if (!loop->comparison) return false;
  if (is_generating(step)) {
    const uint32_t origin = by_chance(step, 15) ? 0x80000000 : 0;
    const uint32_t size = by_chance(step, 40) ? 1 : 2 + random_below(step->random, 4);
    message->start = origin + (by_chance(step, 25) ? 0 : draw_span(step->random));
    message->stride = loop->comparison->if_less == by_chance(step, 90) ? size : -size;
  }
  pick_flag(step, &message->subtracts, 30);
  pick_flag(step, &message->bound_first, 20);
  pick_flag(step, &message->leaves_if_true, 25);
  pick_flag(step, &message->accumulates, 70);
  pick_flag(step, &message->unroll, 50);
  uint32_t span = 0;
  return pick_number(step, &message->span, draw_span,
                     is_generating(step) ? is_worth_building : ends_soon, loop, &span);
}

static Id build_test(Builder *builder, const Loop *loop, Id counter) {
  const ComputeByLoop *message = loop->message;
  return build_expression(
      builder, (Expression){.text = message->bound_first ? "mirrored(c, x)" : "same(x, c)",
                            .x = counter,
                            .c = widen(message->start) + widen(message->span),
                            .same = loop->comparison->opcode,
                            .negated = message->leaves_if_true});
}

typedef struct {
  Step *step;
  Builder builder;
  const Loop *loop;
  bool dead;
  Id block, header, latch, merge;
} LoopWriter;

static void begin_block(LoopWriter *writer, Id label) {
  writer->block = label;
  start_block(writer->step, &writer->builder, label, writer->dead);
}

/* Ends the block with a branch to `next`, which depends on the counter if one is given. */
static void end_block(LoopWriter *writer, Id counter, Id next) {
  Builder *builder = &writer->builder;
  const ComputeByLoop *message = writer->loop->message;
  const Id condition = counter ? build_test(builder, writer->loop, counter) : 0;
  if (writer->block == writer->header) {
    build(builder, SpvOpLoopMerge, 0,
          OPERANDS(ID(writer->merge), ID(writer->latch),
                   LITERAL(message->unroll ? SpvLoopControlUnrollMask : SpvLoopControlMaskNone)));
  }
  if (counter) {
    build_branch_conditional(builder, condition, message->leaves_if_true ? writer->merge : next,
                             message->leaves_if_true ? next : writer->merge);
  } else {
    build_branch(builder, next);
  }
  if (next != writer->header || writer->block != writer->latch) begin_block(writer, next);
}

static Id start_variable(LoopWriter *writer, Id preheader, uint64_t bits) {
  Module *module = writer->step->module;
  const Id first = intern_constant(module, writer->loop->numeric, bits);
  return build(&writer->builder, SpvOpPhi, type_of(module, first),
               OPERANDS(ID(first), ID(preheader)));
}

/* Returns the value that the loop leaves behind. */
static Id build_loop(Step *step, Place place, const Loop *loop) {
  Module *module = step->module;
  const LoopShape *shape = loop->shape;
  const ComputeByLoop *message = loop->message;
  LoopWriter writer = {step, builder_at(step, place), loop, place.dead, place.block};
  writer.merge = split_with_facts(step, &writer.builder, place);
  writer.header = module_fresh_id(module);
  writer.latch = shape->has_continue_block ? module_fresh_id(module) : writer.header;
  end_block(&writer, 0, writer.header);

  const Id counter = start_variable(&writer, place.block, widen(message->start));
  const Id sum = message->accumulates ? start_variable(&writer, place.block, 1) : 0;
  if (shape->has_test_block) end_block(&writer, 0, module_fresh_id(module));
  if (shape->has_continue_block) {
    end_block(&writer, shape->tests_last ? 0 : counter,
              shape->has_body_block ? module_fresh_id(module) : writer.latch);
  }
  const Expression add = {.text = "add(mul(x, 3), y)", .x = sum, .y = counter};
  const Id next_sum = sum ? build_expression(&writer.builder, add) : 0;
  if (shape->has_body_block) end_block(&writer, 0, writer.latch);
  const Expression advance = {.text = message->subtracts ? "sub(x, -c)" : "add(x, c)",
                              .x = counter,
                              .c = widen(message->stride)};
  const Id next = build_expression(&writer.builder, advance);
  end_block(&writer, shape->tests_last ? next : 0, writer.header);

  const Id variables[][2] = {{counter, next}, {sum, next_sum}};
  for (uint32_t i = 0; i <= (sum != 0); i++) {
    module_add_operands(module, definition_of(module, variables[i][0]),
                        OPERANDS(ID(variables[i][1]), ID(writer.latch)));
    facts_mark_defined(step->facts, variables[i][0]);
  }
  return variables[sum != 0][shape->tests_last];
}

static bool is_integer_constant(const Step *step, Use use) {
  const Numeric numeric = numeric_of(step->module, use.id);
  return is_integer(numeric) && numeric.components == 1 &&
         facts_bits_of(step->facts, use.id).known && takes_computed_value(step, use) &&
         can_nest(step, use.place, NULL);
}

bool compute_by_loop(Step *step, ComputeByLoop *message) {
  Use use;
  if (!pick_use(step, &message->use, is_integer_constant, is_live_seed_use, &use)) return false;
  Loop loop = {.message = message, .numeric = numeric_of(step->module, use.id)};
  if (!pick_loop(step, message, &loop)) return false;

  const Place place = leave_loop_header(step, place_for_substitute(step, use));
  uint64_t bits = 0;
  simulate(&loop, message->span, &bits);
  /* Only after the loop does its variable hold those bits, so the synonym is another instruction.
   */
  const Expression result = {.text = "add(x, c)",
                             .x = build_loop(step, place, &loop),
                             .c = facts_bits_of(step->facts, use.id).bits - bits};
  Builder builder = builder_at(step, place);
  substitute(step, use, build_expression(&builder, result));
  return true;
}
