/* The JSON mapping, and what the schema must keep to. JSON is spelt here with ' in place of ". */
#include "proto/json.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "proto/message.h"

#define TYPE(name) (&spvmorph__##name##__descriptor)
#define NOT_UINT32 "expected an integer from -2147483648 to 4294967295, found "
#define NOT_INT32 "expected an integer from -2147483648 to 2147483647, found "
#define NOT_UINT64 "expected an integer from -9223372036854775808 to 18446744073709551615, found "

typedef const ProtobufCMessageDescriptor *Type;

/* A message with what the schema does not use: signed integers, and a oneof of scalars. */
typedef struct {
  ProtobufCMessage base;
  int32_t narrow;
  size_t n_wide;
  int64_t *wide;
  uint32_t choice_case;
  union {
    uint32_t number;
    char *name;
  };
} Sample;

static void sample_init(ProtobufCMessage *message);

static const ProtobufCFieldDescriptor sample_fields[] = {
    {"narrow", 1, PROTOBUF_C_LABEL_NONE, PROTOBUF_C_TYPE_INT32, 0, offsetof(Sample, narrow)},
    {"wide", 2, PROTOBUF_C_LABEL_REPEATED, PROTOBUF_C_TYPE_INT64, offsetof(Sample, n_wide),
     offsetof(Sample, wide)},
    {"number", 3, PROTOBUF_C_LABEL_NONE, PROTOBUF_C_TYPE_UINT32, offsetof(Sample, choice_case),
     offsetof(Sample, number), .flags = PROTOBUF_C_FIELD_FLAG_ONEOF},
    {"name", 4, PROTOBUF_C_LABEL_NONE, PROTOBUF_C_TYPE_STRING, offsetof(Sample, choice_case),
     offsetof(Sample, name), .flags = PROTOBUF_C_FIELD_FLAG_ONEOF},
};
static const ProtobufCIntRange sample_ranges[] = {{1, 0}, {0, LENGTH(sample_fields)}};
static const ProtobufCMessageDescriptor sample = {
    .magic = PROTOBUF_C__MESSAGE_DESCRIPTOR_MAGIC,
    .sizeof_message = sizeof(Sample),
    .n_fields = LENGTH(sample_fields),
    .fields = sample_fields,
    .n_field_ranges = 1,
    .field_ranges = sample_ranges,
    .message_init = sample_init,
};

static void sample_init(ProtobufCMessage *message) { *(Sample *)message = (Sample){{&sample}}; }

static Arena arena;

static int free_arena(void **state) {
  (void)state;
  arena_free(&arena);
  return 0;
}

static char *with_double_quotes(const char *text) {
  char *copy = arena_string(&arena, text);
  for (char *quote = strchr(copy, '\''); quote; quote = strchr(quote, '\'')) *quote = '"';
  return copy;
}

/* The copy that is read has no NUL after it, so that a sanitizer sees any read past the end. */
static void *try_to_read(Type type, const char *json, Error *error) {
  const size_t size = strlen(json);
  char *exact = memcpy(allocate(size, 1), with_double_quotes(json), size);
  void *message = message_from_json(type, exact, size, &arena, error);
  free(exact);
  return message;
}

static void *read_json(Type type, const char *json) {
  Error error;
  void *message = try_to_read(type, json, &error);
  if (!message) fail_msg("%s: %s", json, error.message);
  return message;
}

static void assert_text(Text *text, const char *expected) {
  assert_string_equal(text_string(text), with_double_quotes(expected));
  ARRAY_FREE(*text);
}

static void assert_line(const void *message, const char *expected) {
  Text json = {0};
  message_to_json_line(message, &json);
  assert_text(&json, expected);
}

static void assert_document(const void *message, const char *expected) {
  Text json = {0};
  message_to_json(message, &json);
  assert_text(&json, expected);
}

/* Also after a trip through the binary form, in which protobuf-c checks the layout in memory. */
static void assert_reads_as(Type type, const char *json, const char *expected) {
  const ProtobufCMessage *message = read_json(type, json);
  assert_line(message, expected);
  assert_line(message_copy(message, &arena), expected);
}

static void assert_round_trip(Type type, const char *json) { assert_reads_as(type, json, json); }

static void assert_refused(Type type, const char *json, const char *expected) {
  Error error;
  assert_null(try_to_read(type, json, &error));
  assert_string_equal(error.message, with_double_quotes(expected));
}

/* The rest of the message is in Jansson's words. */
static void assert_bad_syntax(const char *json, const char *start) {
  Error error;
  assert_null(try_to_read(TYPE(binding), json, &error));
  if (!starts_with(error.message, start)) fail_msg("%s: %s", json, error.message);
}

static void a_sequence_has_a_line_for_each_field_and_step(void **state) {
  (void)state;
  const char *json =
      "{\n"
      "  'formatVersion': 1,\n"
      "  'targetEnv': 'vulkan1.1',\n"
      "  'options': {'validatorFlag': ['a', ''], 'randomSeed': '7'},\n"
      "  'fact': [\n"
      "    {'blockIsDeadFact': {'blockId': 7}}\n"
      "  ],\n"
      "  'transformation': [\n"
      "    {'splitBlock': {'tag': 1, 'before': {'id': 5, 'fallback': [{'ordinal': 3}, {}]}}},\n"
      "    {'addAtomicLoad': {'tag': 2, 'pointer': {'scratchBuffer': true}, 'scope': 'DEVICE'}}\n"
      "  ],\n"
      "  'seedHash': '18446744073709551615',\n"
      "  'seedModule': 'AwIjBw=='\n"
      "}\n";
  const SequenceMessage *sequence = read_json(TYPE(sequence), json);
  assert_int_equal(sequence->n_transformation, 2);
  assert_int_equal(sequence->transformation[0]->split_block->before->fallback[0]->ordinal, 3);
  assert_int_equal(sequence->transformation[1]->add_atomic_load->scope, SPVMORPH__SCOPE__DEVICE);
  assert_int_equal(sequence->seed_hash, UINT64_MAX);
  assert_int_equal(sequence->seed_module.len, 4);
  assert_memory_equal(sequence->seed_module.data, "\x03\x02\x23\x07", 4);
  assert_document(sequence, json);
  assert_document(message_copy(&sequence->base, &arena), json);
}

static void top_level_lists_of_messages_are_always_written(void **state) {
  (void)state;
  assert_document(NEW_MESSAGE(sequence, &arena), "{\n  'fact': [],\n  'transformation': []\n}\n");
  assert_document(NEW_MESSAGE(options, &arena), "{}\n");
  assert_reads_as(TYPE(use), "{'instruction': {'fallback': []}}", "{'instruction': {}}");
}

static void writing_appends(void **state) {
  (void)state;
  Text json = {0};
  message_to_json_line(NEW_MESSAGE(binding, &arena), &json);
  message_to_json(read_json(TYPE(data_descriptor), "{'index': [1, 2]}"), &json);
  assert_text(&json, "{}{\n  'index': [1, 2]\n}\n");
}

static void keys_are_written_in_camel_case_by_field_number(void **state) {
  (void)state;
  assert_reads_as(TYPE(binding), "{'binding': 2, 'descriptor_set': 1}",
                  "{'descriptorSet': 1, 'binding': 2}");
}

static void defaults_are_left_out_and_null_means_default(void **state) {
  (void)state;
  assert_reads_as(TYPE(literal), "{'type': '', 'bits': 0}", "{}");
  assert_reads_as(TYPE(guard), "{'predicate': null, 'negated': false, 'x': null}", "{}");
  assert_reads_as(TYPE(data_descriptor), "{'object': null, 'index': null}", "{}");
  assert_reads_as(TYPE(add_atomic_load), "{'scope': 'CROSS_DEVICE'}", "{}");
  assert_round_trip(TYPE(data_descriptor), "{'index': [0, 0]}");
  assert_round_trip(TYPE(options), "{'scratchBuffer': {}}");
}

static void integers_may_be_quoted_negative_or_real(void **state) {
  (void)state;
  assert_reads_as(TYPE(data_descriptor),
                  "{'index': ['7', -1, '-2147483648', 4294967295, 1e3, '1e3', 2.0, '-1.0', -0]}",
                  "{'index': [7, 4294967295, 2147483648, 4294967295, 1000, 1000, 2, "
                  "4294967295, 0]}");
  assert_reads_as(TYPE(literal), "{'bits': -1}", "{'bits': '18446744073709551615'}");
  assert_reads_as(TYPE(literal), "{'bits': 9007199254740993}", "{'bits': '9007199254740993'}");
  assert_reads_as(TYPE(literal), "{'bits': -9223372036854775808}",
                  "{'bits': '9223372036854775808'}");
  assert_round_trip(&sample, "{'narrow': -2147483648}");
  assert_round_trip(&sample, "{'wide': ['-9223372036854775808', '9223372036854775807']}");
}

static void what_is_no_integer_in_range_is_refused(void **state) {
  (void)state;
  const char *const values[] = {"4294967296", "-2147483649", "'4294967296'", "1.5",  "'1.5'",
                                "''",         "'-'",         "' 1'",         "'+1'", "'0x10'",
                                "'--1'",      "'1e999'",     "true",         "null"};
  for (size_t i = 0; i < LENGTH(values); i++) {
    Text json = {0};
    Text message = {0};
    text_format(&json, "{'index': [%s]}", values[i]);
    text_format(&message, "index[0]: " NOT_UINT32 "%s", values[i]);
    assert_refused(TYPE(data_descriptor), json.items, message.items);
    ARRAY_FREE(json);
    ARRAY_FREE(message);
  }
  assert_refused(&sample, "{'narrow': 2147483648}", "narrow: " NOT_INT32 "2147483648");
  assert_refused(TYPE(literal), "{'bits': '18446744073709551616'}",
                 "bits: " NOT_UINT64 "'18446744073709551616'");
  assert_refused(TYPE(literal), "{'bits': '-9223372036854775809'}",
                 "bits: " NOT_UINT64 "'-9223372036854775809'");
  assert_refused(TYPE(literal), "{'bits': 1e19}",
                 "bits: " NOT_UINT64 "1e19; write a large one in plain digits");
  assert_refused(TYPE(literal), "{'bits': 18446744073709551615}",
                 "line 1, column 29: the number is too large; put a 64-bit integer in quotes");
}

static void enums_go_by_name_or_number(void **state) {
  (void)state;
  const Type type = TYPE(add_atomic_load);
  assert_round_trip(type, "{'scope': 'QUEUE_FAMILY'}");
  assert_reads_as(type, "{'scope': 2}", "{'scope': 'WORKGROUP'}");
  assert_round_trip(type, "{'scope': -99}");
  assert_refused(type, "{'scope': 2147483648}", "scope: " NOT_INT32 "2147483648");
  assert_refused(type, "{'scope': 'Device'}",
                 "scope: expected one of CROSS_DEVICE, DEVICE, WORKGROUP, SUBGROUP, INVOCATION, "
                 "QUEUE_FAMILY, SHADER_CALL, found 'Device'");
}

static void bytes_are_base64(void **state) {
  (void)state;
  assert_reads_as(TYPE(sequence), "{'seedModule': '-_8'}",
                  "{'fact': [], 'transformation': [], 'seedModule': '+/8='}");
  assert_reads_as(TYPE(sequence), "{'seedModule': ''}", "{'fact': [], 'transformation': []}");
  assert_refused(TYPE(sequence), "{'seedModule': 'a!'}",
                 "seedModule: expected a string of base64, found 'a!'");
  assert_refused(TYPE(sequence), "{'seedModule': 1}",
                 "seedModule: expected a string of base64, found 1");
}

static void strings_are_escaped_and_always_utf8(void **state) {
  (void)state;
  assert_round_trip(TYPE(literal), "{'type': '\\'\\\\\\n\\u0001\xC3\xA9'}");
  assert_refused(TYPE(literal), "{'type': '\\u0000'}",
                 "line 1, column 17: a string may not contain \\u0000");
  const char packed[] = "\x0A\x03x\xFFy";
  LiteralMessage *literal = message_unpack(TYPE(literal), packed, strlen(packed), &arena);
  assert_line(literal, "{'type': 'x\xEF\xBF\xBDy'}");
  literal->type = NULL;
  assert_line(literal, "{}");
}

static void a_oneof_has_one_member(void **state) {
  (void)state;
  assert_round_trip(TYPE(fact), "{}");
  assert_round_trip(TYPE(fact), "{'idIsIrrelevant': {}}");
  assert_round_trip(&sample, "{'number': 0}");
  assert_round_trip(&sample, "{'name': ''}");
  assert_reads_as(&sample, "{'number': 1, 'name': null}", "{'number': 1}");
  assert_refused(TYPE(fact_list), "{'fact': [{'blockIsDeadFact': {}, 'idIsIrrelevant': {}}]}",
                 "fact[0].idIsIrrelevant: cannot be in one object with blockIsDeadFact");
}

static void a_wrong_type_is_refused_with_its_path(void **state) {
  (void)state;
  assert_refused(TYPE(fact_list), "{'fact': [{}, {}, {'blockIsDeadFact': {'blockId': []}}]}",
                 "fact[2].blockIsDeadFact.blockId: " NOT_UINT32 "a list");
  assert_refused(TYPE(fact_list), "[]", "expected an object, found a list");
  assert_refused(TYPE(fact_list), "null", "expected an object, found null");
  assert_refused(TYPE(fact_list), "{'fact': {}}", "fact: expected a list, found an object");
  assert_refused(TYPE(fact_list), "{'fact': [null]}", "fact[0]: expected an object, found null");
  assert_refused(TYPE(guard), "{'x': {'id': 1}, 'negated': 1}",
                 "negated: expected true or false, found 1");
  assert_refused(TYPE(guard), "{'predicate': 1}", "predicate: expected a string, found 1");
}

static void unknown_and_repeated_keys_are_refused(void **state) {
  (void)state;
  assert_refused(TYPE(options), "{'scratchBuffer': {'set': null}}",
                 "scratchBuffer: unknown key 'set'; the allowed keys are: descriptorSet, binding");
  assert_refused(TYPE(binding), "{'descriptor_set': 1, 'descriptorSet': 1}",
                 "descriptorSet and descriptor_set are the same key");
  assert_bad_syntax("{'binding': 1,\n'binding': 1}", "line 2, column 9: duplicate object key");
}

static void errors_quote_little_and_no_control_characters(void **state) {
  (void)state;
  Text json = {0};
  Text message = {0};
  text_format(&json, "{'\\u001b%05000d': 1}", 0);
  text_format(&message, "unknown key '\\u001B%053d...; the allowed keys are: type, bits", 0);
  assert_refused(TYPE(literal), json.items, message.items);
  ARRAY_FREE(json);
  ARRAY_FREE(message);
}

static void bad_syntax_is_refused_with_its_place(void **state) {
  (void)state;
  assert_bad_syntax("", "line 1, column 1: ");
  assert_bad_syntax("{\n  'binding': 1,\n}", "line 3, column 1: ");
  assert_bad_syntax("{'binding': 1", "line 1, column 13: ");
  assert_bad_syntax("{} {}", "line 1, column 4: ");
  assert_bad_syntax("{'\xFF': 1}", "line 1, column 2: ");
}

static void deep_nesting_is_refused(void **state) {
  (void)state;
  const char *const openings[] = {"[", "{'fact':"};
  for (size_t i = 0; i < LENGTH(openings); i++) {
    Text json = {0};
    for (int depth = 0; depth < 100000; depth++) text_format(&json, "%s", openings[i]);
    Error error;
    assert_null(try_to_read(TYPE(fact_list), json.items, &error));
    assert_true(ends_with(error.message, ": the JSON is nested too deeply"));
    ARRAY_FREE(json);
  }
}

typedef struct Nesting {
  Type type;
  const struct Nesting *outer;
} Nesting;

/* Checks every message that can occur inside `type`. */
static void check_schema(Type type, const Nesting *outer) {
  for (const Nesting *nesting = outer; nesting; nesting = nesting->outer) {
    if (nesting->type == type) fail_msg("%s contains itself", type->name);
  }
  for (unsigned i = 0; i < type->n_fields; i++) {
    const ProtobufCFieldDescriptor *field = &type->fields[i];
    if (field->type == PROTOBUF_C_TYPE_FLOAT || field->type == PROTOBUF_C_TYPE_DOUBLE) {
      fail_msg("%s.%s must hold the float's bits in an integer", type->name, field->name);
    }
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
      check_schema(field->descriptor, &(Nesting){type, outer});
    }
  }
}

static void no_message_contains_itself_or_a_float(void **state) {
  (void)state;
  check_schema(TYPE(sequence), NULL);
  check_schema(TYPE(fact_list), NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_sequence_has_a_line_for_each_field_and_step),
      cmocka_unit_test(top_level_lists_of_messages_are_always_written),
      cmocka_unit_test(writing_appends),
      cmocka_unit_test(keys_are_written_in_camel_case_by_field_number),
      cmocka_unit_test(defaults_are_left_out_and_null_means_default),
      cmocka_unit_test(integers_may_be_quoted_negative_or_real),
      cmocka_unit_test(what_is_no_integer_in_range_is_refused),
      cmocka_unit_test(enums_go_by_name_or_number),
      cmocka_unit_test(bytes_are_base64),
      cmocka_unit_test(strings_are_escaped_and_always_utf8),
      cmocka_unit_test(a_oneof_has_one_member),
      cmocka_unit_test(a_wrong_type_is_refused_with_its_path),
      cmocka_unit_test(unknown_and_repeated_keys_are_refused),
      cmocka_unit_test(errors_quote_little_and_no_control_characters),
      cmocka_unit_test(bad_syntax_is_refused_with_its_place),
      cmocka_unit_test(deep_nesting_is_refused),
      cmocka_unit_test(no_message_contains_itself_or_a_float),
  };
  return cmocka_run_group_tests(tests, NULL, free_arena);
}
