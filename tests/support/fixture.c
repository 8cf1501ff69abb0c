#include "tests/support/fixture.h"

#include <stdio.h>
#include <string.h>

#include "facts/invariants.h"
#include "facts/load.h"
#include "fuzz/oracle/expectation.h"
#include "ir/encoding.h"
#include "ir/validator.h"
#include "proto/json.h"
#include "tests/support/seeds.h"

static void use_double_quotes(Text *json) {
  FOR_EACH (char, character, *json) {
    if (*character == '\'') *character = '"';
  }
}

static bool start(Fixture *fixture, Setup setup, Error *error) {
  Sequence *sequence = &fixture->sequence;
  *sequence = (Sequence){.has_scratch_buffer = setup.scratch_buffer,
                         .scratch_buffer = {7, 63},
                         .inexact = setup.inexact,
                         .inputs_supplied = !setup.in_application,
                         .seed_source = "seed",
                         .facts_source = "facts"};
  for (size_t i = 0; i < LENGTH(setup.allowed) && setup.allowed[i]; i++) {
    ARRAY_PUSH(sequence->allowed_capabilities, arena_string(&sequence->arena, setup.allowed[i]));
  }
  fixture->module = &fixture->variant.module;
  fixture->facts = &fixture->variant.facts;
  if (setup.target_env &&
      !environment_set_target(&sequence->environment, setup.target_env, error)) {
    return false;
  }
  if (!decode_module(setup.assembly, strlen(setup.assembly), &sequence->environment,
                     &sequence->seed, error)) {
    return false;
  }
  Text json = {0};
  text_format(&json, "{'fact': [%s]}", setup.facts ? setup.facts : "");
  use_double_quotes(&json);
  const FactListMessage *facts = facts_parse(&json, &sequence->arena, error);
  ARRAY_FREE(json);
  if (!facts) return false;
  ARRAY_APPEND(sequence->facts, facts->fact, facts->n_fact);
  return sequence_start(sequence, &fixture->variant, &fixture->warnings, error);
}

Fixture *fixture_start(Setup setup) {
  Fixture *fixture = allocate(1, sizeof *fixture);
  Error error;
  if (!start(fixture, setup, &error)) fail_msg("%s", error.message);
  return fixture;
}

void fixture_free(Fixture *fixture) {
  variant_free(&fixture->variant);
  sequence_free(&fixture->sequence);
  ARRAY_FREE(fixture->warnings);
  free(fixture);
}

void assert_setup_fails(Setup setup, const char *cause) {
  Fixture *fixture = allocate(1, sizeof *fixture);
  Error error;
  if (start(fixture, setup, &error)) fail_msg("accepted, though it should fail with: %s", cause);
  if (!strstr(error.message, cause)) fail_msg("expected \"%s\" in: %s", cause, error.message);
  fixture_free(fixture);
}

static PRINTF_LIKE(2, 0) StepMessage *parse_step(Fixture *fixture, const char *format,
                                                 va_list arguments) {
  Text json = {0};
  Error error;
  text_format_list(&json, format, arguments);
  use_double_quotes(&json);
  StepMessage *step = message_from_json(&spvmorph__transformation__descriptor, json.items,
                                        json.count, &fixture->sequence.arena, &error);
  if (!step) fail_msg("%s in %s", error.message, json.items);
  ARRAY_FREE(json);
  return step;
}

static void fail_on_step(const StepMessage *step, const char *outcome, const char *field) {
  Text json = {0};
  message_to_json_line(&step->base, &json);
  fail_msg("%s %s: %s", outcome, field, json.items);
}

static bool run_step(Fixture *fixture, StepMessage *step, const char **refusal) {
  if (!apply_step(&fixture->variant, step, refusal)) return false;
  ARRAY_PUSH(fixture->sequence.steps, step);
  Error error;
  if (!facts_check_invariants(fixture->facts, &error)) {
    fail_on_step(step, "unsound:", error.message);
  }
  return true;
}

void assert_valid(Fixture *fixture) {
  const Environment environment = fixture->sequence.environment;
  Words words = {0};
  Error error;
  Error about_seed;
  module_write(fixture->module, &words);
  if (!is_valid_in(environment, &words, &error) ||
      (current_validator() && !current_validator_accepts(&words, environment, &error) &&
       current_validator_accepts(&fixture->sequence.seed, environment, &about_seed))) {
    fail_msg("invalid: %s", error.message);
  }
  ARRAY_FREE(words);
}

/* Compares the entry points that the interpreter finds defined in the seed. Returns whether that is
 * all of them. */
static bool compare_with_seed(Fixture *fixture) {
  Variant seed;
  Expectation expectation;
  Text text = {0};
  Error error;
  assert_true(sequence_start(&fixture->sequence, &seed, &text, &error));
  text.count = 0;
  expectation_init(&expectation, &seed);
  const Agreement agreement = check_variant(&expectation, &fixture->variant, &text);
  const bool defined = expectation.status == SEED_DEFINED;
  const bool may_round = agreement == AGREES_BUT_FOR_ROUNDING && fixture->sequence.inexact;
  if (agreement != AGREES && !may_round) fail_msg("%s", text_string(&text));
  expectation_free(&expectation);
  variant_free(&seed);
  ARRAY_FREE(text);
  return defined;
}

void finish_equivalent(Fixture *fixture) {
  assert_valid(fixture);
  if (!compare_with_seed(fixture)) fail_msg("the seed is not defined, so nothing was compared");
  fixture_free(fixture);
}

void assert_applies(Fixture *fixture, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  StepMessage *step = parse_step(fixture, format, arguments);
  va_end(arguments);
  const char *refusal = NULL;
  if (!run_step(fixture, step, &refusal)) fail_on_step(step, "refused on", refusal);
  assert_valid(fixture);
  compare_with_seed(fixture);
}

void assert_refused(Fixture *fixture, const char *field, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  StepMessage *step = parse_step(fixture, format, arguments);
  va_end(arguments);
  Words before = {0};
  Words after = {0};
  const char *refusal = NULL;
  module_write(fixture->module, &before);
  if (run_step(fixture, step, &refusal)) fail_on_step(step, "applied, despite its", field);
  if (strcmp(refusal, field) != 0) fail_on_step(step, "refused on another field,", refusal);
  module_write(fixture->module, &after);
  assert_int_equal(before.count, after.count);
  assert_memory_equal(before.items, after.items, before.count * sizeof(uint32_t));
  ARRAY_FREE(before);
  ARRAY_FREE(after);
}

bool try_step(Fixture *fixture, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  StepMessage *step = parse_step(fixture, format, arguments);
  va_end(arguments);
  return run_step(fixture, step, NULL);
}

Handle made_by(const Fixture *fixture, uint32_t tag, SpvOp opcode) {
  return map_get(&fixture->variant.made, pair_key(tag, opcode));
}

static bool matches_at(const char *text, const char *pattern) {
  for (; *pattern; pattern++) {
    if (*pattern == '*') {
      text += strcspn(text, " \n");
    } else if (*text++ != *pattern) {
      return false;
    } else if (*pattern == '\n') {
      text += strspn(text, " ");
    }
  }
  return pattern[-1] == '\n' || *text == '\n' || *text == ' ';
}

void assert_contains(const Fixture *fixture, const char *lines) {
  Words words = {0};
  Text assembly = {0};
  Error error;
  module_write(fixture->module, &words);
  assert_true(encode_assembly(&words, &assembly, &error));
  const char *at = assembly.items;
  while (*at && !matches_at(at, lines)) at++;
  if (!*at) {
    fputs(assembly.items, stderr);
    fail_msg("the module above lacks:\n%s", lines);
  }
  ARRAY_FREE(assembly);
  ARRAY_FREE(words);
}
