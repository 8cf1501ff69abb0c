/* A hash map from non-zero 64-bit keys to 32-bit values. A zeroed Map is empty. */
#ifndef SPVMORPH_BASE_MAP_H
#define SPVMORPH_BASE_MAP_H

#include <stdbool.h>

#include "base/array.h"

typedef struct {
  uint64_t key;
  uint32_t value;
} MapSlot;

typedef struct {
  ARRAY(MapSlot) slots;
  uint32_t count;
} Map;

static inline uint64_t pair_key(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

void map_put(Map *map, uint64_t key, uint32_t value);
/* `value` may be null. */
bool map_find(const Map *map, uint64_t key, uint32_t *value);
/* 0 for a missing key. */
uint32_t map_get(const Map *map, uint64_t key);
void map_clear(Map *map);
void map_copy(Map *map, const Map *source);
void map_free(Map *map);

#endif
