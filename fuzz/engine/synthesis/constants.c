/* Constants, of which many lie on a boundary. */
#include "fuzz/engine/synthesis/synthesizer.h"
#include "run/cell.h"

Id integer_constant(Synthesizer *s, Numeric numeric, uint64_t bits) {
  number_type(s, numeric);
  return intern_constant(s->module, numeric, bits);
}

Id float_constant(Synthesizer *s, Numeric numeric, double value) {
  return integer_constant(s, numeric, float_to_bits(value, numeric.width));
}

uint64_t draw_bits(Synthesizer *s, uint32_t width) {
  const uint64_t power = (uint64_t)1 << below(s, width);
  const uint64_t small = below(s, 9);
  const uint64_t any = random_bits(&s->random);
  const uint64_t least = width_mask(width - 1) + 1;
  const uint64_t choices[] = {0,     1,         1,         2,     small,     small,        small,
                              ~0ULL, -small,    power,     power, power - 1, power + 1,    -power,
                              least, least - 1, least + 1, any,   any & 255, small * power};
  return ONE_OF(s, choices) & width_mask(width);
}

static Rvalue draw_float(Synthesizer *s, DataType *type) {
  static const int units[] = {0, 1, 1, -1, 2};
  const Numeric numeric = type->numeric;
  const FloatRange tame = tame_range(s, numeric.width);
  if (s->scope.is_dead && chance(s, 30)) {
    const uint64_t infinity =
        width_mask(numeric.width - 1) - width_mask(fraction_width(numeric.width));
    const uint64_t specials[] = {
        infinity, infinity - 1, infinity + 1, ~0ULL, 1, width_mask(numeric.width - 1) + 1};
    return (Rvalue){intern_constant(s->module, numeric, ONE_OF(s, specials)), type};
  }
  int multiple = ONE_OF(s, units);
  FloatRange range = {0};
  if (chance(s, 60)) {
    multiple = (int)below(s, 15) - 7;
    range.grain = -(int)below(s, 1 + (uint32_t)-tame.grain);
  }
  while (abs(multiple) > 1 << (range.top - range.grain)) range.top++;
  return (Rvalue){float_constant(s, numeric, ldexp(multiple, range.grain)), type, range};
}

Rvalue draw_constant(Synthesizer *s, DataType *type) {
  const Numeric numeric = type->numeric;
  if (type->length || type->scalars > 24 || chance(s, numeric.components == 1 ? 3 : 12)) {
    return (Rvalue){intern_null(s->module, type->id), type};
  }
  if (numeric.components == 1) {
    if (numeric.kind == FLOATING) return draw_float(s, type);
    const uint64_t bits = numeric.kind == BOOLEAN ? below(s, 2) : draw_bits(s, numeric.width);
    return (Rvalue){intern_constant(s->module, numeric, bits), type};
  }
  const bool is_splat = type->opcode != SpvOpTypeStruct && chance(s, 35);
  Rvalue whole = {.type = type};
  Rvalue part = {0};
  OperandList parts = {0};
  for (uint32_t i = 0; i < type->count; i++) {
    if (!i || !is_splat) part = draw_constant(s, part_type(type, i));
    whole.range = range_union(whole.range, part.range);
    ARRAY_PUSH(parts, ID(part.id));
  }
  whole.id = declare_global(s->module, SpvOpConstantComposite, type->id,
                            (Operands){parts.items, parts.count});
  ARRAY_FREE(parts);
  return whole;
}
