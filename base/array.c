#include "base/array.h"

#include <string.h>

void *array_grow(void *items, uint32_t *capacity, size_t wanted, size_t size) {
  if (wanted > UINT32_MAX) out_of_memory();
  const size_t doubled = MAX((size_t)*capacity * 2, (size_t)8);
  *capacity = (uint32_t)MIN(MAX(wanted, doubled), (size_t)UINT32_MAX);
  return reallocate(items, *capacity, size);
}

void *array_resize(void *items, uint32_t *count, uint32_t *capacity, size_t wanted, size_t size) {
  char *bytes = array_reserve(items, capacity, wanted, size);
  if (wanted > *count) memset(bytes + *count * size, 0, (wanted - *count) * size);
  *count = (uint32_t)wanted;
  return bytes;
}

void *array_append(void *items, uint32_t *count, uint32_t *capacity, const void *source,
                   size_t length, size_t size) {
  char *bytes = array_reserve(items, capacity, *count + length, size);
  if (length) memcpy(bytes + *count * size, source, length * size);
  *count += (uint32_t)length;
  return bytes;
}
