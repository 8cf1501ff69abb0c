/* A tester with a predicate, in this process and in children. */
#include "fuzz/minimize/tester.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/support/fixture.h"

/* A candidate is one word, which says what the predicate does. */
enum { SAY_NO, SAY_YES, GIVE_UP, DIE, STALL };

static Answer obey(void *calls, const Words *candidate, Error *error) {
  ++*(uint32_t *)calls;
  const uint32_t order = candidate->items[0];
  if (order == DIE) raise(SIGKILL);
  if (order == STALL) pause();
  error_set(error, "the disk is full");
  return order == GIVE_UP ? ANSWER_FAILED : order == SAY_YES ? ANSWER_YES : ANSWER_NO;
}

static bool ask(Tester *tester, uint32_t order) {
  return is_interesting(tester, &(Words){&order, 1});
}

static Tester *start(uint32_t jobs, uint32_t *calls, double deadline) {
  Error error;
  Tester *tester = tester_create(
      (TestOptions){
          .jobs = jobs, .repeats = 2, .predicate = obey, .context = calls, .deadline = deadline},
      &error);
  assert_non_null(tester);
  return tester;
}

static void answers_are_remembered_and_an_error_stops_it(void **state) {
  (void)state;
  for (uint32_t jobs = 0; jobs < 3; jobs++) {
    uint32_t calls = 0;
    Tester *tester = start(jobs, &calls, 0);
    for (int round = 0; round < 2; round++) {
      assert_true(ask(tester, SAY_YES));
      assert_false(ask(tester, SAY_NO));
    }
    assert_int_equal(tester_record(tester)->calls, 3);
    assert_int_equal(calls, jobs ? 0 : 3);
    assert_false(tester_has_stopped(tester));
    assert_false(ask(tester, GIVE_UP));
    assert_true(tester_record(tester)->failed);
    assert_string_equal(tester_record(tester)->error.message, "the disk is full");
    assert_false(ask(tester, SAY_YES));
    tester_free(tester);
  }
}

static void a_judge_that_dies_is_not_taken_to_say_no(void **state) {
  (void)state;
  uint32_t calls = 0;
  Tester *tester = start(1, &calls, 0);
  assert_false(ask(tester, DIE));
  assert_true(tester_record(tester)->failed);
  assert_non_null(strstr(tester_record(tester)->error.message, "signal 9"));
  tester_free(tester);
}

static void the_deadline_stops_it(void **state) {
  (void)state;
  for (uint32_t jobs = 0; jobs < 2; jobs++) {
    uint32_t calls = 0;
    Tester *tester = start(jobs, &calls, clock_seconds() + 0.05 * jobs);
    assert_false(ask(tester, jobs ? STALL : SAY_YES));
    assert_true(tester_record(tester)->out_of_time);
    assert_false(tester_record(tester)->failed);
    tester_free(tester);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(answers_are_remembered_and_an_error_stops_it),
      cmocka_unit_test(a_judge_that_dies_is_not_taken_to_say_no),
      cmocka_unit_test(the_deadline_stops_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
