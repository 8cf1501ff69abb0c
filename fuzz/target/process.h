/* Runs a tool in a child process, under limits, and finds out where it crashed if it did. */
#ifndef SPVMORPH_FUZZ_TARGET_PROCESS_H
#define SPVMORPH_FUZZ_TARGET_PROCESS_H

#include "fuzz/minimize/workspace.h"

enum { DEFAULT_TARGET_SECONDS = 10, DEFAULT_TARGET_MEGABYTES = 2048 };

/* Both count the tool together with the processes that it starts. Waiting for a busy processor does
 * not count as time, so that a loaded machine gives no false hangs. */
typedef struct {
  double seconds;
  uint64_t megabytes; /* Resident. */
} Limits;

typedef enum {
  PROCESS_EXITED,
  PROCESS_CRASHED, /* A signal or a sanitizer's report, also behind a wrapper script. */
  PROCESS_OUT_OF_TIME,
  PROCESS_OUT_OF_MEMORY,
} ProcessEnd;

typedef struct {
  ProcessEnd end;
  int status; /* Its exit status; after a crash the signal, or 0 if only a sanitizer spoke. */
  /* Standard output and error together. Of a flood, the start and the end are kept. */
  Text output;
  /* After a crash that no sanitizer explained: a line for each frame, innermost first, with the
   * function or else FILE+0xOFFSET. Empty if it could not be had. */
  Text stack;
} Process;

/* `arguments` ends with null; no shell is involved. The tool keeps this process's working folder,
 * and nothing that it starts outlives the call. Fails only if it cannot be started. The process is
 * zeroed before, and needs freeing even then. */
bool run_process(const Workspace *workspace, char *const *arguments, Limits limits,
                 Process *process, Error *error);
void process_free(Process *process);

#endif
