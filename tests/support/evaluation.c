#include "tests/support/evaluation.h"

#include "run/calculation.h"
#include "tests/support/fixture.h"

/* Room for a pair of vectors. */
typedef struct {
  Cell cells[8];
} Result;

static Result in_every_component(Cell cell) { return (Result){{cell, cell, cell, cell}}; }

static Result evaluate(const Module *module, Id id, const Given *given);

static Result calculate(const Module *module, Id id, const Given *given) {
  Calculation calculation;
  Result operands[MAX_CALCULATION_OPERANDS];
  const Cell *cells[MAX_CALCULATION_OPERANDS] = {0};
  Result result = {0};
  assert_true(prepare_calculation(module, definition_of(module, id), &calculation));
  for (uint32_t i = 0; i < calculation.operand_count; i++) {
    operands[i] = evaluate(module, calculation.operands[i], given);
    cells[i] = operands[i].cells;
  }
  const char *fault = calculation.calculate(&calculation, ROUNDING_EXACT, cells, result.cells);
  return fault ? in_every_component((Cell){.undefined = calculation.at}) : result;
}

static Result evaluate(const Module *module, Id id, const Given *given) {
  const Numeric numeric = numeric_of(module, id);
  uint64_t bits = 0;
  for (size_t i = 0; i < LENGTH(given->ids); i++) {
    if (given->ids[i] == id) {
      return in_every_component((Cell){given->bits[i] & width_mask(numeric.width)});
    }
  }
  if (constant_bits(module, id, &bits)) return in_every_component((Cell){bits});
  const Id first = operand_of(module, id, 0);
  switch (opcode_of(module, id)) {
    case SpvOpSpecConstantTrue: return in_every_component((Cell){1});
    case SpvOpSpecConstantFalse: return in_every_component((Cell){0});
    case SpvOpSpecConstant:
      bits = pair_key(operand_of(module, id, 1), first);
      return in_every_component((Cell){bits & width_mask(numeric.width)});
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct: {
      Result result = {0};
      for (uint32_t i = 0; i < numeric.components; i++) {
        result.cells[i] = evaluate(module, operand_of(module, id, i), given).cells[0];
      }
      return result;
    }
    case SpvOpCompositeExtract: {
      const uint32_t start = operand_of(module, id, 1) * numeric.components;
      return in_every_component(evaluate(module, first, given).cells[start]);
    }
    case SpvOpCopyObject: return evaluate(module, first, given);
    case SpvOpGroupNonUniformAll:
    case SpvOpGroupNonUniformBroadcastFirst:
    case SpvOpGroupNonUniformShuffleXor:
    case SpvOpGroupNonUniformShuffleUp: return evaluate(module, operand_of(module, id, 1), given);
    default: break;
  }
  /* In a subgroup whose invocations all have the same operand, and for the identities' uses. */
  if (is_between(opcode_of(module, id), SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformBitwiseXor)) {
    return evaluate(module, operand_of(module, id, 2), given);
  }
  return calculate(module, id, given);
}

Cell evaluate_value(const Module *module, Id id, const Given *given) {
  return evaluate(module, id, given).cells[numeric_of(module, id).components - 1];
}

uint64_t edge_value(Numeric numeric, size_t index) {
  static const double floats[EDGE_COUNT] = {0, 1, -1, 2, -2, 0.5, -0.25, 4, -8, 16};
  const uint64_t mask = width_mask(numeric.width);
  const uint64_t integers[EDGE_COUNT] = {
      0, 1, 2, mask / 3, mask / 2, mask / 2 + 1, mask - 1, mask, 13, 0x9E3779B97F4A7C1C};
  return numeric.kind == FLOATING ? float_to_bits(floats[index], numeric.width)
                                  : integers[index] & mask;
}
