#include "base/process/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

extern char **environ;

static void watch_signals(Pool *pool) {
  sigemptyset(&pool->signals);
  sigaddset(&pool->signals, SIGCHLD);
  for (int number = 1; number < SIGRTMIN; number++) {
    struct sigaction action;
    /* Under nohup, a hangup stays ignored. */
    if (asks_to_stop(number) && sigaction(number, NULL, &action) == 0 &&
        action.sa_handler != SIG_IGN) {
      sigaddset(&pool->signals, number);
    }
  }
  /* If SIGCHLD was inherited as ignored, the children's statuses would be thrown away. */
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &pool->old_child_action);
  sigprocmask(SIG_BLOCK, &pool->signals, &pool->old_mask);
}

bool pool_open(Pool *pool, uint32_t size, Error *error) {
  *pool = (Pool){.jobs = allocate(size, sizeof(PoolJob)), .size = size};
  watch_signals(pool);
  return workspace_open(&pool->workspace, error);
}

void pool_close(Pool *pool) {
  if (!pool->jobs) return;
  for (PoolJob *job = pool->jobs; job < pool->jobs + pool->size; job++) {
    if (job->process) pool_reap(pool, job);
    ARRAY_FREE(job->folder);
  }
  if (pool->workspace.folder.count) workspace_close(&pool->workspace);
  sigaction(SIGCHLD, &pool->old_child_action, NULL);
  sigprocmask(SIG_SETMASK, &pool->old_mask, NULL);
  free(pool->jobs);
  *pool = (Pool){0};
}

static bool cannot_start(const Pool *pool, Error *error) {
  return FAIL(error, "%s: cannot start a job there: %s", pool->workspace.folder.items,
              strerror(errno));
}

bool pool_renew_folder(Pool *pool, PoolJob *job, Error *error) {
  if (job->folder.count) remove_tree(job->folder.items);
  job->folder.count = 0;
  text_format(&job->folder, "%s/job-%llu", pool->workspace.folder.items,
              (unsigned long long)++pool->folders_made);
  return mkdir(job->folder.items, 0700) == 0 || cannot_start(pool, error);
}

static void adopt(Pool *pool, PoolJob *job, pid_t process) {
  workspace_add_group(&pool->workspace, process);
  job->process = process;
  job->started = clock_seconds();
  pool->running++;
}

bool pool_start_function(Pool *pool, PoolJob *job, int (*work)(void *context), void *context,
                         Error *error) {
  const pid_t process = fork_child();
  if (process < 0) return cannot_start(pool, error);
  if (process == 0) _exit(work(context));
  /* Here too, so that the group can be killed before the child has run. */
  setpgid(process, process);
  adopt(pool, job, process);
  return true;
}

int pool_start_program(Pool *pool, PoolJob *job, char *const *arguments, const char *log) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  sigset_t defaults;
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGXFSZ);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setsigmask(&attributes, &pool->old_mask);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  pid_t process = 0;
  const int cause = posix_spawnp(&process, arguments[0], &files, &attributes, arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (!cause) adopt(pool, job, process);
  return cause;
}

int pool_wait(const Pool *pool, double seconds) {
  const time_t whole = (time_t)seconds;
  const struct timespec limit = {whole, (long)((seconds - (double)whole) * 1e9)};
  const int signal = sigtimedwait(&pool->signals, NULL, &limit);
  return asks_to_stop(signal) ? signal : 0;
}

bool has_job_ended(const PoolJob *job) { return job->process && has_child_ended(job->process); }

int pool_reap(Pool *pool, PoolJob *job) {
  int status = 0;
  workspace_end_group(&pool->workspace, job->process);
  waitpid(job->process, &status, 0);
  job->process = 0;
  pool->running--;
  return status;
}
