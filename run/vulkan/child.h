/* Runs a function in a child process, which may crash, hang or print without harm to this one. */
#ifndef SPVMORPH_RUN_VULKAN_CHILD_H
#define SPVMORPH_RUN_VULKAN_CHILD_H

#include "base/error.h"

typedef struct {
  bool timed_out;
  int status;      /* As waitpid gives it. */
  char tail[1200]; /* The end of what it printed. */
} Ending;

/* Zeroed memory that later children share with this process; null if there is none to be had. */
void *map_shared(size_t size);
void unmap_shared(void *memory, size_t size);

/* Returns once the child is gone, and its process group killed. Fails if it cannot be started. */
bool run_in_child(void (*work)(void *context), void *context, double timeout, Ending *ending,
                  Error *error);

/* Appends words such as "SIGSEGV" or "exit status 1". */
void describe_ending(const Ending *ending, Text *text);

#endif
