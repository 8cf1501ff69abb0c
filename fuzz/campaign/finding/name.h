/* The names of findings and of their causes, which are the same on every machine and in every
 * shard. Teams keep lists of them, so they must never change. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_FINDING_NAME_H
#define SPVMORPH_FUZZ_CAMPAIGN_FINDING_NAME_H

#include "base/text.h"

typedef struct {
  char text[80];
} Name;

#define CAUSE_WORD "cause"

/* Such as "spirv-opt-crash-1a2b3c4d5e", where "crash" is the sort. The first six digits stand for
 * what is left of the signature when the tool is rebuilt. */
Name hashed_name(const char *target, const char *sort, const char *signature);

/* Whether a word has the form of such a name, perhaps with a number such as "-2" after it. */
bool is_name(const char *word);
bool is_name_of_cause(const char *name);
/* Whether two names differ in no more than a rebuild of the tool can change. */
bool are_alike_but_for_build(const char *first, const char *second);

/* The last part of a folder's path. */
static inline const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

#endif
