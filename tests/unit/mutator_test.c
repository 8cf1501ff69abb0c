#include "fuzz/engine/mutator.h"

#include <string.h>

#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/simplify_step.h"
#include "ir/declarations.h"
#include "ir/encoding.h"
#include "ir/intern.h"
#include "tests/support/fixture.h"
#include "transforms/core/pick.h"

enum { ROOMY = 1 << 18 };

/* Both are linked in with --wrap. */
static uint32_t validations;
static bool splits_wrongly;

bool real_validator_accepts(const Validator *validator, const Words *module,
                            Error *error) __asm__("__real_validator_accepts");
bool count_validation(const Validator *validator, const Words *module,
                      Error *error) __asm__("__wrap_validator_accepts");
bool real_split_block(Step *step, SplitBlock *message) __asm__("__real_split_block");
bool split_perhaps_wrongly(Step *step, SplitBlock *message) __asm__("__wrap_split_block");

bool count_validation(const Validator *validator, const Words *module, Error *error) {
  validations++;
  return real_validator_accepts(validator, module, error);
}

bool split_perhaps_wrongly(Step *step, SplitBlock *message) {
  if (!real_split_block(step, message)) return false;
  if (splits_wrongly) intern_type(step->module, SpvOpTypeInt, OPERANDS(LITERAL(7), LITERAL(0)));
  return true;
}

static FuzzerInput input_of(const Text *text) {
  return (FuzzerInput){(const uint8_t *)text->items, text->count};
}

static FuzzerInput builtin(const char *name) {
  const BuiltinSeed *seed = builtin_seed_named(name);
  return (FuzzerInput){seed->module, seed->module_size};
}

static VariantView read_input(Mutator *mutator, FuzzerInput input) {
  VariantView view = {0};
  Error error;
  if (!mutator_read(mutator, input, &view, &error)) fail_msg("%s", error.message);
  return view;
}

static bool same_text(const Text *a, const Text *b) {
  return a->count == b->count && memcmp(text_string(a), text_string(b), a->count) == 0;
}

/* Reads an output as `replay --strict` would, and checks that it gives the sample's variant. */
static void check_output(const Text *output, VariantView view, Sequence *sequence) {
  Variant seed = {0};
  Text warnings = {0};
  Growth growth;
  Error error;
  uint64_t hash = 0;
  assert_true(sequence_decode(sequence, output, &hash, &error));
  assert_true(sequence_start(sequence, &seed, &warnings, &error));
  growth_init(&growth, &seed, VALIDATE_FINAL);
  growth_replay(&growth, sequence->steps.items, sequence->steps.count);
  assert_true(growth_finish(&growth));
  assert_int_equal(growth.skipped.count, 0);
  assert_int_equal(hash_module(&growth.words), hash_module(&view.growth->words));
  growth_free(&growth);
  variant_free(&seed);
  ARRAY_FREE(warnings);
}

static Text grown(Mutator *mutator, const char *name, uint32_t first_seed, uint32_t steps) {
  Text texts[2] = {0};
  VariantView view = mutate(mutator, builtin(name), first_seed, ROOMY, &texts[0]);
  const uint64_t hash = hash_module(&view.prepared->sequence.seed);
  while (view.growth->steps.count < steps || hash_module(&view.prepared->sequence.seed) != hash) {
    view = mutate(mutator, input_of(&texts[0]), ++first_seed, ROOMY, &texts[1]);
    if (hash_module(&view.prepared->sequence.seed) == hash) ARRAY_COPY(texts[0], texts[1]);
  }
  ARRAY_FREE(texts[1]);
  return texts[0];
}

static void outputs_are_valid_and_do_not_depend_on_the_cache(void **state) {
  (void)state;
  Mutator *warm = mutator_create(NULL);
  Text pool[4] = {0};
  Text outputs[2] = {0};
  for (uint32_t i = 0; i < 60; i++) {
    const FuzzerInput input = input_of(&pool[i % 4]);
    const FuzzerInput partner = input_of(&pool[i % 3]);
    Mutator *mutators[] = {mutator_create(NULL), warm};
    VariantView view = {0};
    for (size_t j = 0; j < 2; j++) {
      view = i % 5 ? mutate(mutators[j], input, i, 6000, &outputs[j])
                   : cross_over(mutators[j], input, partner, i, 6000, &outputs[j]);
    }
    assert_true(same_text(&outputs[0], &outputs[1]));
    assert_in_range(outputs[0].count, 1, 6000);
    Sequence sequence = {0};
    check_output(&outputs[0], view, &sequence);
    sequence_free(&sequence);
    ARRAY_COPY(pool[i % 4], outputs[0]);
    mutator_free(mutators[0]);
  }
  for (size_t i = 0; i < 4; i++) ARRAY_FREE(pool[i]);
  for (size_t i = 0; i < 2; i++) ARRAY_FREE(outputs[i]);
  mutator_free(warm);
}

static const StepMessage *step_tagged(const Steps *steps, uint32_t tag) {
  FOR_EACH (StepMessage *const, step, *steps) {
    if (tag_of(*step) == tag) return *step;
  }
  return NULL;
}

typedef enum { APPENDED, INSERTED, DELETED, REGROWN, REPICKED, CHANGE_COUNT } Change;

static Change classify(const Steps *before, const Steps *after) {
  uint32_t kept = 0;
  FOR_EACH (StepMessage *const, step, *after) kept += step_tagged(before, tag_of(*step)) != NULL;
  if (kept == after->count) return kept == before->count ? REPICKED : DELETED;
  if (step_tagged(before, tag_of(after->items[after->count - 1]))) return INSERTED;
  return kept == before->count ? APPENDED : REGROWN;
}

static void every_mutation_occurs_and_validates_only_what_is_new(void **state) {
  (void)state;
  Mutator *mutator = mutator_create(NULL);
  Text input = grown(mutator, "lowest_terms", 1, 40);
  Text output = {0};
  Sequence before = {0};
  VariantView view = read_input(mutator, input_of(&input));
  check_output(&input, view, &before);
  uint32_t seen[CHANGE_COUNT] = {0};
  for (uint32_t seed = 0; seed < 50; seed++) {
    validations = 0;
    view = mutate(mutator, input_of(&input), seed, ROOMY, &output);
    assert_false(same_text(&input, &output));
    if (hash_module(&view.prepared->sequence.seed) != hash_module(&before.seed)) continue;
    const Steps *after = &view.growth->steps;
    uint32_t fresh = 0;
    FOR_EACH (StepMessage *const, step, *after) fresh += !step_tagged(&before.steps, tag_of(*step));
    seen[classify(&before.steps, after)]++;
    /* Besides the new steps: one that was changed, and the whole if old steps follow. */
    assert_in_range(validations, fresh, fresh ? fresh + 1 : 2);
    validations = 0;
    read_input(mutator, input_of(&output));
    assert_int_equal(validations, 0);
  }
  for (size_t i = 0; i < CHANGE_COUNT; i++) assert_int_not_equal(seen[i], 0);
  sequence_free(&before);
  ARRAY_FREE(input);
  ARRAY_FREE(output);
  mutator_free(mutator);
}

static void crossover_brings_steps_with_their_dependencies(void **state) {
  (void)state;
  Mutator *mutator = mutator_create(NULL);
  Text partner = grown(mutator, "lowest_terms", 100, 60);
  Text output = {0};
  Sequence offered = {0};
  VariantView view = read_input(mutator, input_of(&partner));
  check_output(&partner, view, &offered);
  uint32_t pairs = 0;
  uint32_t across_seeds = 0;
  for (uint32_t seed = 0; seed < 12; seed++) {
    view = cross_over(mutator, builtin("lowest_terms"), input_of(&partner), seed, ROOMY, &output);
    /* If none of those that were chosen applies, it is a mutation, and has none of them. */
    const Steps *steps = &view.growth->steps;
    const bool is_spliced = steps->count && step_tagged(&offered.steps, tag_of(steps->items[0]));
    FOR_EACH (StepMessage *const, step, *steps) {
      assert_int_equal(step_tagged(&offered.steps, tag_of(*step)) != NULL, is_spliced);
      if (!is_spliced) continue;
      FOR_EACH (StepMessage *const, other, view.growth->steps)
        pairs += depends_on(*step, tag_of(*other));
    }
    view = cross_over(mutator, builtin("grid_walk"), input_of(&partner), seed, ROOMY, &output);
    across_seeds += view.growth->steps.count &&
                    step_tagged(&offered.steps, tag_of(view.growth->steps.items[0])) != NULL;
  }
  assert_true(pairs >= 12);
  assert_true(across_seeds >= 6);
  sequence_free(&offered);
  ARRAY_FREE(partner);
  ARRAY_FREE(output);
  mutator_free(mutator);
}

static void a_size_limit_drops_whole_steps(void **state) {
  (void)state;
  Mutator *mutator = mutator_create(NULL);
  Text input = grown(mutator, "lowest_terms", 1, 30);
  Text output = {0};
  VariantView view = read_input(mutator, input_of(&input));
  const uint64_t hash = hash_module(&view.prepared->sequence.seed);
  for (uint32_t seed = 0, steps = view.growth->steps.count; steps; seed++) {
    view = mutate(mutator, input_of(&input), seed, input.count - 1, &output);
    assert_in_range(output.count, 1, input.count - 1);
    assert_in_range(view.growth->steps.count, 0, steps - 1);
    Sequence sequence = {0};
    check_output(&output, view, &sequence);
    assert_int_equal(hash_module(&sequence.seed), hash);
    steps = sequence.steps.count;
    sequence_free(&sequence);
    ARRAY_COPY(input, output);
  }
  mutate(mutator, input_of(&input), 0, input.count - 1, &output);
  assert_int_equal(output.count, 0);
  mutate(mutator, (FuzzerInput){0}, 0, 100, &output);
  assert_int_equal(output.count, 0);
  ARRAY_FREE(input);
  ARRAY_FREE(output);
  mutator_free(mutator);
}

static void a_module_has_no_steps_and_other_bytes_are_no_input(void **state) {
  (void)state;
  Mutator *mutator = mutator_create(NULL);
  const FuzzerInput module = builtin("lowest_terms");
  Text sequence = grown(mutator, "lowest_terms", 1, 5);
  Text output = {0};
  VariantView view = read_input(mutator, module);
  assert_int_equal(view.growth->steps.count, 0);
  assert_memory_equal(view.growth->words.items, module.bytes, module.size);
  const FuzzerInput others[] = {{0},
                                {(const uint8_t *)"\n", 1},
                                {(const uint8_t *)"\x10\x01", 2},
                                {module.bytes, module.size - 8},
                                {input_of(&sequence).bytes, sequence.count - 9}};
  for (uint32_t i = 0; i < LENGTH(others); i++) {
    Error error = {0};
    assert_false(mutator_read(mutator, others[i], &view, &error));
    assert_true(*error.message);
    view = cross_over(mutator, others[i], others[i], i, ROOMY, &output);
    assert_int_not_equal(view.growth->steps.count, 0);
    read_input(mutator, input_of(&output));
  }
  ARRAY_FREE(sequence);
  ARRAY_FREE(output);
  mutator_free(mutator);
}

static uint32_t count_donations(const Donors *donors) {
  Mutator *mutator = mutator_create(donors);
  Text output = {0};
  uint32_t count = 0;
  for (uint32_t seed = 0; seed < 12; seed++) {
    const VariantView view = mutate(mutator, builtin("lowest_terms"), seed, ROOMY, &output);
    FOR_EACH (StepMessage *const, step, view.growth->steps)
      count += kind_of(*step) == &kinds[KIND_DonateFunction];
  }
  ARRAY_FREE(output);
  mutator_free(mutator);
  return count;
}

static bool draw_nothing(void *draws, uint64_t choice, Words *module) {
  (void)choice, (void)module;
  ++*(uint32_t *)draws;
  return false;
}

static void code_comes_from_the_given_donors_or_else_the_builtin_seeds(void **state) {
  (void)state;
  uint32_t draws = 0;
  assert_int_not_equal(count_donations(NULL), 0);
  assert_int_equal(count_donations(&(Donors){draw_nothing, &draws}), 0);
  assert_int_not_equal(draws, 0);
}

static void a_mutant_keeps_the_options_of_its_input(void **state) {
  (void)state;
  Mutator *mutator = mutator_create(NULL);
  Sequence inexact = read_input(mutator, builtin("lowest_terms")).prepared->sequence;
  inexact.inexact = true;
  Text input = {0};
  Text output = {0};
  sequence_encode(&inexact, &(Steps){0}, &input, NULL);
  const VariantView view = mutate(mutator, input_of(&input), 1, ROOMY, &output);
  assert_true(view.growth->variant.inexact);
  Sequence mutant = {0};
  check_output(&output, view, &mutant);
  assert_true(mutant.inexact);
  sequence_free(&mutant);
  ARRAY_FREE(input);
  ARRAY_FREE(output);
  mutator_free(mutator);
}

static void our_own_seeds_give_way_to_programs_and_a_users_seed_stays(void **state) {
  (void)state;
  Mutator *mutator = mutator_create(NULL);
  const FuzzerInput ours = builtin("lowest_terms");
  Text theirs = {0};
  Text output = {0};
  Text next = {0};
  text_append(&theirs, ours.bytes, ours.size);
  theirs.items[HEADER_GENERATOR * sizeof(uint32_t)]++;
  const uint64_t hash =
      hash_module(&read_input(mutator, input_of(&theirs)).prepared->sequence.seed);
  uint32_t programs = 0;
  uint32_t further = 0;
  for (uint32_t seed = 0; seed < 30; seed++) {
    VariantView view = mutate(mutator, input_of(&theirs), seed, ROOMY, &output);
    assert_int_equal(hash_module(&view.prepared->sequence.seed), hash);
    view = mutate(mutator, ours, seed, ROOMY, &output);
    if (!view.prepared->sequence.is_synthesized) continue;
    programs++;
    assert_false(has_capability(&view.prepared->seed.module, SpvCapabilityInt64));
    const uint64_t program = hash_module(&view.prepared->sequence.seed);
    Sequence sequence = {0};
    check_output(&output, view, &sequence);
    sequence_free(&sequence);
    for (uint32_t again = 100; again < 110 && !further; again++) {
      view = mutate(mutator, input_of(&output), again, ROOMY, &next);
      further += hash_module(&view.prepared->sequence.seed) != program;
    }
  }
  assert_in_range(programs, 2, 12);
  assert_true(further);
  ARRAY_FREE(theirs);
  ARRAY_FREE(output);
  ARRAY_FREE(next);
  mutator_free(mutator);
}

static void recipes_come_from_the_offered_words_and_travel_with_the_input(void **state) {
  (void)state;
  static const char *const words[] = {"--fold", "--unroll 2", NULL};
  Mutator *mutator = mutator_create(NULL);
  Text input = {0};
  Text output = {0};
  assert_int_equal(
      mutate(mutator, builtin("lowest_terms"), 1, ROOMY, &input).prepared->sequence.recipe.count,
      0);
  mutator_offer_words(mutator, words);
  uint32_t lengths = 0;
  for (uint32_t seed = 0; seed < 40; seed++) {
    const VariantView view = mutate(mutator, input_of(&input), seed, 9000, &output);
    assert_in_range(output.count, 1, 9000);
    const uint32_t length = view.prepared->sequence.recipe.count;
    Sequence sequence = {0};
    check_output(&output, view, &sequence);
    assert_int_equal(sequence.recipe.count, length);
    FOR_EACH (char *const, word, sequence.recipe) {
      assert_true(strcmp(*word, words[0]) == 0 || strcmp(*word, words[1]) == 0);
    }
    sequence_free(&sequence);
    lengths |= 1U << length;
    if (length) ARRAY_COPY(input, output);
  }
  assert_in_range(__builtin_popcount(lengths), 4, 32);
  uint32_t taken = 0;
  mutator_offer_words(mutator, NULL);
  for (uint32_t seed = 0; seed < 10; seed++) {
    const VariantView view =
        cross_over(mutator, builtin("grid_walk"), input_of(&input), seed, ROOMY, &output);
    taken += view.prepared->sequence.recipe.count != 0;
  }
  assert_in_range(taken, 1, 9);
  assert_int_equal(read_input(mutator, builtin("grid_walk")).prepared->sequence.recipe.count, 0);
  ARRAY_FREE(input);
  ARRAY_FREE(output);
  mutator_free(mutator);
}

static void an_invalid_step_gives_its_reproducer_and_no_output(void **state) {
  (void)state;
  Mutator *mutator = mutator_create(NULL);
  Text output = {0};
  VariantView view = {0};
  splits_wrongly = true;
  for (uint32_t seed = 0; seed < 100 && !is_rejected(view); seed++) {
    view = mutate(mutator, builtin("lowest_terms"), seed, ROOMY, &output);
  }
  assert_true(is_rejected(view));
  assert_int_equal(output.count, 0);
  const Steps *steps = &view.growth->steps;
  assert_string_equal(kind_of(steps->items[steps->count - 1])->name, "split_block");
  sequence_encode(&view.prepared->sequence, steps, &output, NULL);
  view = read_input(mutator, input_of(&output));
  assert_true(is_rejected(view));
  splits_wrongly = false;
  ARRAY_FREE(output);
  mutator_free(mutator);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(outputs_are_valid_and_do_not_depend_on_the_cache),
      cmocka_unit_test(every_mutation_occurs_and_validates_only_what_is_new),
      cmocka_unit_test(crossover_brings_steps_with_their_dependencies),
      cmocka_unit_test(a_size_limit_drops_whole_steps),
      cmocka_unit_test(a_module_has_no_steps_and_other_bytes_are_no_input),
      cmocka_unit_test(code_comes_from_the_given_donors_or_else_the_builtin_seeds),
      cmocka_unit_test(a_mutant_keeps_the_options_of_its_input),
      cmocka_unit_test(our_own_seeds_give_way_to_programs_and_a_users_seed_stays),
      cmocka_unit_test(recipes_come_from_the_offered_words_and_travel_with_the_input),
      cmocka_unit_test(an_invalid_step_gives_its_reproducer_and_no_output),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
