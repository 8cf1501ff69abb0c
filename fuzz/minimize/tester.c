#include "fuzz/minimize/tester.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/signals.h"
#include "base/workspace.h"
#include "ir/encoding.h"

extern char **environ;

enum { SLOWDOWN_ALLOWED = 10, SECONDS_ALLOWED = 5, OUTPUT_SHOWN = 800 };
/* Not 1, with which a sanitizer ends a process. */
enum { JUDGE_SAID_NO = 2, JUDGE_FAILED = 3 };

typedef enum { UNTESTED, TESTING, INTERESTING, BORING } Knowledge;

/* Each run has a folder of its own, so that whatever a test leaves beside its candidate
 * goes too. */
typedef struct {
  pid_t process; /* 0 if the job is free. */
  Error *error;  /* Shared with the child that calls a judge. */
  uint64_t key;
  Words candidate;
  Text folder;
  uint32_t runs_left;
  double started;
  bool timed_out;
} TestJob;

struct Tester {
  TestOptions options;
  Workspace workspace;
  TestJob *jobs; /* Null if the judge is called in this process. */
  Map answers;
  uint32_t next_kept; /* The number for a candidate that is kept. */
  TestRecord record;
  SignalWatch signals;
};

Tester *tester_create(TestOptions options, Error *error) {
  Tester *tester = allocate(1, sizeof *tester);
  tester->options = options;
  tester->options.repeats = MAX(options.repeats, 1U);
  if (options.judge) tester->options.timeout = INFINITY;
  if (options.judge && !options.jobs) return tester;
  tester->options.jobs = MAX(options.jobs, 1U);
  tester->jobs = allocate(tester->options.jobs, sizeof(TestJob));
  watch_signals(&tester->signals);
  if (workspace_open(&tester->workspace, error)) return tester;
  tester_free(tester);
  return NULL;
}

static int end_process(Tester *tester, TestJob *job) {
  int status = 0;
  workspace_end_group(&tester->workspace, job->process);
  waitpid(job->process, &status, 0);
  job->process = 0;
  return status;
}

static void end_jobs(Tester *tester) {
  for (TestJob *job = tester->jobs; job < tester->jobs + tester->options.jobs; job++) {
    if (job->process) end_process(tester, job);
    if (job->error) unmap_shared(job->error, sizeof *job->error);
    ARRAY_FREE(job->candidate);
    ARRAY_FREE(job->folder);
  }
  if (tester->workspace.folder.count) workspace_close(&tester->workspace);
  unwatch_signals(&tester->signals);
}

void tester_free(Tester *tester) {
  if (!tester) return;
  if (tester->jobs) end_jobs(tester);
  map_free(&tester->answers);
  free(tester->jobs);
  free(tester);
}

const TestRecord *tester_record(const Tester *tester) { return &tester->record; }

void tester_stop(Tester *tester, const Error *error) {
  if (!tester->record.failed) tester->record.error = *error;
  tester->record.failed = true;
}

static double seconds_left(const Tester *tester) {
  const double deadline = tester->options.deadline;
  return deadline > 0 ? fmax(deadline - clock_seconds(), 0) : INFINITY;
}

static void wait_for_signal(Tester *tester, double seconds) {
  const int signal = wait_for_stop(&tester->signals, seconds);
  if (signal) tester->record.signal = signal;
}

static uint32_t free_jobs(const Tester *tester) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < tester->options.jobs; i++) count += !tester->jobs[i].process;
  return count;
}

static bool is_out_of_calls(const Tester *tester) {
  return tester->jobs && tester->options.max_calls &&
         tester->record.calls >= tester->options.max_calls &&
         free_jobs(tester) == tester->options.jobs;
}

bool tester_has_stopped(Tester *tester) {
  if (tester->jobs) wait_for_signal(tester, 0);
  tester->record.out_of_time = seconds_left(tester) == 0;
  return tester->record.failed || tester->record.signal || tester->record.out_of_time ||
         is_out_of_calls(tester);
}

/* Returns 0 or an errno. */
static int spawn(const Tester *tester, char *candidate, const char *log, pid_t *process) {
  ARRAY(char *) arguments = {0};
  for (char *const *argument = tester->options.command; *argument; argument++) {
    ARRAY_PUSH(arguments, *argument);
  }
  ARRAY_PUSH(arguments, candidate);
  ARRAY_PUSH(arguments, NULL);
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
  posix_spawnattr_setsigmask(&attributes, &tester->signals.old_mask);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  const int cause =
      posix_spawnp(process, arguments.items[0], &files, &attributes, arguments.items, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  ARRAY_FREE(arguments);
  return cause;
}

static const char *advice_on(int cause, const char *program) {
  if (cause == ENOEXEC) return "; a script needs a first line such as #!/bin/sh";
  if (cause == EACCES) return "; is it executable?";
  if (cause != ENOENT || !file_exists(program)) return "";
  return strchr(program, '/') ? "; the interpreter in its first line is missing"
                              : "; write ./ before a program in this folder";
}

static void name_candidate(Tester *tester, const TestJob *job, Text *path) {
  if (!tester->options.candidate_prefix) {
    text_format(path, "%s/candidate-%ld-%u.spv", job->folder.items, (long)getpid(),
                tester->record.calls);
    return;
  }
  do {
    path->count = 0;
    text_format(path, "%s%04u.spv", tester->options.candidate_prefix, tester->next_kept++);
  } while (file_exists(path->items));
}

static bool start_command(Tester *tester, TestJob *job, Error *error) {
  const char *program = tester->options.command[0];
  Text candidate = {0};
  Text log = {0};
  name_candidate(tester, job, &candidate);
  /* Only the first refusal is ever shown, so later output is not kept. */
  if (tester->record.first_refusal.message[0]) {
    text_format(&log, "/dev/null");
  } else {
    text_format(&log, "%s/.output", job->folder.items);
  }
  OutputFile file = {candidate.items};
  encode_binary(&job->candidate, &file.contents);
  bool started = files_write(&file, 1, error);
  const int cause = started ? spawn(tester, candidate.items, log.items, &job->process) : 0;
  if (cause) {
    started = FAIL(error, "cannot start the test %s: %s%s", program, strerror(cause),
                   advice_on(cause, program));
  }
  if (started) workspace_add_group(&tester->workspace, job->process);
  ARRAY_FREE(file.contents);
  ARRAY_FREE(candidate);
  ARRAY_FREE(log);
  return started;
}

static bool start_judge(Tester *tester, TestJob *job, Error *error) {
  if (!job->error) job->error = map_shared(sizeof *job->error);
  job->process = job->error ? fork_child() : -1;
  if (job->process < 0) return FAIL(error, "cannot start a test: %s", strerror(errno));
  if (job->process == 0) {
    setenv("TMPDIR", job->folder.items, 1);
    const Answer answer =
        tester->options.judge(tester->options.context, &job->candidate, job->error);
    _exit(answer == ANSWER_YES ? 0 : answer == ANSWER_NO ? JUDGE_SAID_NO : JUDGE_FAILED);
  }
  /* Here too, so that the group can be killed before the child has run. */
  setpgid(job->process, job->process);
  return true;
}

static void start_run(Tester *tester, TestJob *job) {
  Error error;
  job->folder.count = 0;
  text_format(&job->folder, "%s/%u", tester->workspace.folder.items, ++tester->record.calls);
  mkdir(job->folder.items, 0700);
  if (!(tester->options.judge ? start_judge : start_command)(tester, job, &error)) {
    job->process = 0;
    tester_stop(tester, &error);
  }
  job->started = clock_seconds();
  job->timed_out = false;
  job->runs_left--;
}

static void explain_end(const Tester *tester, const TestJob *job, int status, Error *reason) {
  Text text = {0};
  Text output = {0};
  Error unread;
  text_format(&text, "%s/.output", job->folder.items);
  file_read(text.items, &output, &unread);
  text.count = 0;
  if (job->timed_out) {
    text_format(&text, "the test timed out after %g seconds", tester->options.timeout);
  } else if (WIFSIGNALED(status)) {
    text_format(&text, "the test was killed by signal %d (%s)", WTERMSIG(status),
                strsignal(WTERMSIG(status)));
  } else {
    text_format(&text, "the test exited with status %d", WEXITSTATUS(status));
  }
  if (ends_with(text_string(&output), "\n")) text_truncate(&output, output.count - 1);
  if (output.count) {
    text_format(&text, ", after printing:\n%s",
                output.items + output.count - MIN(output.count, (uint32_t)OUTPUT_SHOWN));
  }
  error_set(reason, "%s", text.items);
  ARRAY_FREE(text);
  ARRAY_FREE(output);
}

static void finish_run(Tester *tester, TestJob *job) {
  const int status = end_process(tester, job);
  const bool interesting = status == 0 && !job->timed_out;
  tester->record.timeouts += job->timed_out;
  if (tester->options.judge && status && WEXITSTATUS(status) != JUDGE_SAID_NO) {
    if (WEXITSTATUS(status) != JUDGE_FAILED) explain_end(tester, job, status, job->error);
    tester_stop(tester, job->error);
    job->runs_left = 0;
  } else if (!interesting && !job->runs_left && !tester->record.first_refusal.message[0]) {
    explain_end(tester, job, status, &tester->record.first_refusal);
  }
  if (interesting && tester->options.timeout <= 0) {
    tester->options.timeout = SECONDS_ALLOWED + SLOWDOWN_ALLOWED *
                                                    (clock_seconds() - job->started) *
                                                    tester->options.jobs;
  }
  remove_tree(job->folder.items);
  if (!interesting && job->runs_left) {
    start_run(tester, job);
  } else {
    map_put(&tester->answers, job->key, interesting ? INTERESTING : BORING);
  }
}

/* Finishes the runs that have ended or are overdue. Returns the seconds until the next is due, or
 * 0 if any finished. */
static double collect(Tester *tester) {
  double wait = fmin(60, seconds_left(tester));
  for (TestJob *job = tester->jobs; job < tester->jobs + tester->options.jobs; job++) {
    siginfo_t ended = {0};
    if (!job->process) continue;
    waitid(P_PID, (id_t)job->process, &ended, WEXITED | WNOHANG | WNOWAIT);
    const double left = tester->options.timeout > 0
                            ? job->started + tester->options.timeout - clock_seconds()
                            : INFINITY;
    job->timed_out = !ended.si_pid && left <= 0;
    wait = ended.si_pid || job->timed_out ? 0 : fmin(wait, left);
    if (ended.si_pid || job->timed_out) finish_run(tester, job);
  }
  return wait;
}

static uint64_t key_of(const Words *candidate) {
  return XXH3_64bits(candidate->items, candidate->count * sizeof(uint32_t)) | 1;
}

static void start_if_free(Tester *tester, const Words *candidate) {
  const uint64_t key = key_of(candidate);
  if (map_get(&tester->answers, key) != UNTESTED || !free_jobs(tester)) return;
  TestJob *job = tester->jobs;
  while (job->process) job++;
  job->key = key;
  job->runs_left = tester->options.repeats;
  ARRAY_COPY(job->candidate, *candidate);
  map_put(&tester->answers, key, TESTING);
  start_run(tester, job);
}

static void judge_in_process(Tester *tester, const Words *candidate) {
  Answer answer = ANSWER_NO;
  Error error;
  for (uint32_t run = 0; run < tester->options.repeats && answer == ANSWER_NO; run++) {
    tester->record.calls++;
    answer = tester->options.judge(tester->options.context, candidate, &error);
  }
  if (answer == ANSWER_FAILED) tester_stop(tester, &error);
  map_put(&tester->answers, key_of(candidate), answer == ANSWER_YES ? INTERESTING : BORING);
}

uint32_t tester_lookahead(const Tester *tester) { return MAX(tester->options.jobs, 1U); }

void tester_announce(Tester *tester, const Words *candidate) {
  if (!tester->jobs) return;
  collect(tester);
  if (!tester_has_stopped(tester)) start_if_free(tester, candidate);
}

bool is_interesting(Tester *tester, const Words *candidate) {
  const uint64_t key = key_of(candidate);
  while (!tester_has_stopped(tester)) {
    const double wait = tester->jobs ? collect(tester) : 0;
    const Knowledge answer = map_get(&tester->answers, key);
    if (answer == INTERESTING || answer == BORING) return answer == INTERESTING;
    if (!tester->jobs) {
      judge_in_process(tester, candidate);
    } else if (answer == UNTESTED && free_jobs(tester)) {
      start_if_free(tester, candidate);
    } else {
      wait_for_signal(tester, wait);
    }
  }
  return false;
}
