/* Instructions that choose or regroup bits without reading them as numbers. */
#include "run/calculation/calculators.h"

static Cell copy_cell(const Calculation *calculation, Rounding rounding, Cell cell) {
  return cell.undefined ? (Cell){.undefined = cell.undefined}
                        : result_cell(calculation, rounding, cell.bits, cell.bound);
}

/* For a choice that could go the other way. */
static Bound bound_of_either(const Calculation *calculation, const Cell *chosen,
                             const Cell *other) {
  const Numeric numeric = calculation->result.numeric;
  if (other->undefined) return UNBOUNDED;
  if (numeric.kind != FLOATING) {
    return unbounded_if(chosen->bits != other->bits || is_inexact(chosen) || is_inexact(other));
  }
  const Precision precision = {ROUNDING_ANY, (uint8_t)numeric.width};
  return bound_of(precision, either(estimate_of(precision, chosen, numeric.width),
                                    estimate_of(precision, other, numeric.width)));
}

const char *calculate_select(const Calculation *calculation, Rounding rounding,
                             const Cell *const *operands, Cell *result) {
  for (uint32_t i = 0; i < cell_count(calculation->result); i++) {
    const Cell condition = operands[0][calculation->shapes[0].numeric.components > 1 ? i : 0];
    Cell chosen = condition.undefined ? condition : operands[condition.bits ? 1 : 2][i];
    if (is_inexact(&condition)) {
      chosen.bound = bound_of_either(calculation, &chosen, &operands[condition.bits ? 2 : 1][i]);
    }
    result[i] = copy_cell(calculation, rounding, chosen);
    /* What is undefined here may be defined on a device. */
    if (is_inexact(&condition) && chosen.undefined) result[i].bound = UNBOUNDED;
  }
  return NULL;
}

const char *calculate_any_or_all(const Calculation *calculation, Rounding rounding,
                                 const Cell *const *operands, Cell *result) {
  const uint32_t components = calculation->shapes[0].numeric.components;
  const bool decisive = calculation->number == SpvOpAny;
  Cell verdict = {!decisive, first_undefined(operands[0], components),
                  .bound = unbounded_if(is_any_inexact(operands[0], components))};
  for (uint32_t i = 0; i < components; i++) {
    if (operands[0][i].bits != decisive) continue;
    verdict.bits = decisive;
    if (!is_inexact(&operands[0][i])) verdict.bound = (Bound){0};
  }
  *result = copy_cell(calculation, rounding, verdict);
  return NULL;
}

/* Lower components hold lower bits. */
const char *calculate_bitcast(const Calculation *calculation, Rounding rounding,
                              const Cell *const *operands, Cell *result) {
  const uint32_t from = calculation->shapes[0].numeric.width;
  const uint32_t to = calculation->result.numeric.width;
  for (uint32_t i = 0; i < calculation->result.numeric.components; i++) {
    Cell cell = {0};
    for (uint32_t bit = 0; bit < to; bit += from) {
      const uint32_t position = i * to + bit;
      const Cell *source = &operands[0][position / from];
      cell.bits |= source->bits >> position % from << bit;
      if (!cell.undefined) cell.undefined = source->undefined;
      if (rounding && has_uncertain_bits(calculation, source)) cell.bound = UNBOUNDED;
    }
    result[i] = copy_cell(calculation, rounding, cell);
  }
  return NULL;
}

const char *calculate_dynamic_index(const Calculation *calculation, Rounding rounding,
                                    const Cell *const *operands, Cell *result) {
  const bool inserts = calculation->number == SpvOpVectorInsertDynamic;
  const Cell index = *operands[inserts ? 2 : 1];
  if (index.undefined || index.bits >= calculation->shapes[0].numeric.components) {
    leave_undefined(calculation, calculation->at, result);
    return index.undefined ? "a vector index that is undefined" : "a vector index out of range";
  }
  for (uint32_t i = 0; i < calculation->result.numeric.components; i++) {
    const Cell *source = !inserts          ? &operands[0][index.bits]
                         : i == index.bits ? operands[1]
                                           : &operands[0][i];
    result[i] = copy_cell(calculation, rounding, *source);
    if (is_inexact(&index)) result[i].bound = UNBOUNDED;
  }
  return NULL;
}
