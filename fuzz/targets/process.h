/* Runs a tool in a child process, under limits, and finds out where it crashed if it did. */
#ifndef SPVMORPH_FUZZ_TARGETS_PROCESS_H
#define SPVMORPH_FUZZ_TARGETS_PROCESS_H

#include "base/process/child.h"
#include "base/process/workspace.h"

enum { DEFAULT_TARGET_SECONDS = 10, DEFAULT_TARGET_MEGABYTES = 2048 };

typedef enum {
  PROCESS_EXITED,
  PROCESS_CRASHED, /* A fault's signal, a panic or a sanitizer's report, also behind a script. */
  PROCESS_OUT_OF_TIME,
  PROCESS_OUT_OF_MEMORY, /* Or it said so itself, or wrote a file without end. */
} ProcessEnd;

typedef struct {
  ProcessEnd end;
  bool was_stopped; /* At one of the limits, rather than ending by itself. */
  /* Its exit status as a shell gives it; after a crash the signal, or 0 if there was none. */
  int status;
  /* Standard output and error together. Of a flood, the start and the end are kept. */
  Text output;
  /* As in base/frames.h, after a crash whose site the output does not name. Empty if it could not
   * be had. */
  Text stack;
} Process;

/* `arguments` ends with null; no shell is involved. The tool keeps this process's working folder,
 * and nothing that it starts outlives the call. Fails only if it cannot be started. The process is
 * zeroed before, and needs freeing even then. The tool is run a second time to get its stack, or
 * if it was killed from outside. */
bool run_process(const Workspace *workspace, char *const *arguments, Limits limits,
                 Process *process, Error *error);
void process_free(Process *process);

#endif
