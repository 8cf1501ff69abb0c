/* Finds where a program crashes, by running it under ptrace. Reads only the program's own files
 * and their debug files. */
#ifndef SPVMORPH_FUZZ_TARGETS_STACK_H
#define SPVMORPH_FUZZ_TARGETS_STACK_H

#include "base/frames.h"
#include "base/process/child.h"
#include "base/process/workspace.h"

/* Appends the frames of the first process that dies of `signal`, as crash_signature takes them.
 * Appends nothing if none does, or if tracing is forbidden. */
void trace_crash(const Workspace *workspace, char *const *arguments, Limits limits, int signal,
                 Text *stack);

/* Adds the frames of this process's own stack. The first address is the fault's, and the others are
 * return addresses. */
void name_own_frames(void *const *addresses, size_t count, Frames *frames);

/* Appends the stack that a crash handler recorded, with the names, lines and marks that its files
 * and their debug files give. Both texts are as in Frames. */
void name_recorded_frames(const char *stack, const char *paths, Text *named);

/* From the C++ library, which SPIRV-Tools brings along. */
char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

#endif
