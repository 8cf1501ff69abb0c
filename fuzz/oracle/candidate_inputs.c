#include "fuzz/oracle/candidate_inputs.h"

#include <math.h>

#include "base/random.h"
#include "fuzz/oracle/entry_run.h"

enum { LARGEST_HINT = 1 << 16, LARGEST_FLOAT_HINT = 256, LONG_ARRAY = 4096 };
enum { LARGE_IMAGE = 64, FIRST_OFF_THE_EDGE = 16 };

static void add_hint(Numbers *hints, double value) {
  FOR_EACH (const double, hint, *hints) {
    if (*hint == value) return;
  }
  ARRAY_PUSH(*hints, value);
}

static void add_constant(InputHints *hints, Id id) {
  const Numeric numeric = numeric_of(hints->module, id);
  uint64_t bits = 0;
  if (numeric.components != 1 || !constant_bits(hints->module, id, &bits)) return;
  if (numeric.kind == FLOATING) {
    const double value = float_from_bits(bits, numeric.width);
    if (fabs(value) <= LARGEST_FLOAT_HINT) add_hint(&hints->floats, value);
  } else if (numeric.kind != BOOLEAN) {
    const double value = (double)sign_extend(bits, numeric.width);
    if (fabs(value) <= LARGEST_HINT) add_hint(&hints->integers, value);
  }
}

static void add_cases(InputHints *hints, Handle at) {
  const Operands operands = operands_at(hints->module, at);
  if (numeric_of(hints->module, operands.items[0].word).width > 32) return;
  for (uint32_t i = 2; i < operands.count; i += 2) {
    add_hint(&hints->integers, (int32_t)operands.items[i].word);
  }
}

static void add_hints_of(InputHints *hints, Handle at) {
  const Module *module = hints->module;
  const SpvOp opcode = opcode_at(module, at);
  if (is_between(opcode, SpvOpIEqual, SpvOpFUnordGreaterThanEqual) || opcode == SpvOpBitwiseAnd) {
    add_constant(hints, operand_at(module, at, 0));
    add_constant(hints, operand_at(module, at, 1));
  } else if (opcode == SpvOpSwitch) {
    add_cases(hints, at);
  } else if (opcode == SpvOpEntryPoint) {
    hints->is_compute |= operand_at(module, at, 0) == SpvExecutionModelGLCompute;
  } else if (opcode == SpvOpExecutionMode &&
             operand_at(module, at, 1) == SpvExecutionModeLocalSize) {
    add_hint(&hints->integers, operand_at(module, at, 2));
  }
}

/* Elsewhere a constant may be a length, a scope, an offset or the like, with rules of its own. */
static bool takes_any_value(const Module *module, Handle at, const bool *is_restricted) {
  const SpvOp opcode = opcode_at(module, at);
  if (opcode == SpvOpSpecConstantOp || opcode == SpvOpSpecConstantComposite) {
    return !is_restricted[at] &&
           !has_decoration(module, result_at(module, at), SpvDecorationBuiltIn);
  }
  return is_between(opcode, SpvOpConvertFToU, SpvOpBitCount) ||
         is_between(opcode, SpvOpCompositeConstruct, SpvOpCopyObject) ||
         is_between(opcode, SpvOpName, SpvOpMemberName) || opcode == SpvOpDecorate ||
         opcode == SpvOpStore || opcode == SpvOpPhi || opcode == SpvOpBranchConditional ||
         opcode == SpvOpSwitch || opcode == SpvOpFunctionCall || opcode == SpvOpReturnValue ||
         opcode == SpvOpExtInst;
}

static void restrict_operands(const Module *module, Handle at, bool *is_restricted) {
  if (takes_any_value(module, at, is_restricted)) return;
  const Operands operands = operands_at(module, at);
  for (uint32_t i = 0; i < operands.count; i++) {
    if (!operands.items[i].is_id) continue;
    is_restricted[definition_of(module, operands.items[i].word)] = true;
  }
}

static void find_free_spec_constants(InputHints *hints) {
  const Module *module = hints->module;
  bool *is_restricted = allocate(module->instructions.count, sizeof(bool));
  Words globals = {0};
  Words taken = {0};
  FOR_EACH_IN_MODULE (at, module) restrict_operands(module, at, is_restricted);
  FOR_EACH_IN_SECTION (at, module, SECTION_GLOBALS) ARRAY_PUSH(globals, at);
  /* Backwards, a restriction passes down to all that a constant is made of. */
  for (uint32_t i = globals.count; i-- > 0;) {
    restrict_operands(module, globals.items[i], is_restricted);
  }
  Words shared = {0};
  FOR_EACH (const Handle, at, globals) {
    uint32_t id = 0;
    if (!find_decoration(module, result_at(module, *at), WHOLE, SpvDecorationSpecId, &id)) continue;
    if (words_contain(&taken, id)) ARRAY_PUSH(shared, id);
    ARRAY_PUSH(taken, id);
  }
  FOR_EACH (const Handle, at, globals) {
    uint32_t id = 0;
    if (find_decoration(module, result_at(module, *at), WHOLE, SpvDecorationSpecId, &id) &&
        !is_restricted[*at] && !words_contain(&shared, id)) {
      ARRAY_PUSH(hints->spec_constants, result_at(module, *at));
    }
  }
  ARRAY_FREE(shared);
  ARRAY_FREE(taken);
  ARRAY_FREE(globals);
  free(is_restricted);
}

InputHints gather_hints(const Module *module) {
  InputHints hints = {module};
  add_hint(&hints.integers, 0);
  add_hint(&hints.integers, 1);
  add_hint(&hints.floats, 0);
  add_hint(&hints.floats, 1);
  FOR_EACH_IN_MODULE (at, module) add_hints_of(&hints, at);
  find_free_spec_constants(&hints);
  return hints;
}

void hints_free(InputHints *hints) {
  ARRAY_FREE(hints->integers);
  ARRAY_FREE(hints->floats);
  ARRAY_FREE(hints->spec_constants);
}

static double draw_hint(const Numbers *hints, Random *random) {
  return hints->items[random_below(random, hints->count)];
}

static ValueRange draw_integers(const InputHints *hints, ValueSort sort, Random *random) {
  static const ValueRange common[] = {{0, 1}, {0, 1}, {0, 3}, {1, 3}, {0, 7}, {4, 16}, {-4, 4}};
  static const ValueRange wide[] = {{0, 31}, {0, 127}, {0, 255}, {0, 65535}, {0, UINT32_MAX}};
  if (sort == SORT_DATA && random_chance(random, 50)) return RANDOM_ITEM(random, wide);
  if (random_chance(random, 50)) return RANDOM_ITEM(random, common);
  const double hint = draw_hint(&hints->integers, random);
  return random_chance(random, 70) ? (ValueRange){hint, hint}
                                   : (ValueRange){hint != 0 ? hint - 1 : 0, hint + 1};
}

/* All values are multiples of 2^-14 that 16 bits hold, as the usual ones are. */
static ValueRange draw_floats(const InputHints *hints, Random *random) {
  static const ValueRange common[] = {{0, 1},  {-1, 1}, {-1, 1},    {-1, 0},  {0, 0.0625},
                                      {-4, 4}, {0, 4},  {0.5, 1.5}, {-32, 32}};
  if (random_chance(random, 70)) return RANDOM_ITEM(random, common);
  const double hint = draw_hint(&hints->floats, random);
  if (hint * 4 == trunc(hint * 4) && random_chance(random, 60)) return (ValueRange){hint, hint};
  int exponent = 0;
  frexp(hint, &exponent);
  const double reach = ldexp(2, MAX(exponent, -4));
  return (ValueRange){hint > 0 ? 0 : -reach, reach};
}

static Distribution draw_distribution(const InputHints *hints, ValueSort sort, Random *random) {
  static const uint32_t counts[] = {0, 1, 1, 1, 2, 2, 3, 4};
  Distribution distribution = {RANDOM_ITEM(random, counts)};
  for (uint32_t i = 0; i < distribution.count; i++) {
    distribution.ranges[i] =
        sort == SORT_FLOATS ? draw_floats(hints, random) : draw_integers(hints, sort, random);
  }
  return distribution;
}

static void draw_spec_value(const InputHints *hints, Id constant, Random *random, Inputs *inputs) {
  const Numeric numeric = numeric_of(hints->module, constant);
  SpecValue value = {0};
  find_decoration(hints->module, constant, WHOLE, SpvDecorationSpecId, &value.id);
  FOR_EACH (const SpecValue, given, inputs->spec_values) {
    if (given->id == value.id) return;
  }
  value.is_real = numeric.kind == FLOATING;
  value.real = numeric.kind == BOOLEAN ? random_below(random, 2)
               : value.is_real         ? random_below(random, 9) / 4.0
                                       : draw_hint(&hints->integers, random);
  value.integer = (int64_t)value.real;
  const bool fits =
      numeric.kind == BOOLEAN || (uint64_t)value.integer <= width_mask(numeric.width) / 2;
  if (fits) ARRAY_PUSH(inputs->spec_values, value);
}

/* A filter that reads its neighbours unchecked is defined only away from the image's edges. */
static void move_off_the_edge(Random *random, Inputs *inputs) {
  if (has_first_workgroup(inputs)) return;
  const uint32_t axes = 1 + random_below(random, 3);
  for (uint32_t i = 0; i < axes; i++) inputs->first_workgroup[i] = 1;
  if (!inputs->image_size) inputs->image_size = LARGE_IMAGE;
}

Inputs candidate_inputs(const InputHints *hints, const Inputs *given, uint32_t number) {
  Random random = {mix_bits(number)};
  Inputs inputs = borrow_inputs(given);
  if (!inputs.seed) inputs.seed = number;
  for (ValueSort sort = 0; sort < SORT_COUNT; sort++) {
    if (!inputs.derived[sort].count) inputs.derived[sort] = draw_distribution(hints, sort, &random);
  }
  if (!inputs.array_length && random_chance(&random, 15)) inputs.array_length = LONG_ARRAY;
  if (hints->is_compute && !inputs.dispatch[0] && random_chance(&random, 25)) {
    inputs.dispatch[0] = 2;
    inputs.dispatch[1] = 1 + random_below(&random, 2);
  }
  FOR_EACH (const Id, constant, hints->spec_constants) {
    if (random_chance(&random, 60)) draw_spec_value(hints, *constant, &random, &inputs);
  }
  if (hints->is_compute && !given->dispatch[0] && number >= FIRST_OFF_THE_EDGE &&
      random_chance(&random, 25)) {
    move_off_the_edge(&random, &inputs);
  }
  return inputs;
}
