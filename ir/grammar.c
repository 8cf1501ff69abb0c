#include "ir/grammar.h"

#include <string.h>

const char *enumerant_name(const Enumerant *table, uint32_t value) {
  for (; table->name; table++) {
    if (table->value == value) return table->name;
  }
  return "unknown";
}

bool enumerant_value(const Enumerant *table, const char *name, uint32_t *value) {
  for (; table->name; table++) {
    if (strcmp(table->name, name) != 0) continue;
    *value = table->value;
    return true;
  }
  return false;
}
