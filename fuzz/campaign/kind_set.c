#include "fuzz/campaign/kind_set.h"

#include <string.h>

#include "base/command_line.h"

KindSet kinds_of_steps(const Steps *steps) {
  KindSet set = {0};
  FOR_EACH (StepMessage *const, step, *steps) set.has[kind_of(*step) - kinds] = true;
  return set;
}

bool share_a_kind(const KindSet *first, const KindSet *second) {
  for (size_t i = 0; i < KIND_COUNT; i++) {
    if (first->has[i] && second->has[i]) return true;
  }
  return false;
}

void describe_kinds(const KindSet *set, Text *text) {
  const char *separator = "";
  for (const char *last = "";; separator = ", ") {
    const char *next = NULL;
    for (size_t i = 0; i < KIND_COUNT; i++) {
      const char *name = kinds[i].name;
      if (set->has[i] && strcmp(name, last) > 0 && (!next || strcmp(name, next) < 0)) next = name;
    }
    if (!next) return;
    text_format(text, "%s%s", separator, last = next);
  }
}

KindSet parse_kinds(const char *names) {
  KindSet set = {0};
  Arena arena = {0};
  Strings words = {0};
  split_at(names, ", ", &arena, &words);
  FOR_EACH (char *const, name, words) {
    const Kind *kind = kind_named(*name);
    if (kind) set.has[kind - kinds] = true;
  }
  ARRAY_FREE(words);
  arena_free(&arena);
  return set;
}
