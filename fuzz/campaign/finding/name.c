#include "fuzz/campaign/finding/name.h"

#include <ctype.h>
#include <stdio.h>
#include <xxhash.h>

#include "fuzz/targets/signature.h"

enum { LONGEST_SLUG = 24, LASTING_DIGITS = 6, DIGITS = 10 };

Name hashed_name(const char *target, const char *sort, const char *signature) {
  char slug[LONGEST_SLUG + 1] = "";
  size_t length = 0;
  for (const char *at = target; *at && at < target + LONGEST_SLUG; at++) {
    if (isalnum((unsigned char)*at) || (at > target && strchr("-_", *at))) slug[length++] = *at;
  }
  const uint64_t of_target = XXH64(target, strlen(target), 0);
  const Signature lasting = lasting_signature(signature);
  const uint64_t first = XXH64(lasting.text, strlen(lasting.text), of_target) >> 40;
  const uint64_t last = XXH64(signature, strlen(signature), of_target) >> 24 & 0xFFFF;
  Name name;
  snprintf(name.text, sizeof name.text, "%s%s%s-%06x%04x", slug, length ? "-" : "", sort,
           (unsigned)first, (unsigned)last);
  return name;
}

/* Null if the word has none. */
static const char *digits_of(const char *word) {
  const char *found = NULL;
  for (const char *dash = word; (dash = strchr(dash, '-')); dash++) {
    const char *end = dash + 1 + strspn(dash + 1, "0123456789abcdef");
    if (end - dash == DIGITS + 1 && !end[*end == '-' ? 1 + strspn(end + 1, "0123456789") : 0]) {
      found = dash + 1;
    }
  }
  return found;
}

bool is_name(const char *word) { return digits_of(word) != NULL; }

bool is_name_of_cause(const char *name) {
  const char *digits = digits_of(name);
  const size_t length = strlen(CAUSE_WORD "-");
  return digits && digits >= name + length && starts_with(digits - length, CAUSE_WORD "-");
}

bool are_alike_but_for_build(const char *first, const char *second) {
  const char *digits = digits_of(first);
  return digits && strncmp(first, second, (size_t)(digits - first) + LASTING_DIGITS) == 0;
}
