/* Finds where a program crashes, by running it under ptrace. Reads only the program's own files. */
#ifndef SPVMORPH_FUZZ_TARGET_STACK_H
#define SPVMORPH_FUZZ_TARGET_STACK_H

#include "base/child.h"
#include "fuzz/minimize/workspace.h"

/* Appends the frames of the first process that dies of `signal`, as crash_signature takes them.
 * Appends nothing if none does, or if tracing is forbidden. */
void trace_crash(const Workspace *workspace, char *const *arguments, Limits limits, int signal,
                 Text *stack);

#endif
