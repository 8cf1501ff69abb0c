#include "transforms/core/step.h"

#include <string.h>

enum { NUMBER_DRAWS = 64 };

bool pick_flag(Step *step, protobuf_c_boolean *field, uint32_t percent) {
  if (is_generating(step)) *field = random_chance(step->random, percent);
  return *field;
}

bool pick_number(Step *step, void *field, NumberSource *draw, NumberTest *accepts,
                 const void *context, uint32_t *number) {
  if (!is_generating(step)) {
    memcpy(number, field, sizeof *number);
    return accepts(step, *number, context) || refuse(step, field);
  }
  for (unsigned i = 0; i < NUMBER_DRAWS; i++) {
    *number = draw(step->random);
    if (!accepts(step, *number, context)) continue;
    memcpy(field, number, sizeof *number);
    return true;
  }
  return refuse(step, field);
}

const void *pick_row(Step *step, char **field, Table table, RowTest *accepts, const void *context) {
  Permutation order = search_order(step, (uint32_t)table.count);
  for (uint32_t i = 0; permutation_next(&order, &i);) {
    const void *row = (const char *)table.rows + i * table.row_size;
    const char *name = *(const char *const *)row;
    if (!is_generating(step) && strcmp(name, *field) != 0) continue;
    if (accepts && !accepts(step, row, context)) continue;
    if (is_generating(step)) *field = arena_string(step->arena, name);
    return row;
  }
  refuse(step, field);
  return NULL;
}

static uint32_t greatest_common_divisor(uint32_t a, uint32_t b) {
  return b ? greatest_common_divisor(b, a % b) : a;
}

Permutation permutation_start(Random *random, uint32_t count) {
  if (!count) return (Permutation){0};
  Permutation permutation = {count, count, random_below(random, count)};
  permutation.stride = 1 + random_below(random, count);
  while (greatest_common_divisor(count, permutation.stride) != 1) permutation.stride--;
  return permutation;
}

Permutation search_order(Step *step, uint32_t count) {
  return is_generating(step) ? permutation_start(step->random, count)
                             : (Permutation){.count = count, .left = count, .stride = 1};
}
