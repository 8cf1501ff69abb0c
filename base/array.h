/* Growable arrays. A zeroed array is empty; growing one moves its items. The macros may evaluate
 * the array more than once, and an item being pushed must not be read from the same array. */
#ifndef SPVMORPH_BASE_ARRAY_H
#define SPVMORPH_BASE_ARRAY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "base/memory.h"

#define ARRAY(Item)           \
  struct {                    \
    Item *items;              \
    uint32_t count, capacity; \
  }

typedef ARRAY(uint32_t) Words;

#define FOR_EACH(Item, item, array) \
  for (Item *item = (array).items; item && item < (array).items + (array).count; item++)

#define ARRAY_RESERVE(array, wanted) \
  ((array).items = array_reserve((array).items, &(array).capacity, (wanted), sizeof *(array).items))
#define ARRAY_PUSH(array, ...) \
  (ARRAY_RESERVE(array, (size_t)(array).count + 1), (array).items[(array).count++] = (__VA_ARGS__))
/* New items are zeroed. */
#define ARRAY_RESIZE(array, wanted)                                                         \
  ((array).items = array_resize((array).items, &(array).count, &(array).capacity, (wanted), \
                                sizeof *(array).items))
#define ARRAY_APPEND(array, source, length)                                                 \
  ((array).items = array_append((array).items, &(array).count, &(array).capacity, (source), \
                                (length), sizeof *(array).items))
#define ARRAY_COPY(array, source) \
  ((array).count = 0, ARRAY_APPEND(array, (source).items, (source).count))
#define ARRAY_FREE(array) \
  (free((array).items), (array).items = NULL, (array).count = (array).capacity = 0)

void *array_grow(void *items, uint32_t *capacity, size_t wanted, size_t size);
void *array_resize(void *items, uint32_t *count, uint32_t *capacity, size_t wanted, size_t size);
void *array_append(void *items, uint32_t *count, uint32_t *capacity, const void *source,
                   size_t length, size_t size);

static inline bool words_contain(const Words *words, uint32_t word) {
  FOR_EACH (const uint32_t, each, *words) {
    if (*each == word) return true;
  }
  return false;
}

static inline void *array_reserve(void *items, uint32_t *capacity, size_t wanted, size_t size) {
  return items && wanted <= *capacity ? items : array_grow(items, capacity, wanted, size);
}

#endif
