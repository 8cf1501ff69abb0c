/* Errors are text for a person. A function that can fail takes an Error and returns false. */
#ifndef SPVMORPH_BASE_ERROR_H
#define SPVMORPH_BASE_ERROR_H

#include "base/text.h"

typedef struct {
  char message[2048];
} Error;

void error_set(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts "CONTEXT: " before the message. */
void error_add_context(Error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* For `return FAIL(error, ...)`. They are macros so that analyzers see the false. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
#define FAIL_IN(error, ...) (error_add_context(error, __VA_ARGS__), false)

#endif
