/* What a tool prints when all is well. Such a line reports no failure, however it is worded. */
#ifndef SPVMORPH_FUZZ_TARGETS_ROUTINE_H
#define SPVMORPH_FUZZ_TARGETS_ROUTINE_H

#include "base/command_line.h"

/* Zeroed, it has no lines. */
typedef struct Routine {
  bool is_known;
  Arena arena;
  Strings lines; /* Generalized. */
} Routine;

/* From the output of a run that passed. */
void routine_learn(Routine *routine, const char *output);
void routine_free(Routine *routine);

/* An indented line goes only with the line that it belongs to. `routine` may be null. */
const char *without_routine(const Routine *routine, const char *output, Arena *arena);

#endif
