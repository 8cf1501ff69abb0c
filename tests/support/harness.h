/* What the property tests and benchmarks share: their flags, and their threads. */
#ifndef SPVMORPH_TESTS_SUPPORT_HARNESS_H
#define SPVMORPH_TESTS_SUPPORT_HARNESS_H

#include "base/text.h"
#include "transforms/kinds.h"

enum { EXIT_SKIPPED = 77 };

/* One of the three targets is set. A table of these ends with a null name. */
typedef struct {
  const char *name;
  uint64_t *number;
  bool *present;
  const char **text;
} Flag;

/* Exits with the list of flags if an argument is none of them. */
void parse_flags(char **arguments, const Flag *flags);

/* Excludes the kinds that a list such as "add_load,add_store" lacks. A null list excludes none. */
void exclude_all_but(const char *list, bool excluded[KIND_COUNT]);

/* Calls `work` on `jobs` threads, each with its own item of an array of contexts. */
void run_threads(void *(*work)(void *), void *contexts, size_t context_size, size_t jobs);

typedef ARRAY(double) Samples;

/* Sorts the values. 0 if there are none. */
double median(double *values, size_t count);

#endif
