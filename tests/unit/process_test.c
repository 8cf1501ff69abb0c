#include "fuzz/targets/process.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/targets/signature.h"
#include "tests/support/fixture.h"

static const Limits ample = {20, 1024};

static int open_workspace(void **state) {
  Error error;
  *state = allocate(1, sizeof(Workspace));
  return !workspace_open(*state, &error);
}

static int close_workspace(void **state) {
  workspace_close(*state);
  free(*state);
  return 0;
}

/* The script has the unruly tool as $0, and a folder as $1. */
static Process run_script(const Workspace *workspace, char *script, Limits limits, ProcessEnd end) {
  char *arguments[] = {"sh", "-c", script, UNRULY_TOOL, workspace->folder.items, NULL};
  Process process;
  Error error;
  if (!run_process(workspace, arguments, limits, &process, &error)) fail_msg("%s", error.message);
  if (process.end != end) {
    fail_msg("%s: end %d: %s", script, process.end, text_string(&process.output));
  }
  return process;
}

static int status_of(const Workspace *workspace, char *script, Limits limits, ProcessEnd end) {
  Process process = run_script(workspace, script, limits, end);
  process_free(&process);
  return process.status;
}

static Signature crash_of(const Workspace *workspace, char *script) {
  Process process = run_script(workspace, script, ample, PROCESS_CRASHED);
  const Signature signature =
      crash_signature(process.status, text_string(&process.output), text_string(&process.stack));
  process_free(&process);
  return signature;
}

static void output_and_status_come_back(void **state) {
  Process process = run_script(*state, "echo a; cat; echo b >&2; exit 3", ample, PROCESS_EXITED);
  assert_int_equal(process.status, 3);
  assert_string_equal(text_string(&process.output), "a\nb\n");
  process_free(&process);
  process = run_script(*state, "echo first; seq 500000; echo last", ample, PROCESS_EXITED);
  assert_true(starts_with(process.output.items, "first\n"));
  assert_true(ends_with(process.output.items, "\n500000\nlast\n"));
  assert_true(process.output.count < 1 << 19);
  process_free(&process);
  Error error;
  assert_false(run_process(*state, (char *[]){"./absent", NULL}, ample, &process, &error));
  assert_string_equal(error.message, "cannot start ./absent: No such file or directory");
}

static void each_crash_site_has_one_signature(void **state) {
  if (!strstr(crash_of(*state, "exec $0 fault 1").text, " in ")) {
    /* Only a ban on tracing excuses that. */
    assert_int_not_equal(status_of(*state, "exec $0 trace", ample, PROCESS_EXITED), 0);
    skip();
  }
  static char *const sites[][2] = {
      {"exec $0 fault 1", "$0 fault 1; exit $?"},
      {"exec $0 fault 2", "timeout 100 $0 fault 2"},
      {"exec $0 abort 1", "$0 abort 1; exit $?"},
      {"exec $0 abort 2", "exec $0 abort 2"},
      {"exec $0 thread 1", "exec $0 thread 1"},
      {"exec $0 thread 2", "exec $0 thread 2"},
      {"exec $0 handler 1", "exec $0 handler 1"},
      {"exec $0 handler 2", "exec $0 handler 2"},
#ifdef __x86_64__
      {"exec $0 call 1", "exec $0 call 1"},
      {"exec $0 call 2", "exec $0 call 2"},
#endif
      {"ulimit -s 1000; exec $0 recurse", "ulimit -s 777; exec $0 recurse"}};
  Signature signatures[LENGTH(sites)];
  for (size_t i = 0; i < LENGTH(sites); i++) {
    signatures[i] = crash_of(*state, sites[i][0]);
    assert_string_equal(signatures[i].text, crash_of(*state, sites[i][1]).text);
    for (size_t j = 0; j < i; j++) assert_string_not_equal(signatures[i].text, signatures[j].text);
  }
  assert_true(starts_with(signatures[LENGTH(sites) - 1].text, "SIGSEGV in recursion of unruly"));
  const Signature first = crash_of(*state, "exec " UNRULY_DEBUG_TOOL " fault 1");
  assert_true(starts_with(first.text, "SIGSEGV in fault unruly.c:"));
  assert_null(strstr(first.text, "+0x"));
  assert_string_not_equal(first.text, crash_of(*state, "exec " UNRULY_DEBUG_TOOL " fault 2").text);
}

static void reports_count_whatever_the_status(void **state) {
  assert_int_equal(status_of(*state, "echo 'a.c:1:2: runtime error: x'", ample, PROCESS_CRASHED),
                   0);
  status_of(*state, "echo \"thread 'a' panicked at a.rs:1:2:\"; exit 101", ample, PROCESS_CRASHED);
  status_of(*state, "echo std::bad_alloc; exec $0 abort 1", ample, PROCESS_OUT_OF_MEMORY);
}

static void a_kill_from_outside_gets_another_try(void **state) {
  assert_int_equal(status_of(*state, "mkdir $1/a && kill -9 $$; true", ample, PROCESS_EXITED), 0);
  assert_int_equal(status_of(*state, "kill $$", ample, PROCESS_EXITED), 128 + SIGTERM);
  status_of(*state, "kill -9 $$", ample, PROCESS_OUT_OF_MEMORY);
}

static double children_seconds(void) {
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static void limits_cover_descendants(void **state) {
  const double before = children_seconds();
  status_of(*state, "$0 work 100000; true", (Limits){0.3, 1024}, PROCESS_OUT_OF_TIME);
  assert_true(children_seconds() - before > 0.1);
  status_of(*state, "sleep 100; true", (Limits){0.2, 1024}, PROCESS_OUT_OF_TIME);
  status_of(*state, "$0 eat 30 & $0 eat 30", (Limits){20, 50}, PROCESS_OUT_OF_MEMORY);
  status_of(*state, "truncate -s 1G $1/large", ample, PROCESS_OUT_OF_MEMORY);
}

static void suspension_is_not_time(void **state) {
  status_of(*state, "sh -c 'kill -STOP $PPID; sleep 0.8; kill -CONT $PPID'", (Limits){0.4, 1024},
            PROCESS_EXITED);
  const pid_t worker = fork();
  if (worker == 0) {
    char *arguments[] = {"sh", "-c", "kill -STOP $PPID; sleep 0.8; kill -CONT $PPID; sleep 0.1",
                         NULL};
    Process process;
    Error error;
    _exit(!run_process(*state, arguments, (Limits){0.5, 1024}, &process, &error) || process.end);
  }
  int status = 0;
  waitpid(worker, &status, 0);
  assert_int_equal(status, 0);
}

/* Whether all who inherited the pipe's other end are gone within the time. */
static bool is_deserted(int input, int milliseconds) {
  char byte = 0;
  return poll(&(struct pollfd){input, POLLIN}, 1, milliseconds) == 1 && read(input, &byte, 1) == 0;
}

static void nothing_outlives_the_call(void **state) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  status_of(*state, "sleep 100 & setsid sleep 100 & sleep 0.1", ample, PROCESS_EXITED);
  close(ends[1]);
  assert_true(is_deserted(ends[0], 0));
  close(ends[0]);
}

static void nothing_outlives_a_killed_worker(void **state) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  const pid_t worker = fork();
  if (worker == 0) {
    /* The flood ends only once the worker reads it, and so has told the janitor. */
    status_of(*state, "sleep 100 & seq 100000; kill -9 $PPID; wait", ample, PROCESS_EXITED);
    _exit(EXIT_SUCCESS);
  }
  close(ends[1]);
  int status = 0;
  waitpid(worker, &status, 0);
  assert_true(WIFSIGNALED(status));
  assert_true(is_deserted(ends[0], 20000));
  close(ends[0]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(output_and_status_come_back),
      cmocka_unit_test(each_crash_site_has_one_signature),
      cmocka_unit_test(reports_count_whatever_the_status),
      cmocka_unit_test(a_kill_from_outside_gets_another_try),
      cmocka_unit_test(limits_cover_descendants),
      cmocka_unit_test(suspension_is_not_time),
      cmocka_unit_test(nothing_outlives_the_call),
      cmocka_unit_test(nothing_outlives_a_killed_worker),
  };
  return cmocka_run_group_tests(tests, open_workspace, close_workspace);
}
