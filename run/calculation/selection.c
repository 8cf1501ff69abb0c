/* Instructions that choose or regroup bits without reading them as numbers. */
#include "run/calculation/calculators.h"

static Cell copy_cell(const Calculation *calculation, Rounding rounding, Cell cell) {
  return cell.undefined ? (Cell){.undefined = cell.undefined}
                        : result_cell(calculation, rounding, cell.bits);
}

const char *calculate_select(const Calculation *calculation, Rounding rounding,
                             const Cell *const *operands, Cell *result) {
  for (uint32_t i = 0; i < cell_count(calculation->result); i++) {
    const Cell condition = operands[0][calculation->shapes[0].numeric.lanes > 1 ? i : 0];
    result[i] = copy_cell(calculation, rounding,
                          condition.undefined ? condition : operands[condition.bits ? 1 : 2][i]);
  }
  return NULL;
}

const char *calculate_any_or_all(const Calculation *calculation, Rounding rounding,
                                 const Cell *const *operands, Cell *result) {
  const uint32_t lanes = calculation->shapes[0].numeric.lanes;
  uint64_t count = 0;
  for (uint32_t i = 0; i < lanes; i++) count += operands[0][i].bits;
  const bool holds = calculation->number == SpvOpAny ? count > 0 : count == lanes;
  *result = copy_cell(calculation, rounding, (Cell){holds, first_undefined(operands[0], lanes)});
  return NULL;
}

/* Lower lanes hold lower bits. */
const char *calculate_bitcast(const Calculation *calculation, Rounding rounding,
                              const Cell *const *operands, Cell *result) {
  const uint32_t from = calculation->shapes[0].numeric.width;
  const uint32_t to = calculation->result.numeric.width;
  for (uint32_t i = 0; i < calculation->result.numeric.lanes; i++) {
    Cell cell = {0};
    for (uint32_t bit = 0; bit < to; bit += from) {
      const uint32_t position = i * to + bit;
      const Cell *source = &operands[0][position / from];
      cell.bits |= source->bits >> position % from << bit;
      if (!cell.undefined) cell.undefined = source->undefined;
    }
    result[i] = copy_cell(calculation, rounding, cell);
  }
  return NULL;
}

const char *calculate_dynamic_index(const Calculation *calculation, Rounding rounding,
                                    const Cell *const *operands, Cell *result) {
  const bool inserts = calculation->number == SpvOpVectorInsertDynamic;
  const Cell index = *operands[inserts ? 2 : 1];
  if (index.undefined || index.bits >= calculation->shapes[0].numeric.lanes) {
    leave_undefined(calculation, calculation->at, result);
    return index.undefined ? "a vector index that is undefined" : "a vector index out of range";
  }
  for (uint32_t i = 0; i < calculation->result.numeric.lanes; i++) {
    const Cell *source = !inserts          ? &operands[0][index.bits]
                         : i == index.bits ? operands[1]
                                           : &operands[0][i];
    result[i] = copy_cell(calculation, rounding, *source);
  }
  return NULL;
}
