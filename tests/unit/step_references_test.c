/* How steps name instructions and values, and what they fall back on. */
#include "tests/support/fixture.h"

/* The store has ordinal 14. */
static const char seed[] =
    "OpCapability Shader OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %1 \"main\" OpExecutionMode %1 LocalSize 1 1 1\n"
    "%2 = OpTypeVoid %3 = OpTypeFunction %2 %4 = OpTypeInt 32 0 %5 = OpTypePointer Function %4\n"
    "%6 = OpConstant %4 7 %1 = OpFunction %2 None %3 %7 = OpLabel %8 = OpVariable %5 Function\n"
    "%9 = OpIAdd %4 %6 %6 %10 = OpIMul %4 %9 %9 OpStore %8 %10 OpReturn OpFunctionEnd";

#define COPY(tag, before, x) \
  "{'addSynonym': {'tag': " #tag ", 'identity': 'copy', 'before': " before ", 'x': " x "}}"
#define AT_END "{'ordinal': 15}"

static int start(void **state) {
  *state = fixture_start((Setup){.assembly = seed});
  return 0;
}

static int finish(void **state) {
  fixture_free(*state);
  return 0;
}

static Id copy_made_by(const Fixture *fixture, uint32_t tag) {
  return result_at(fixture->module, made_by(fixture, tag, SpvOpCopyObject));
}

static Id copied_by(const Fixture *fixture, uint32_t tag) {
  return operand_of(fixture->module, copy_made_by(fixture, tag), 0);
}

static void seed_instructions_keep_their_ids_and_ordinals(void **state) {
  Fixture *fixture = *state;
  assert_applies(fixture, COPY(1, "{'id': 10}", "{'id': 9}"));
  assert_applies(fixture, COPY(2, "{'ordinal': 14}", "{'ordinal': 13}"));
  assert_contains(fixture,
                  "%9 = OpIAdd %4 %6 %6\n%11 = OpCopyObject %4 %9\n%10 = OpIMul %4 %9 %9\n"
                  "%12 = OpCopyObject %4 %10\nOpStore %8 %10");
}

static void made_instructions_go_by_tag_and_part(void **state) {
  Fixture *fixture = *state;
  assert_applies(fixture,
                 "{'addSynonym': {'tag': 4000000000, 'identity': 'not_twice', "
                 "'before': " AT_END ", 'x': {'id': 9}}}");
  assert_applies(fixture, COPY(1, AT_END, "{'tag': 4000000000, 'part': %u}"), SpvOpNot);
  assert_applies(fixture, COPY(2, "{'tag': 1, 'part': %u}", "{'tag': 4000000000, 'part': %u}"),
                 SpvOpCopyObject, SpvOpNot + 65536);
  assert_contains(fixture,
                  "%11 = OpNot %4 %9\n%12 = OpNot %4 %11\n%14 = OpCopyObject %4 %12\n"
                  "%13 = OpCopyObject %4 %11\nOpReturn");
  assert_refused(fixture, "x", COPY(3, AT_END, "{'tag': 1}"));
  assert_refused(fixture, "x", COPY(3, AT_END, "{'tag': 1, 'part': %u}"), SpvOpNot);
  assert_refused(fixture, "x", COPY(3, AT_END, "{'tag': 9, 'part': %u}"), SpvOpNot);
}

static void made_instructions_have_no_id_or_ordinal(void **state) {
  Fixture *fixture = *state;
  assert_applies(fixture, COPY(1, "{'id': 10}", "{'literal': {'type': 'u32', 'bits': 5}}"));
  assert_contains(fixture, "%11 = OpConstant %4 5");
  assert_contains(fixture, "%12 = OpCopyObject %4 %11");
  assert_refused(fixture, "before", COPY(2, "{'id': 12}", "{'id': 6}"));
  for (uint32_t i = 0; i < 3; i++) {
    assert_refused(fixture, "x", COPY(2, AT_END, "{'id': %u}"), 11 + i);
    assert_refused(fixture, "x", COPY(2, AT_END, "{'ordinal': %u}"), 17 + i);
  }
  /* Whichever step first needs a constant declares it, so it is no part of that step. */
  assert_refused(fixture, "x", COPY(2, AT_END, "{'tag': 1, 'part': %u}"), SpvOpConstant);
}

static void names_of_nothing_are_refused(void **state) {
  static const char *const names[] = {
      "null",
      "{}",
      "{'id': 4294967295}",
      "{'ordinal': 4294967295}",
      "{'id': 4}",
      "{'id': 1}",
      "{'literal': {'type': 'word'}}",
      "{'literal': {'type': 'u64'}}",
      "{'literal': {'type': 'f32', 'bits': 2139095040}}",
  };
  for (size_t i = 0; i < LENGTH(names); i++) {
    assert_refused(*state, "before", COPY(1, "%s", "{'id': 6}"), names[i]);
    assert_refused(*state, "x", COPY(1, AT_END, "%s"), names[i]);
  }
}

static void first_value_that_meets_the_precondition_is_taken(void **state) {
  Fixture *fixture = *state;
#define CHOICES "{'tag': 9, 'part': 83, 'fallback': [{'id': 10}, {'id': 9}, {'id': 6}]}"
  assert_applies(fixture, COPY(1, AT_END, CHOICES));
  assert_applies(fixture, COPY(2, "{'id': 10}", CHOICES));
  assert_applies(fixture, COPY(3, "{'id': 9}", CHOICES));
  assert_applies(fixture, COPY(9, "{'id': 9}", "{'id': 6}"));
  assert_applies(fixture, COPY(4, AT_END, CHOICES));
  assert_int_equal(copied_by(fixture, 1), 10);
  assert_int_equal(copied_by(fixture, 2), 9);
  assert_int_equal(copied_by(fixture, 3), 6);
  assert_int_equal(copied_by(fixture, 4), copy_made_by(fixture, 9));
  assert_refused(fixture, "x", COPY(5, "{'id': 9}", "{'id': 10, 'fallback': [{'id': 9}]}"));
}

static void only_the_literal_that_is_taken_is_declared(void **state) {
  Fixture *fixture = *state;
#define LITERALS \
  "'fallback': [{'literal': {'type': 'u32', 'bits': 7}}, {'literal': {'type': 'f32'}}]"
  assert_applies(fixture, COPY(1, AT_END, "{'id': 99, " LITERALS "}"));
  assert_int_equal(copied_by(fixture, 1), 6);
  assert_int_equal(fixture->module->bound, 12);
}

static void first_place_that_meets_the_precondition_is_taken(void **state) {
  /* Nothing may stand before a label or a function's variables. */
  assert_applies(*state,
                 COPY(1, "{'id': 7, 'fallback': [{'id': 8}, {'id': 10}, {'id': 9}]}", "{'id': 6}"));
  assert_contains(*state, "%11 = OpCopyObject %4 %6\n%10 = OpIMul");
  assert_refused(*state, "before", COPY(2, "{'id': 7, 'fallback': [{'id': 8}]}", "{'id': 6}"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(seed_instructions_keep_their_ids_and_ordinals),
      TEST(made_instructions_go_by_tag_and_part),
      TEST(made_instructions_have_no_id_or_ordinal),
      TEST(names_of_nothing_are_refused),
      TEST(first_value_that_meets_the_precondition_is_taken),
      TEST(only_the_literal_that_is_taken_is_declared),
      TEST(first_place_that_meets_the_precondition_is_taken),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
