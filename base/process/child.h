/* Runs a function or a program in a child process, which may crash, hang, print or eat memory
 * without harm to this one. One at a time: what this process starts meanwhile counts as the
 * child's descendant. */
#ifndef SPVMORPH_BASE_PROCESS_CHILD_H
#define SPVMORPH_BASE_PROCESS_CHILD_H

#include <sys/types.h>

#include "base/error.h"
#include "base/process/descendants.h"

/* Both count the child together with the processes that it starts. Waiting for a busy processor
 * does not count as time, nor does being suspended, so that a loaded machine gives no
 * false hangs. */
typedef struct {
  double seconds;
  uint64_t megabytes; /* Resident; 0 for no limit. */
} Limits;

/* The exit status of a forked child in which our own code ran out of memory. It prints nothing. */
enum { CHILD_OUT_OF_MEMORY = 112 };

typedef struct {
  pid_t id; /* Also that of its process group. */
  int output;
  Descendants descendants;
  uint64_t inherited_bytes;
} Child;

typedef struct {
  bool out_of_time, out_of_memory;
  int signal, status; /* The signal that killed it, or else its exit status. */
  /* Standard output and error together, without NULs. Of a flood, the start and the end. */
  Text output;
} ChildExit;

bool start_function(Child *child, void (*work)(void *context), void *context, Error *error);
/* What start_function does for its child, for one of fork_child. */
void become_host(void);
/* Whether this is such a child. What it runs, such as a driver, is under test, and
 * deals with its own failed allocations. */
bool hosts_foreign_code(void);
/* `arguments` ends with null. The program cannot write a file of more than MAX_FILE_SIZE. */
bool start_program(Child *child, char *const *arguments, Error *error);
/* Returns once the child and all that it started are gone. The caller frees the output. */
ChildExit finish_child(Child *child, Limits limits);

/* As fork, for a child that its parent looks after by itself. It has a process group of its own and
 * default signals, and dies with its parent. */
pid_t fork_child(void);

/* Leaves the child unreaped, so that its id cannot pass to another process before a kill. */
bool has_child_ended(pid_t child);
/* For a child: becomes the program as start_program does. Returns only if that fails. */
void become_program(char *const *arguments);

/* Zeroed memory that later children share with this process; null if there is none to be had. */
void *map_shared(size_t size);
void unmap_shared(void *memory, size_t size);

/* Whether a program gets this signal for a fault of its own, rather than from outside. */
bool is_crash_signal(int number);
/* Appends words such as "SIGSEGV" or "signal 40". */
void describe_signal(int number, Text *text);

#endif
