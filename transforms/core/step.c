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
  const void *chosen = NULL;
  uint32_t candidates = 0;
  for (size_t i = 0; i < table.count; i++) {
    const void *row = (const char *)table.rows + i * table.row_size;
    if (!is_generating(step) && strcmp(*(const char *const *)row, *field) != 0) continue;
    if (accepts && !accepts(step, row, context)) continue;
    if (!candidates++ || (is_generating(step) && !random_below(step->random, candidates))) {
      chosen = row;
    }
  }
  if (!chosen) refuse(step, field);
  if (chosen && is_generating(step)) {
    *field = arena_string(step->arena, *(const char *const *)chosen);
  }
  return chosen;
}

static uint32_t greatest_common_divisor(uint32_t a, uint32_t b) {
  return b ? greatest_common_divisor(b, a % b) : a;
}

Shuffle shuffle_start(Random *random, uint32_t count) {
  if (!count) return (Shuffle){0};
  Shuffle shuffle = {count, count, random_below(random, count)};
  shuffle.stride = 1 + random_below(random, count);
  while (greatest_common_divisor(count, shuffle.stride) != 1) shuffle.stride--;
  return shuffle;
}

bool shuffle_next(Shuffle *shuffle, uint32_t *number) {
  if (!shuffle->left) return false;
  shuffle->left--;
  *number = shuffle->position;
  shuffle->position += shuffle->stride;
  if (shuffle->position >= shuffle->count) shuffle->position -= shuffle->count;
  return true;
}
