/* Checks the public functions' arguments, and hands their errors to the caller. */
#ifndef SPVMORPH_FUZZ_API_ARGUMENT_CHECKS_H
#define SPVMORPH_FUZZ_API_ARGUMENT_CHECKS_H

#include <string.h>

#include "base/file.h"
#include "fuzz/api/include/spvmorph.h"

static inline bool check_is_given(const char *name, bool is_given, Error *error) {
  return is_given || FAIL(error, "the %s is null", name);
}

static inline bool check_bytes(const char *name, const void *bytes, size_t size, Error *error) {
  if (!bytes || !size) return FAIL(error, "the %s is empty", name);
  return size <= MAX_FILE_SIZE || FAIL(error, "the %s has more than %d bytes", name, MAX_FILE_SIZE);
}

/* `exported` may be null. */
static inline void export_error(const Error *error, SpvmorphError *exported) {
  _Static_assert(sizeof error->message == sizeof exported->message, "a message must fit");
  if (exported) memcpy(exported->message, error->message, strlen(error->message) + 1);
}

#endif
