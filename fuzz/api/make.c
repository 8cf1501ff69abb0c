/* The public functions that make a variant for the caller to own. */
#include "fuzz/api/boundary.h"
#include "fuzz/api/options.h"
#include "fuzz/api/variant.h"
#include "fuzz/minimize/shrink.h"
#include "ir/encoding.h"

typedef struct {
  SpvmorphVariant variant; /* First, so that it leads back to the rest. */
  Stock stock;
  Growth growth;
  Text encoding;
} Owner;

const char *spvmorph_version(void) { return SPVMORPH_VERSION; }

static Owner *create_owner(const char *seed_source, const char *facts_source) {
  Owner *owner = allocate(1, sizeof *owner);
  owner->variant = (SpvmorphVariant){{&owner->stock, &owner->growth}, &owner->encoding};
  owner->stock.sequence.seed_source = seed_source;
  owner->stock.sequence.facts_source = facts_source;
  return owner;
}

void spvmorph_free(SpvmorphVariant *variant) {
  Owner *owner = (Owner *)variant;
  if (!owner) return;
  if (owner->growth.seed) growth_free(&owner->growth);
  stock_free(&owner->stock);
  ARRAY_FREE(owner->encoding);
  free(owner);
}

static bool start_growing(Owner *owner, Error *error) {
  if (!stock_start(&owner->stock, error)) return false;
  growth_init(&owner->growth, &owner->stock.seed, VALIDATE_FINAL);
  return true;
}

static bool check_is_accepted(const Growth *growth, Error *error) {
  return !growth->rejected ||
         FAIL(error,
              "the validator rejected step %u (%s), which is a bug in spvmorph or in spirv-val: %s",
              growth->steps.count + growth->skipped.count,
              kind_of(growth->steps.items[growth->steps.count - 1])->name,
              growth->rejection.message);
}

static SpvmorphVariant *hand_over(Owner *owner, bool made, Error *reason, SpvmorphError *error) {
  if (made && check_is_accepted(&owner->growth, reason)) return &owner->variant;
  export_error(reason, error);
  spvmorph_free(&owner->variant);
  return NULL;
}

SpvmorphVariant *spvmorph_fuzz(const void *module, size_t size, const SpvmorphOptions *options,
                               SpvmorphError *error) {
  Owner *owner = create_owner("the module", "facts");
  Sequence *sequence = &owner->stock.sequence;
  GenerateOptions generation;
  Error reason;
  const bool ready =
      check_bytes("module", module, size, &reason) &&
      import_options(options, sequence, &generation, &reason) &&
      decode_module(module, size, &sequence->environment, &sequence->seed, &reason) &&
      start_growing(owner, &reason);
  if (ready) {
    generate(&owner->growth, &generation, &sequence->arena, NULL);
    growth_finish(&owner->growth);
  }
  return hand_over(owner, ready, &reason, error);
}

static bool decode(Sequence *sequence, const void *bytes, size_t size, Error *error) {
  Text contents = {0};
  text_append(&contents, bytes, size);
  const bool decoded = decode_whole_sequence(sequence, &contents, error);
  ARRAY_FREE(contents);
  return decoded;
}

SpvmorphVariant *spvmorph_replay(const void *sequence, size_t size, SpvmorphError *error) {
  Owner *owner = create_owner("the sequence's seed", "the sequence's facts");
  const Steps *steps = &owner->stock.sequence.steps;
  Error reason;
  const bool ready = check_bytes("sequence", sequence, size, &reason) &&
                     decode(&owner->stock.sequence, sequence, size, &reason) &&
                     start_growing(owner, &reason);
  if (ready) {
    growth_replay(&owner->growth, steps->items, steps->count);
    growth_finish(&owner->growth);
  }
  return hand_over(owner, ready, &reason, error);
}

typedef struct {
  SpvmorphPredicate *predicate;
  void *context;
} Question;

static Answer ask(void *context, const Words *candidate, Error *error) {
  (void)error;
  const Question *question = context;
  const bool interesting =
      question->predicate(candidate->items, candidate->count, question->context);
  return interesting ? ANSWER_YES : ANSWER_NO;
}

static void ignore_progress(Shrinker *shrinker) { (void)shrinker; }

static bool shrink_in_place(Owner *owner, Question question, Error *error) {
  Tester *tester = tester_create((TestOptions){.judge = ask, .context = &question}, error);
  if (!tester) return false;
  const bool interesting = is_interesting(tester, &owner->growth.words);
  if (interesting) {
    shrink(
        &(Shrinker){tester, &owner->stock.sequence.arena, ignore_progress, NULL, &owner->growth});
  }
  tester_free(tester);
  return interesting || FAIL(error, "the variant is not interesting: the predicate gave 0 for it");
}

SpvmorphVariant *spvmorph_shrink(const SpvmorphVariant *variant, SpvmorphPredicate *predicate,
                                 void *context, SpvmorphError *error) {
  Error reason;
  if (!check_is_given("variant", variant, &reason) ||
      !check_is_given("predicate", predicate, &reason)) {
    export_error(&reason, error);
    return NULL;
  }
  size_t size = 0;
  const uint8_t *sequence = spvmorph_sequence(variant, &size);
  Owner *copy = (Owner *)spvmorph_replay(sequence, size, error);
  if (!copy) return NULL;
  const bool shrunk = shrink_in_place(copy, (Question){predicate, context}, &reason);
  return hand_over(copy, shrunk, &reason, error);
}
