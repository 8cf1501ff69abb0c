/* Runs a user's test on candidate modules, to learn which are interesting.
 *
 * It never runs the test on the same bytes twice, apart from the repeats that were asked for. A
 * minimizer asks its questions one at a time, and may announce the ones that it expects to ask
 * next, which then run in parallel. So the answers, and the result, are the same for any number of
 * jobs.
 *
 * While a tester exists it takes SIGINT, SIGTERM and SIGHUP, as a request to stop. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_TESTER_H
#define SPVMORPH_FUZZ_MINIMIZE_TESTER_H

#include "base/error.h"

typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_FAILED } Answer;

/* Says whether a candidate is interesting. A failure comes with an error, and stops the tester. */
typedef Answer Predicate(void *context, const Words *candidate, Error *error);

typedef struct {
  /* Ends with null. It gets a candidate's path appended, and exits 0 if that is interesting. */
  char *const *command;
  /* Seconds, after which the test's process group is killed and the answer is no. With 0 the first
   * test has no limit, and sets one for the others that is well above its own time. */
  double timeout;
  uint32_t jobs;
  uint32_t repeats; /* A candidate is interesting if any of this many runs says so. */
  /* In place of a command, and with no timeout. Each call is in a forked child, whose $TMPDIR is
   * removed afterwards. With `jobs` 0 it is in this process, and the tester then starts no process,
   * makes no file and takes no signal. */
  Predicate *predicate;
  void *context;
  double deadline;    /* On clock_seconds, when the tester stops; 0 for never. */
  uint64_t max_calls; /* With one job, it stops after so many; 0 for never. */
  /* A command's candidates are kept, as this with a number and .spv. Null for temporary ones. */
  const char *candidate_prefix;
} TestOptions;

typedef struct Tester Tester;

/* Null on failure. */
Tester *tester_create(TestOptions options, Error *error);
/* Ends the tests that are still running, and removes the temporary files. */
void tester_free(Tester *tester);

/* False also once the tester has stopped. */
bool is_interesting(Tester *tester, const Words *candidate);
/* How many candidates are worth announcing before a question, counting the one that it is about. */
uint32_t tester_lookahead(const Tester *tester);
/* Starts on a candidate if a job is free. Announce candidates in the order of their questions. */
void tester_announce(Tester *tester, const Words *candidate);

/* A minimizer checks this between candidates, and returns if it is true. */
bool tester_has_stopped(Tester *tester);
void tester_stop(Tester *tester, const Error *error);

typedef struct {
  uint32_t calls, timeouts;
  int signal;  /* The one that stopped it, or 0. */
  bool failed; /* It stopped because of `error`: the test could not be started, for instance. */
  bool out_of_time; /* The deadline stopped it. */
  Error error;
  Error first_refusal; /* How the test ended when it first said no, with the end of its output. */
} TestRecord;

const TestRecord *tester_record(const Tester *tester);

#endif
