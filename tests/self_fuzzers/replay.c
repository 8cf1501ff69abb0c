/* Fuzzes replay with arbitrary steps. An input is a binary sequence, as `spvmorph replay` takes it.
 * The mutator changes only its steps, since the facts must stay true. */
#include <xxhash.h>

#include "fuzz/engine/donors.h"
#include "fuzz/engine/growth.h"
#include "fuzz/engine/prepared_seed.h"
#include "tests/self_fuzzers/harness.h"
#include "tests/self_fuzzers/message_mutator.h"
#include "transforms/core/reference.h"

enum { MAX_SEEDS = 256, MAX_STEPS = 40, RUN_BUDGET = 30000, RUN_ONE_IN = 2, STRAY_REFERENCES = 48 };

typedef struct {
  SequenceMessage *message;
  PreparedSeed *prepared;
  Sequence rest; /* The steps, without the seed. */
} ReplayInput;

/* Null if the head, a sequence without steps, is refused. Each is validated only once. */
static PreparedSeed *prepare_seed(const Text *head) {
  static PreparedSeed seeds[MAX_SEEDS];
  static uint64_t keys[MAX_SEEDS];
  const uint64_t key = XXH64(head->items, head->count, 0);
  size_t at = 0;
  while (at < MAX_SEEDS - 1 && keys[at] && keys[at] != key) at++;
  PreparedSeed *prepared = &seeds[at];
  if (keys[at] == key) return prepared;
  prepared_seed_free(prepared);
  *prepared = (PreparedSeed){.sequence = {.seed_source = "input", .facts_source = "input"}};
  Error error;
  const bool started = decode_sequence_with_seed(&prepared->sequence, head, &error) &&
                       prepared_seed_start(prepared, &error);
  keys[at] = started ? key : 0;
  if (!started) return NULL;
  expectation_init_on(&prepared->expectation, &prepared->seed, &(Inputs){0}, RUN_BUDGET);
  return prepared;
}

/* The input needs its `rest` freed even on failure. */
static bool read_input(ReplayInput *input, const uint8_t *data, size_t size) {
  *input = (ReplayInput){0};
  input->message = message_unpack(&spvmorph__sequence__descriptor, data, size, &input->rest.arena);
  if (!input->message) return false;
  SequenceMessage head = *input->message;
  SequenceMessage rest = *input->message;
  head.n_transformation = 0;
  rest.seed_module.len = 0;
  Text bytes = {0};
  message_pack(&head.base, &bytes);
  input->prepared = prepare_seed(&bytes);
  bytes.count = 0;
  message_pack(&rest.base, &bytes);
  uint64_t seed_hash = 0;
  Error error = {0};
  const bool read =
      input->prepared &&
      check_has_message(sequence_decode(&input->rest, &bytes, &seed_hash, &error), &error);
  ARRAY_FREE(bytes);
  return read;
}

#define HASH_ARRAY(array, seed) XXH64((array).items, (array).count * sizeof *(array).items, seed)

static uint64_t fingerprint(const Variant *variant) {
  const Facts *facts = &variant->facts;
  uint64_t hash = pair_key(variant->module.bound, variant->scratch.variable);
  hash = HASH_ARRAY(variant->module.instructions, hash);
  hash = HASH_ARRAY(variant->module.operands, hash);
  hash = HASH_ARRAY(variant->made.slots, hash);
  hash = HASH_ARRAY(variant->globals, hash);
  hash = HASH_ARRAY(facts->by_handle, hash);
  hash = HASH_ARRAY(facts->dead_blocks, hash);
  hash = HASH_ARRAY(facts->irrelevant_pointees, hash);
  hash = HASH_ARRAY(facts->synonyms, hash);
  hash = HASH_ARRAY(facts->numbers, hash);
  return HASH_ARRAY(facts->uniforms, hash);
}

static void check_equivalence(Expectation *expectation, const Variant *variant) {
  Text explanation = {0};
  REQUIRE(check_variant(expectation, variant, &explanation) <= AGREEMENT_UNKNOWN,
          "a variant computes what its seed does", explanation.items);
  ARRAY_FREE(explanation);
}

static void check_replay(const ReplayInput *input, bool runs) {
  Growth growth;
  growth_init(&growth, &input->prepared->seed, VALIDATE_FINAL);
  FOR_EACH (StepMessage *const, step, input->rest.steps) {
    const uint64_t before = fingerprint(&growth.variant);
    const char *field = NULL;
    if (apply_step(&growth.variant, *step, &field)) {
      growth_record(&growth, *step);
      continue;
    }
    REQUIRE(field, "a skipped step names a field", kind_of(*step)->name);
    REQUIRE(fingerprint(&growth.variant) == before, "a skipped step changes nothing",
            kind_of(*step)->name);
  }
  REQUIRE(growth_finish(&growth), "replay gives a valid module", growth.rejection.message);
  if (runs && growth.steps.count) check_equivalence(&input->prepared->expectation, &growth.variant);
  growth_free(&growth);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  ReplayInput input;
  if (read_input(&input, data, size)) check_replay(&input, XXH64(data, size, 0) % RUN_ONE_IN == 0);
  sequence_free(&input.rest);
  return 0;
}

static void insert_step(Steps *steps, uint32_t at, StepMessage *step) {
  ARRAY_PUSH(*steps, step);
  for (uint32_t i = steps->count - 1; i > at; i--) steps->items[i] = steps->items[i - 1];
  steps->items[at] = step;
}

static StepMessage *take_step(Steps *steps, uint32_t at) {
  StepMessage *step = steps->items[at];
  for (steps->count--; at < steps->count; at++) steps->items[at] = steps->items[at + 1];
  return step;
}

/* A tag that repeats gets the whole sequence refused. */
static StepMessage *copy_with_new_tag(MessageMutator *mutator, const StepMessage *step) {
  StepMessage *copy = message_copy(&step->base, &mutator->arena);
  ProtobufCMessage *message = message_of(copy);
  *(uint32_t *)(void *)((char *)message + message->descriptor->fields[0].offset) =
      (uint32_t)random_bits(&mutator->random);
  return copy;
}

/* Offers references to anything that exists, whether or not a picker would choose it. */
static void offer_stray_references(MessageMutator *mutator, Variant *variant) {
  Random *random = &mutator->random;
  const Module *module = &variant->module;
  Step step = {variant, &variant->module, &variant->facts, random, &mutator->arena};
  const uint32_t made = module->instructions.count - 1 - module->seed_count;
  for (unsigned i = 0; i < STRAY_REFERENCES; i++) {
    const uint32_t newest = made && i % 2 ? made : made + module->seed_count;
    Reference *reference = NULL;
    refer_to_instruction(&step, &reference,
                         module->instructions.count - 1 - random_below(random, newest));
    ARRAY_PUSH(mutator->sources, &reference->base);
  }
}

/* Scrambles the step at a position, or a new one that would have applied there. */
static void mutate_step(MessageMutator *mutator, ReplayInput *input, uint32_t at) {
  Random *random = &mutator->random;
  Steps *steps = &input->rest.steps;
  Variant variant = {0};
  variant_copy(&variant, &input->prepared->seed);
  for (uint32_t i = 0; i < at; i++) apply_step(&variant, steps->items[i], NULL);
  offer_stray_references(mutator, &variant);
  const bool is_new = at == steps->count || random_chance(random, 60);
  const Kind *kind = &RANDOM_ITEM(random, kinds);
  StepMessage *step = is_new
                          ? generate_step(&builtin_donors, &variant, kind, random, &mutator->arena)
                          : take_step(steps, at);
  variant_free(&variant);
  if (!step) return;
  /* One execution can try many versions of a step, since those that are skipped cost little. */
  for (uint32_t versions = 1U << random_below(random, 7); versions; versions--) {
    StepMessage *version = message_copy(&step->base, &mutator->arena);
    for (uint32_t count = 1 + random_below(random, 2); count; count--) {
      mutate_message(mutator, message_of(version));
    }
    insert_step(steps, at, copy_with_new_tag(mutator, version));
  }
  if (random_chance(random, 50)) mutate_message(mutator, message_of(step));
  insert_step(steps, random_chance(random, 50) ? at : steps->count, step);
}

static void change_steps(MessageMutator *mutator, ReplayInput *input) {
  Random *random = &mutator->random;
  Steps *steps = &input->rest.steps;
  const uint32_t from = random_below(random, steps->count);
  const uint32_t to = random_below(random, steps->count);
  switch (steps->count ? random_below(random, 10) : UINT32_MAX) {
    case 0: take_step(steps, from); break;
    case 1: insert_step(steps, to, take_step(steps, from)); break;
    case 2: insert_step(steps, to, copy_with_new_tag(mutator, steps->items[from])); break;
    case 3:
    case 4:
    case 5: mutate_step(mutator, input, from); break;
    default: mutate_step(mutator, input, steps->count);
  }
}

/* Drops most of the steps that are skipped, where there are too many. */
static void drop_steps(ReplayInput *input, Random *random) {
  Steps *steps = &input->rest.steps;
  if (steps->count <= MAX_STEPS) return;
  Variant variant = {0};
  variant_copy(&variant, &input->prepared->seed);
  uint32_t kept = 0;
  FOR_EACH (StepMessage *const, step, *steps) {
    if (apply_step(&variant, *step, NULL) || random_chance(random, 10)) {
      steps->items[kept++] = *step;
    }
  }
  steps->count = kept;
  while (steps->count > MAX_STEPS) take_step(steps, random_below(random, steps->count));
  variant_free(&variant);
}

/* Steps of `other`, which may be for another seed, are spliced in and lend their values. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t max_size, unsigned seed) {
  MessageMutator mutator = {{seed}};
  Random *random = &mutator.random;
  ReplayInput donor;
  ReplayInput input;
  Text mutant = {0};
  read_input(&donor, other, other_size);
  if (!read_input(&input, data, size)) input.rest.steps.count = 0;
  if (input.prepared) {
    Steps *steps = &input.rest.steps;
    drop_steps(&input, random);
    FOR_EACH (StepMessage *const, step, donor.rest.steps) {
      if (!kind_of(*step)) continue;
      collect_messages(message_of(*step), &mutator.sources);
      if (other == data || !random_chance(random, 15)) continue;
      insert_step(steps, steps->count, copy_with_new_tag(&mutator, *step));
    }
    change_steps(&mutator, &input);
    input.message->transformation = steps->items;
    input.message->n_transformation = steps->count;
    message_pack(&input.message->base, &mutant);
  }
  sequence_free(&input.rest);
  sequence_free(&donor.rest);
  message_mutator_free(&mutator);
  return copy_mutant(&mutant, out, max_size);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  return LLVMFuzzerCustomCrossOver(data, size, data, size, data, max_size, seed);
}
