#include "ir/grammar.h"

#include <stdlib.h>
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

bool capability_implies(uint32_t capability, uint32_t implied) {
  for (uint32_t i = 0; capability != implied && i < capability_implication_count; i++) {
    const Implication *step = &capability_implications[i];
    if (step->capability == capability && capability_implies(step->implied, implied)) return true;
  }
  return capability == implied;
}

static int compare_items(const void *first, const void *second) {
  const GrammarItem *a = first;
  const GrammarItem *b = second;
  if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
  return (a->value > b->value) - (a->value < b->value);
}

const GrammarItem *grammar_item(uint32_t kind, uint32_t value) {
  const GrammarItem key = {kind, value};
  return bsearch(&key, grammar_items, grammar_item_count, sizeof key, compare_items);
}

bool is_provided_by(const GrammarItem *item, const char *extension) {
  for (const char *const *name = item->extensions; *name; name++) {
    if (strcmp(*name, extension) == 0) return true;
  }
  return false;
}
