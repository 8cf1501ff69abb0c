/* A target that runs shaders is tried on each set of inputs, and any set can be written down. */
#include "fuzz/engine/sequence_files.h"
#include "fuzz/targets/adapter.h"
#include "tests/support/fixture.h"

/* What the stand-in for a driver gives on each of its runs. */
static TestStatus answers[1 + MAX_FOUND_SETS];
static const Expectation *seen[1 + MAX_FOUND_SETS];
static uint32_t runs;

static bool run_nothing(Execution *execution) {
  seen[runs] = execution->setup->expectation;
  return true;
}

static bool give_answer(Execution *execution) {
  execution->result->type = answers[runs++];
  execution->result->was_compared = execution->result->type != RESULT_UNSUPPORTED;
  return true;
}

static const Adapter stand_in = {"driver",    "",          NULL,
                                 run_nothing, give_answer, .runs_shaders = true};

static Result test_with(const TestSetup *setup, TestStatus first, TestStatus second) {
  const Target target = {&stand_in, .runs_shaders = true};
  Words module = {0};
  Result result = {0};
  Error error;
  runs = 0;
  answers[0] = first;
  answers[1] = second;
  module_write(&setup->expectation->seed->module, &module);
  assert_true(test_module(setup, &target, "", &module, &result, &error));
  ARRAY_FREE(module);
  return result;
}

static void a_driver_runs_on_each_set_until_one_fails(void **state) {
  (void)state;
  Sequence sequence = {0};
  Variant seed = {0};
  Text warnings = {0};
  Error error;
  InputSets sets;
  assert_true(load_seed(&sequence, "builtin:multi_material", NULL, &error));
  assert_true(sequence_start(&sequence, &seed, &warnings, &error));
  input_sets_init(&sets, &seed, NULL, search_inputs(&seed, NULL).found, 0);
  assert_true(sets.count > 2);
  const TestSetup setup = {.expectation = sets.items, .sets = &sets};

  Result result = test_with(&setup, RESULT_PASSED, RESULT_UNSUPPORTED);
  assert_int_equal(result.type, RESULT_PASSED);
  assert_true(result.was_compared);
  assert_int_equal(runs, sets.count);
  for (uint32_t i = 0; i < runs; i++) assert_ptr_equal(seen[i], &sets.items[i]);
  result_free(&result);

  result = test_with(&setup, RESULT_FLOAT_ONLY, RESULT_WRONG_RESULT);
  assert_int_equal(result.type, RESULT_WRONG_RESULT);
  assert_int_equal(runs, 2);
  const TestSetup narrow = narrow_setup(setup, &result);
  result_free(&result);
  result = test_with(&narrow, RESULT_PASSED, RESULT_PASSED);
  assert_int_equal(runs, 1);
  assert_ptr_equal(seen[0], &sets.items[1]);

  result_free(&result);
  input_sets_free(&sets);
  ARRAY_FREE(warnings);
  variant_free(&seed);
  sequence_free(&sequence);
}

static void every_key_is_written_as_it_was_read(void **state) {
  (void)state;
  static const char file[] =
      "{\"dispatch\":[2,3,1],\"firstWorkgroup\":[0,4,0],\"imageSize\":64,"
      "\"seed\":\"18446744073709551615\",\"parameters\":[-1,[0,4294967295]],\"data\":[7],"
      "\"floats\":[[-0.5,0.25]],\"arrayLength\":9,"
      "\"buffers\":[{\"set\":1,\"binding\":2,\"element\":3,\"offset\":4,\"u8\":[5,6]}],"
      "\"pushConstants\":[{\"offset\":8,\"u8\":[255]}],"
      "\"specConstants\":{\"1\":-3,\"2\":\"18446744073709551615\",\"3\":-0.0,\"4\":\"-inf\"}}";
  Inputs inputs = {0};
  Text json = {0};
  Error error;
  assert_true(are_derived(&inputs));
  text_format(&json, "%s", file);
  assert_true(inputs_parse(&inputs, &json, &error));
  assert_false(are_derived(&inputs));
  json.count = 0;
  inputs_write(&inputs, &json);
  assert_string_equal(json.items, file);
  ARRAY_FREE(json);
  inputs_free(&inputs);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_driver_runs_on_each_set_until_one_fails),
                                     cmocka_unit_test(every_key_is_written_as_it_was_read)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
