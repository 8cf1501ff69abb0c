/* Fuzzes the parsers of facts files and of inputs files. An input is a line with the name of a
 * built-in seed, and then the file, which is applied to that seed. */
#include <string.h>
#include <xxhash.h>

#include "facts/load.h"
#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/oracle/expectation.h"
#include "ir/encoding.h"
#include "proto/json.h"
#include "tests/self_fuzzers/harness.h"
#include "tests/self_fuzzers/message_mutator.h"

enum { RUN_BUDGET = 500 };

/* With its line break. */
static size_t first_line_size(const uint8_t *data, size_t size) {
  const uint8_t *end = memchr(data, '\n', size);
  return end ? (size_t)(end - data) + 1 : 0;
}

/* Null if there is no such seed. Each is validated only once. */
static const Sequence *seed_named(const char *name) {
  static Sequence *seeds;
  const BuiltinSeed *builtin = builtin_seed_named(name);
  if (!builtin) return NULL;
  if (!seeds) seeds = allocate(builtin_seed_count, sizeof *seeds);
  Sequence *seed = &seeds[builtin - builtin_seeds];
  Error error;
  REQUIRE(seed->seed.count || decode_module(builtin->module, builtin->module_size,
                                            &seed->environment, &seed->seed, &error),
          "a built-in seed is valid", error.message);
  return seed;
}

static void check_round_trip(const FactListMessage *list, Arena *arena) {
  Text json = {0};
  Text packed[2] = {0};
  Error error;
  message_to_json(&list->base, &json);
  const FactListMessage *again = facts_parse(&json, arena, &error);
  REQUIRE(again, "facts that were written can be read", error.message);
  message_pack(&list->base, &packed[0]);
  message_pack(&again->base, &packed[1]);
  REQUIRE(same_text(&packed[0], &packed[1]), "the facts stay the same", json.items);
  ARRAY_FREE(json);
  ARRAY_FREE(packed[0]);
  ARRAY_FREE(packed[1]);
}

/* Either may be empty. False facts can make a variant differ from its seed, but not invalid. */
static void apply(const Sequence *seed, const FactListMessage *list, const Inputs *inputs,
                  uint64_t random_seed) {
  Variant variant;
  Text warnings = {0};
  Error error = {0};
  if (check_has_message(variant_init(&variant, &seed->seed, seed->environment,
                                     (StatedFacts){list->fact, list->n_fact}, &warnings, &error),
                        &error)) {
    Expectation expectation;
    expectation_init_on(&expectation, &variant, inputs, RUN_BUDGET);
    check_has_message(expectation.status == SEED_DEFINED, &expectation.reason);
    expectation_free(&expectation);
    if (list->n_fact) check_steps_are_valid(&variant, random_seed);
  }
  ARRAY_FREE(warnings);
  variant_free(&variant);
}

static void try_as_facts(const Sequence *seed, const uint8_t *data, size_t size) {
  Text json = text_of(data, size);
  Arena arena = {0};
  Error error = {0};
  const FactListMessage *list = facts_parse(&json, &arena, &error);
  if (check_has_message(list, &error)) {
    check_round_trip(list, &arena);
    apply(seed, list, &(Inputs){0}, XXH64(data, size, 0));
  }
  arena_free(&arena);
  ARRAY_FREE(json);
}

static void try_as_inputs(const Sequence *seed, const uint8_t *data, size_t size) {
  Text json = text_of(data, size);
  Inputs inputs = {0};
  Error error = {0};
  if (check_has_message(inputs_parse(&inputs, &json, &error), &error)) {
    apply(seed, &(FactListMessage){0}, &inputs, 0);
  }
  inputs_free(&inputs);
  ARRAY_FREE(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const size_t skipped = first_line_size(data, size);
  if (!skipped) return 0;
  Text name = text_of(data, skipped - 1);
  const Sequence *seed = seed_named(name.items);
  ARRAY_FREE(name);
  if (!seed) return 0;
  try_as_facts(seed, data + skipped, size - skipped);
  try_as_inputs(seed, data + skipped, size - skipped);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  const size_t kept = first_line_size(data, size);
  if (kept >= max_size) return LLVMFuzzerMutate(data, size, max_size);
  return kept + mutate_encoded(&spvmorph__fact_list__descriptor, true, data + kept, size - kept,
                               max_size - kept, seed);
}
