/* Whether an operand is exact, for instructions that do not take it as a real number. */
#include "run/calculation/calculators.h"

/* Relaxed precision may cut an instruction's operands too. */
static bool is_inexact_operand(const Calculation *calculation, uint32_t operand, Cell cell) {
  if (calculation->relaxed) relax(calculation->shapes[operand].numeric, &cell);
  return is_inexact(&cell);
}

void start_bound(Component *component, const Cell *const *operands, uint32_t number) {
  component->bound = (Bound){0};
  for (uint32_t i = 0; i < component->calculation->operand_count; i++) {
    component->cells[i] = cell_in_component(component->calculation, operands, i, number);
    if (is_inexact_operand(component->calculation, i, *component->cells[i])) {
      component->bound = UNBOUNDED;
    }
  }
}

bool has_uncertain_bits(const Calculation *calculation, const Cell *cell) {
  const Numeric numeric = calculation->shapes[0].numeric;
  if (is_inexact_operand(calculation, 0, *cell)) return true;
  if (numeric.kind != FLOATING) return false;
  const double value = float_from_bits(cell->bits, numeric.width);
  const bool keeps_specials = (calculation->controls.specials & numeric.width) != 0;
  return isnan(value) || (value == 0 && cell->bound.either_sign) ||
         (!keeps_specials && (isinf(value) || (value == 0 && signbit(value))));
}
