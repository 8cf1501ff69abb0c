/* Finds the line of a tool's output that reports its failure. */
#ifndef SPVMORPH_FUZZ_TARGETS_DIAGNOSTIC_H
#define SPVMORPH_FUZZ_TARGETS_DIAGNOSTIC_H

#include "fuzz/targets/line_role.h"

typedef struct {
  LineRole role;
  Text line;  /* With the line that it is only a heading for, or with its root cause. */
  Text prose; /* As from add_prose. */
  Text place; /* FILE:LINE, if it ends a traceback of Python's; else empty. */
} Diagnostic;

Diagnostic find_diagnostic(const char *output);
void diagnostic_free(Diagnostic *diagnostic);
/* Whether a line matches that is no note, excerpt or other aside. */
bool has_statement(const char *output, bool (*matches)(const char *line));

/* Whether it says that the tool lacks a feature: in the usual words, or in one of `phrases`, which
 * are as has_phrase takes them. A note or an internal error never does. */
bool admits_a_limit(const Diagnostic *diagnostic, const char *phrases);
/* Whether it is neither of those. */
bool may_admit_a_limit(const Diagnostic *diagnostic);

#endif
