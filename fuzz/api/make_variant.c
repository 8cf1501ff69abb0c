/* The public functions that make a variant for the caller to own. */
#include "fuzz/api/argument_checks.h"
#include "fuzz/api/import_options.h"
#include "fuzz/api/variant.h"
#include "fuzz/minimize/shrink.h"
#include "ir/encoding.h"

typedef struct {
  SpvmorphVariant variant; /* First, so that it leads back to the rest. */
  PreparedSeed prepared;
  Growth growth;
  Text encoding;
} OwnedVariant;

const char *spvmorph_version(void) { return SPVMORPH_VERSION; }

static OwnedVariant *create_owned(const char *seed_source, const char *facts_source) {
  OwnedVariant *owned = allocate(1, sizeof *owned);
  owned->variant = (SpvmorphVariant){{&owned->prepared, &owned->growth}, &owned->encoding};
  owned->prepared.sequence.seed_source = seed_source;
  owned->prepared.sequence.facts_source = facts_source;
  return owned;
}

void spvmorph_free(SpvmorphVariant *variant) {
  OwnedVariant *owned = (OwnedVariant *)variant;
  if (!owned) return;
  if (owned->growth.seed) growth_free(&owned->growth);
  prepared_seed_free(&owned->prepared);
  ARRAY_FREE(owned->encoding);
  free(owned);
}

static bool start_growing(OwnedVariant *owned, Error *error) {
  if (!prepared_seed_start(&owned->prepared, error)) return false;
  growth_init(&owned->growth, &owned->prepared.seed, VALIDATE_FINAL);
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

static SpvmorphVariant *return_variant(OwnedVariant *owned, bool made, Error *reason,
                                       SpvmorphError *error) {
  if (made && check_is_accepted(&owned->growth, reason)) return &owned->variant;
  export_error(reason, error);
  spvmorph_free(&owned->variant);
  return NULL;
}

SpvmorphVariant *spvmorph_fuzz(const void *module, size_t size, const SpvmorphOptions *options,
                               SpvmorphError *error) {
  OwnedVariant *owned = create_owned("the module", "facts");
  Sequence *sequence = &owned->prepared.sequence;
  GenerateOptions generation;
  Error reason;
  const bool ready =
      check_bytes("module", module, size, &reason) &&
      import_options(options, sequence, &generation, &reason) &&
      decode_module(module, size, &sequence->environment, &sequence->seed, &reason) &&
      start_growing(owned, &reason);
  if (ready) {
    generate(&owned->growth, &generation, &sequence->arena, NULL);
    growth_finish(&owned->growth);
  }
  return return_variant(owned, ready, &reason, error);
}

static bool decode(Sequence *sequence, const void *bytes, size_t size, Error *error) {
  Text contents = {0};
  text_append(&contents, bytes, size);
  const bool decoded = decode_sequence_with_seed(sequence, &contents, error);
  ARRAY_FREE(contents);
  return decoded;
}

SpvmorphVariant *spvmorph_replay(const void *sequence, size_t size, SpvmorphError *error) {
  OwnedVariant *owned = create_owned("the sequence's seed", "the sequence's facts");
  const Steps *steps = &owned->prepared.sequence.steps;
  Error reason;
  const bool ready = check_bytes("sequence", sequence, size, &reason) &&
                     decode(&owned->prepared.sequence, sequence, size, &reason) &&
                     start_growing(owned, &reason);
  if (ready) {
    growth_replay(&owned->growth, steps->items, steps->count);
    growth_finish(&owned->growth);
  }
  return return_variant(owned, ready, &reason, error);
}

typedef struct {
  SpvmorphPredicate *predicate;
  void *context;
} UserPredicate;

static Answer call_predicate(void *context, const Words *candidate, Error *error) {
  (void)error;
  const UserPredicate *user = context;
  const bool interesting = user->predicate(candidate->items, candidate->count, user->context);
  return interesting ? ANSWER_YES : ANSWER_NO;
}

static bool shrink_in_place(OwnedVariant *owned, UserPredicate user, Error *error) {
  Tester *tester =
      tester_create((TestOptions){.predicate = call_predicate, .context = &user}, error);
  if (!tester) return false;
  const bool interesting = is_interesting(tester, &owned->growth.words);
  if (interesting) {
    shrink(&(Shrinker){tester, &owned->prepared.sequence.arena, .best = &owned->growth});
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
  OwnedVariant *copy = (OwnedVariant *)spvmorph_replay(sequence, size, error);
  if (!copy) return NULL;
  const bool shrunk = shrink_in_place(copy, (UserPredicate){predicate, context}, &reason);
  return return_variant(copy, shrunk, &reason, error);
}
