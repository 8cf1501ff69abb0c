/* Runs jobs side by side. Each is a child with a process group and a temporary folder of its own,
 * and neither outlives the pool.
 *
 * While a pool is open, SIGINT, SIGTERM and SIGHUP do nothing but end pool_wait. */
#ifndef SPVMORPH_BASE_PROCESS_POOL_H
#define SPVMORPH_BASE_PROCESS_POOL_H

#include <signal.h>

#include "base/process/workspace.h"

typedef struct {
  pid_t process; /* 0 unless it was started, and is not yet reaped. */
  Text folder;
  double started; /* On clock_seconds. */
} PoolJob;

typedef struct {
  Workspace workspace;
  PoolJob *jobs;
  uint32_t size, running;
  uint64_t folders_made;
  sigset_t signals, old_mask;
  struct sigaction old_child_action;
} Pool;

/* The pool needs closing even on failure. */
bool pool_open(Pool *pool, uint32_t size, Error *error);
/* Kills the jobs that still run. A zeroed pool may be closed. */
void pool_close(Pool *pool);

/* Gives an idle job a new, empty folder in place of its last. */
bool pool_renew_folder(Pool *pool, PoolJob *job, Error *error);
/* Forks. The child exits with what `work` returns. */
bool pool_start_function(Pool *pool, PoolJob *job, int (*work)(void *context), void *context,
                         Error *error);
/* `arguments` ends with null, and the program's output goes to the file `log`. Returns 0 or
 * an errno. */
int pool_start_program(Pool *pool, PoolJob *job, char *const *arguments, const char *log);

/* Returns once a job has ended or the time is up, with 0; or else with the signal that asks
 * to stop. */
int pool_wait(const Pool *pool, double seconds);
bool has_job_ended(const PoolJob *job);
/* Kills what is left of a job, and returns its status as waitpid does. Its folder stays. */
int pool_reap(Pool *pool, PoolJob *job);

static inline bool asks_to_stop(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
}

#endif
