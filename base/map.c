#include "base/map.h"

#include <assert.h>

static MapSlot *slot_for(const Map *map, uint64_t key) {
  const uint32_t mask = map->slots.count - 1;
  uint32_t index = (uint32_t)(((key ^ key >> 29) * 0x9E3779B97F4A7C15U) >> 32) & mask;
  while (map->slots.items[index].key && map->slots.items[index].key != key) {
    index = (index + 1) & mask;
  }
  return &map->slots.items[index];
}

static void grow(Map *map) {
  Map larger = {.count = map->count};
  ARRAY_RESIZE(larger.slots, MAX((size_t)map->slots.count * 2, (size_t)16));
  FOR_EACH (const MapSlot, slot, map->slots) {
    if (slot->key) *slot_for(&larger, slot->key) = *slot;
  }
  map_free(map);
  *map = larger;
}

void map_put(Map *map, uint64_t key, uint32_t value) {
  assert(key);
  if (map->count >= map->slots.count / 2) grow(map);
  MapSlot *slot = slot_for(map, key);
  map->count += !slot->key;
  *slot = (MapSlot){key, value};
}

bool map_find(const Map *map, uint64_t key, uint32_t *value) {
  if (!map->count) return false;
  const MapSlot *slot = slot_for(map, key);
  if (slot->key && value) *value = slot->value;
  return slot->key != 0;
}

uint32_t map_get(const Map *map, uint64_t key) {
  uint32_t value = 0;
  map_find(map, key, &value);
  return value;
}

void map_clear(Map *map) { map->count = map->slots.count = 0; }

void map_copy(Map *map, const Map *source) {
  ARRAY_COPY(map->slots, source->slots);
  map->count = source->count;
}

void map_free(Map *map) {
  ARRAY_FREE(map->slots);
  map->count = 0;
}
