/* Reading an inputs file. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "run/cell.h"
#include "run/inputs.h"

/* The JSON is written with single quotes. */
static bool parse(Inputs *inputs, const char *json, Error *error) {
  Text text = {0};
  for (; *json; json++) text_append(&text, *json == '\'' ? "\"" : json, 1);
  *inputs = (Inputs){0};
  const bool parsed = inputs_parse(inputs, &text, error);
  ARRAY_FREE(text);
  return parsed;
}

static void every_member_is_read(void **state) {
  (void)state;
  Inputs inputs;
  Error error;
  assert_true(
      parse(&inputs,
            "{'dispatch': [2, 3], 'seed': '18446744073709551615',"
            " 'buffers': [{'set': 1, 'binding': 2, 'element': 3, 'offset': 4, 'i16': [-2, 5]}],"
            " 'pushConstants': {'f32': [0.5]},"
            " 'specConstants': {'3': -7, '4': true, '5': 0.25}}",
            &error));
  assert_true(inputs.dispatch[0] == 2 && inputs.dispatch[1] == 3 && inputs.dispatch[2] == 0);
  assert_true(inputs.seed == UINT64_MAX);
  assert_int_equal(inputs.overrides.count, 2);
  const BufferOverride *patch = inputs.overrides.items;
  assert_true(!patch->push_constants && patch->binding.set == 1 && patch->binding.binding == 2);
  assert_true(patch->element == 3 && patch->offset == 4 && patch->size == 4);
  assert_memory_equal(patch->bytes, "\xFE\xFF\x05\x00", 4);
  assert_true(patch[1].push_constants && patch[1].offset == 0 && patch[1].size == 4);
  assert_int_equal(inputs.spec_values.count, 3);
  const SpecValue *value = inputs.spec_values.items;
  assert_true(value[0].id == 3 && !value[0].is_real && value[0].integer == -7);
  assert_true(value[1].id == 4 && !value[1].is_real && value[1].integer == 1);
  assert_true(value[2].id == 5 && value[2].is_real && value[2].real == 0.25);
  inputs_free(&inputs);
}

static void numbers_become_their_bits(void **state) {
  (void)state;
  static const struct {
    const char *json;
    uint64_t bits;
  } cases[] = {
      {"{'pushConstants': {'i8': [-128]}}", 0x80},
      {"{'pushConstants': {'u32': [1e3]}}", 1000},
      {"{'pushConstants': {'u32': ['-0']}}", 0},
      {"{'pushConstants': {'i64': ['-9223372036854775808']}}", 0x8000000000000000U},
      {"{'pushConstants': {'f16': [65504]}}", 0x7BFF},
      {"{'pushConstants': {'f32': [-0.0]}}", 0x80000000U},
      {"{'pushConstants': {'f32': [3.4028235e38]}}", 0x7F7FFFFF},
      {"{'pushConstants': {'f32': ['-inf']}}", 0xFF800000U},
      {"{'pushConstants': {'f64': [1]}}", 0x3FF0000000000000U},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Inputs inputs;
    Error error;
    assert_true(parse(&inputs, cases[i].json, &error));
    assert_int_equal(read_scalar(inputs.overrides.items->bytes, inputs.overrides.items->size),
                     cases[i].bits);
    inputs_free(&inputs);
  }
}

static void errors_give_the_place(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"", "line 1, column 1"},
      {"[]", "expected an object, not an array"},
      {"{'seed': 1, 'seed': 2}", "line 1, column 18: duplicate"},
      {"{'seed': 18446744073709551615}", "put a 64-bit integer in quotes"},
      {"{'seed': -1}", "seed: -1 is not from 0 to"},
      {"{'Seed': 1}", "unknown key \"Seed\""},
      {"{'dispatch': 2}", "dispatch: expected an array"},
      {"{'dispatch': [1, 1, 1, 1]}", "dispatch: expected an array of one to three"},
      {"{'dispatch': [1, 0]}", "dispatch[1]: 0 is not from 1 to 65535"},
      {"{'buffers': {}}", "buffers: expected an array, not an object"},
      {"{'buffers': [null]}", "buffers[0]: expected an object, not null"},
      {"{'buffers': [{'u8': [1]}]}", "buffers[0]: \"binding\" is missing"},
      {"{'buffers': [{'binding': 0}]}", "buffers[0]: there is no data"},
      {"{'buffers': [{'binding': 4294967296}]}", "buffers[0]: binding: 4294967296 is not"},
      {"{'pushConstants': {'set': 0}}", "pushConstants: unknown key \"set\""},
      {"{'pushConstants': {'u8': [1], 'i8': [1]}}", "i8 is a second data key"},
      {"{'pushConstants': {'u8': 1}}", "u8: expected an array, not 1"},
      {"{'pushConstants': {'u8': []}}", "u8: the array is empty"},
      {"{'pushConstants': {'u8': [1], 'offset': 4294967295}}", "beyond 4 GiB"},
      {"{'pushConstants': [{'i8': [0, -129]}]}",
       "pushConstants[0]: i8[1]: -129 is not from -128 to 127"},
      {"{'pushConstants': {'u32': [1.5]}}", "u32[0]: expected a whole number, not 1.5"},
      {"{'pushConstants': {'u64': [1e18]}}", "u64[0]: expected a whole number"},
      {"{'pushConstants': {'i64': ['9223372036854775808']}}", "i64[0]: 9223372036854775808 is not"},
      {"{'pushConstants': {'f16': [65520]}}", "f16[0]: 65520 is too large"},
      {"{'pushConstants': {'f32': [true]}}", "f32[0]: expected a number"},
      {"{'specConstants': []}", "specConstants: expected an object"},
      {"{'specConstants': {'size': 1}}", "specConstants[\"size\"]: the key is no SpecId"},
      {"{'specConstants': {'1': 1, '01': 2}}", "given twice"},
      {"{'specConstants': {'1': null}}", "specConstants[\"1\"]: expected a number"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Inputs inputs;
    Error error;
    assert_false(parse(&inputs, cases[i][0], &error));
    if (!strstr(error.message, cases[i][1])) fail_msg("%s: %s", cases[i][0], error.message);
    inputs_free(&inputs);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_member_is_read),
      cmocka_unit_test(numbers_become_their_bits),
      cmocka_unit_test(errors_give_the_place),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
