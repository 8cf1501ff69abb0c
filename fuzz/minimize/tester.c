#include "fuzz/minimize/tester.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/process/pool.h"
#include "ir/encoding.h"

enum { SLOWDOWN_ALLOWED = 10, SECONDS_ALLOWED = 5, OUTPUT_SHOWN = 800 };
/* Not 1, with which a sanitizer ends a process. */
enum { PREDICATE_SAID_NO = 2, PREDICATE_FAILED = 3 };

typedef enum { UNTESTED, TESTING, INTERESTING, BORING } Knowledge;

/* Each run has a folder of its own, so that whatever a test leaves beside its candidate
 * goes too. */
typedef struct {
  Tester *tester;
  PoolJob *child;
  Error *error; /* Shared with the child that calls a predicate. */
  uint64_t key;
  Words candidate;
  uint32_t runs_left;
  bool timed_out;
} TestJob;

struct Tester {
  TestOptions options;
  Pool pool;
  TestJob *jobs; /* One for each of the pool's. Null if the predicate is called in this process. */
  Map answers;
  uint32_t next_kept; /* The number for a candidate that is kept. */
  TestRecord record;
};

Tester *tester_create(TestOptions options, Error *error) {
  Tester *tester = allocate(1, sizeof *tester);
  tester->options = options;
  tester->options.repeats = MAX(options.repeats, 1U);
  if (options.predicate) tester->options.timeout = INFINITY;
  if (options.predicate && !options.jobs) return tester;
  tester->options.jobs = MAX(options.jobs, 1U);
  tester->jobs = allocate(tester->options.jobs, sizeof(TestJob));
  const bool opened = pool_open(&tester->pool, tester->options.jobs, error);
  for (uint32_t i = 0; i < tester->pool.size; i++) {
    tester->jobs[i] = (TestJob){tester, &tester->pool.jobs[i]};
  }
  if (opened) return tester;
  tester_free(tester);
  return NULL;
}

void tester_free(Tester *tester) {
  if (!tester) return;
  for (uint32_t i = 0; i < tester->pool.size; i++) {
    if (tester->jobs[i].error) unmap_shared(tester->jobs[i].error, sizeof(Error));
    ARRAY_FREE(tester->jobs[i].candidate);
  }
  pool_close(&tester->pool);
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
  const int signal = pool_wait(&tester->pool, seconds);
  if (signal) tester->record.signal = signal;
}

static bool has_free_job(const Tester *tester) { return tester->pool.running < tester->pool.size; }

static bool is_out_of_calls(const Tester *tester) {
  return tester->jobs && tester->options.max_calls &&
         tester->record.calls >= tester->options.max_calls && !tester->pool.running;
}

bool tester_has_stopped(Tester *tester) {
  if (tester->jobs) wait_for_signal(tester, 0);
  tester->record.out_of_time = seconds_left(tester) == 0;
  return tester->record.failed || tester->record.signal || tester->record.out_of_time ||
         is_out_of_calls(tester);
}

/* Returns 0 or an errno. */
static int spawn(Tester *tester, const TestJob *job, char *candidate, const char *log) {
  Strings arguments = {0};
  for (char *const *argument = tester->options.command; *argument; argument++) {
    ARRAY_PUSH(arguments, *argument);
  }
  ARRAY_PUSH(arguments, candidate);
  ARRAY_PUSH(arguments, NULL);
  const int cause = pool_start_program(&tester->pool, job->child, arguments.items, log);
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
    text_format(path, "%s/candidate-%ld-%u.spv", job->child->folder.items, (long)getpid(),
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
    text_format(&log, "%s/.output", job->child->folder.items);
  }
  OutputFile file = {candidate.items};
  encode_binary(&job->candidate, &file.contents);
  bool started = files_write(&file, 1, error);
  const int cause = started ? spawn(tester, job, candidate.items, log.items) : 0;
  if (cause) {
    started = FAIL(error, "cannot start the test %s: %s%s", program, strerror(cause),
                   advice_on(cause, program));
  }
  ARRAY_FREE(file.contents);
  ARRAY_FREE(candidate);
  ARRAY_FREE(log);
  return started;
}

static int call_predicate(void *context) {
  const TestJob *job = context;
  const TestOptions *options = &job->tester->options;
  setenv("TMPDIR", job->child->folder.items, 1);
  const Answer answer = options->predicate(options->context, &job->candidate, job->error);
  return answer == ANSWER_YES ? 0 : answer == ANSWER_NO ? PREDICATE_SAID_NO : PREDICATE_FAILED;
}

static bool start_predicate(Tester *tester, TestJob *job, Error *error) {
  if (!job->error) job->error = map_shared(sizeof *job->error);
  if (!job->error) return FAIL(error, "cannot start a test: %s", strerror(errno));
  return pool_start_function(&tester->pool, job->child, call_predicate, job, error);
}

static void start_run(Tester *tester, TestJob *job) {
  Error error;
  tester->record.calls++;
  if (!pool_renew_folder(&tester->pool, job->child, &error) ||
      !(tester->options.predicate ? start_predicate : start_command)(tester, job, &error)) {
    tester_stop(tester, &error);
  }
  job->timed_out = false;
  job->runs_left--;
}

static void explain_end(const Tester *tester, const TestJob *job, int status, Error *reason) {
  Text text = {0};
  Text output = {0};
  Error unread;
  text_format(&text, "%s/.output", job->child->folder.items);
  file_read(text.items, &output, &unread);
  text.count = 0;
  if (job->timed_out) {
    text_format(&text, "the test timed out after %g seconds", tester->options.timeout);
  } else if (WIFSIGNALED(status)) {
    text_format(&text, "the test was killed by signal %d (%s)", WTERMSIG(status),
                strsignal(WTERMSIG(status)));
  } else if (tester->options.predicate && WEXITSTATUS(status) == CHILD_OUT_OF_MEMORY) {
    text_format(&text, "out of memory");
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
  const int status = pool_reap(&tester->pool, job->child);
  const bool interesting = status == 0 && !job->timed_out;
  tester->record.timeouts += job->timed_out;
  if (tester->options.predicate && status && WEXITSTATUS(status) != PREDICATE_SAID_NO) {
    if (WEXITSTATUS(status) != PREDICATE_FAILED) explain_end(tester, job, status, job->error);
    tester_stop(tester, job->error);
    job->runs_left = 0;
  } else if (!interesting && !job->runs_left && !tester->record.first_refusal.message[0]) {
    explain_end(tester, job, status, &tester->record.first_refusal);
  }
  if (interesting && tester->options.timeout <= 0) {
    tester->options.timeout = SECONDS_ALLOWED + SLOWDOWN_ALLOWED *
                                                    (clock_seconds() - job->child->started) *
                                                    tester->options.jobs;
  }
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
  for (TestJob *job = tester->jobs; job < tester->jobs + tester->pool.size; job++) {
    if (!job->child->process) continue;
    const bool ended = has_job_ended(job->child);
    const double left = tester->options.timeout > 0
                            ? job->child->started + tester->options.timeout - clock_seconds()
                            : INFINITY;
    job->timed_out = !ended && left <= 0;
    wait = ended || job->timed_out ? 0 : fmin(wait, left);
    if (ended || job->timed_out) finish_run(tester, job);
  }
  return wait;
}

static uint64_t key_of(const Words *candidate) {
  return XXH3_64bits(candidate->items, candidate->count * sizeof(uint32_t)) | 1;
}

static void start_if_free(Tester *tester, const Words *candidate) {
  const uint64_t key = key_of(candidate);
  if (map_get(&tester->answers, key) != UNTESTED || !has_free_job(tester)) return;
  TestJob *job = tester->jobs;
  while (job->child->process) job++;
  job->key = key;
  job->runs_left = tester->options.repeats;
  ARRAY_COPY(job->candidate, *candidate);
  map_put(&tester->answers, key, TESTING);
  start_run(tester, job);
}

static void ask_in_process(Tester *tester, const Words *candidate) {
  Answer answer = ANSWER_NO;
  Error error;
  for (uint32_t run = 0; run < tester->options.repeats && answer == ANSWER_NO; run++) {
    tester->record.calls++;
    answer = tester->options.predicate(tester->options.context, candidate, &error);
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
      ask_in_process(tester, candidate);
    } else if (answer == UNTESTED && has_free_job(tester)) {
      start_if_free(tester, candidate);
    } else {
      wait_for_signal(tester, wait);
    }
  }
  return false;
}
