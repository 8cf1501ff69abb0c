#include "fuzz/engine/generate.h"

#include "base/clock.h"
#include "transforms/shared/debug_info.h"

enum {
  WEIGHT_UNIT = 16,
  PERCENT_ENABLED = 80,
  /* Failures in a row after which every allowed kind is enabled, and after which we give up. */
  FAILURES_BEFORE_ALL_KINDS = 40,
  MAX_FAILURES = 2000,
  MAX_STEERED_FAILURES = 200, /* A step that is taken back costs far more than a refusal. */
};

static KindWeights draw_weights(const GenerateOptions *options, Random *random,
                                uint32_t percent_enabled) {
  KindWeights weights = {0};
  for (size_t i = 0; i < KIND_COUNT; i++) {
    if (options->excluded[i] || !random_chance(random, percent_enabled)) continue;
    weights.current[i] = weights.full[i] =
        kinds[i].weight * WEIGHT_UNIT * (1 + random_below(random, 3));
  }
  return weights;
}

/* KIND_COUNT if no kind is enabled. */
static size_t draw_kind(const KindWeights *weights, Random *random) {
  uint32_t total = 0;
  for (size_t i = 0; i < KIND_COUNT; i++) total += weights->current[i];
  uint32_t drawn = random_below(random, total);
  size_t kind = 0;
  while (kind < KIND_COUNT && drawn >= weights->current[kind]) drawn -= weights->current[kind++];
  return kind;
}

static void update_weights(KindWeights *weights, size_t kind, bool applied) {
  if (!applied) {
    weights->current[kind] -= weights->current[kind] / 4;
    return;
  }
  for (size_t i = 0; i < KIND_COUNT; i++) {
    weights->current[i] =
        i == kind ? weights->full[i] : MIN(weights->current[i] + 1, weights->full[i]);
  }
}

Generator generator_start(const GenerateOptions *options) {
  Generator generator = {
      options, {options->random_seed}, .deadline = clock_seconds() + options->seconds};
  generator.weights =
      draw_weights(options, &generator.random, options->all_kinds ? 100 : PERCENT_ENABLED);
  return generator;
}

/* The first steps prepare for all others: they add the allowed capabilities, and then an input, so
 * that guards have a value that no optimizer knows. A seed's debug information is then taken over.
 * KIND_COUNT once that is done. */
static size_t opening_kind(const Generator *generator, const Growth *growth) {
  const uint32_t capabilities = growth->variant.allowed_capabilities.count;
  const bool takes_over =
      growth->steps.count == capabilities + 1 && find_debug_set(&growth->variant.module);
  const size_t kind = growth->steps.count < capabilities    ? KIND_AddCapability
                      : growth->steps.count == capabilities ? KIND_AddBuiltinInput
                      : takes_over                          ? KIND_DescribeSource
                                                            : KIND_COUNT;
  return kind == KIND_COUNT || generator->options->excluded[kind] ? KIND_COUNT : kind;
}

static StopReason reason_to_stop(const Generator *generator, const Variant *variant,
                                 uint32_t failures) {
  const GenerateOptions *options = generator->options;
  const Module *module = &variant->module;
  if (!has_room_for_step(variant)) return STOP_OUT_OF_IDS;
  if (options->max_growth &&
      module->instructions.count - module->seed_count > options->max_growth) {
    return STOP_TOO_LARGE;
  }
  if (options->seconds > 0 && clock_seconds() > generator->deadline) return STOP_OUT_OF_TIME;
  return failures == MAX_FAILURES ? STOP_NOTHING_APPLIES : STOP_DONE;
}

/* What the variant already sets off cannot be helped. */
static Triggers dormant_triggers(const Triggers *triggers, const Growth *growth) {
  Triggers dormant = {0};
  if (!triggers->count) return dormant;
  const Ingredients present = ingredients_of(growth);
  FOR_EACH (const Trigger, trigger, *triggers) {
    if (!sets_off(&present, trigger)) ARRAY_PUSH(dormant, *trigger);
  }
  return dormant;
}

/* Of a step that is applied, and not recorded yet. */
static bool completes_any(const Triggers *triggers, const Growth *growth, const Kind *kind) {
  Ingredients present = ingredients_of(growth);
  add_ingredient(&present, kind_ingredient(kind->name));
  FOR_EACH (const Trigger, trigger, *triggers) {
    if (sets_off(&present, trigger)) return true;
  }
  return false;
}

static StepMessage *try_step(Generator *generator, Growth *growth, const Kind *kind,
                             const Triggers *avoided, Arena *arena) {
  const GenerateOptions *options = generator->options;
  const Donors *donors = options->donors ? options->donors : &builtin_donors;
  Variant before = {0};
  if (avoided->count) variant_copy(&before, &growth->variant);
  StepMessage *step = generate_step(donors, &growth->variant, kind, &generator->random, arena);
  if (!avoided->count) return step;
  if (step && completes_any(avoided, growth, kind)) {
    variant_copy(&growth->variant, &before);
    step = NULL;
  }
  variant_free(&before);
  return step;
}

static StopReason add_steps(Generator *generator, Growth *growth, uint32_t steps,
                            const Triggers *avoided, Arena *arena, KindCounts *counts) {
  Random *random = &generator->random;
  KindWeights *weights = &generator->weights;
  uint32_t failures = 0;
  for (uint32_t applied = 0; applied < steps;) {
    const StopReason stop = reason_to_stop(generator, &growth->variant, failures);
    if (stop != STOP_DONE) return stop;
    if (avoided->count && failures == MAX_STEERED_FAILURES) return STOP_NOTHING_APPLIES;
    if (failures == FAILURES_BEFORE_ALL_KINDS) {
      *weights = draw_weights(generator->options, random, 100);
    }
    size_t kind = failures ? KIND_COUNT : opening_kind(generator, growth);
    if (kind == KIND_COUNT) kind = draw_kind(weights, random);
    failures++;
    if (kind == KIND_COUNT) continue;
    StepMessage *step = try_step(generator, growth, &kinds[kind], avoided, arena);
    update_weights(weights, kind, step != NULL);
    if (counts) {
      counts->attempts[kind]++;
      counts->successes[kind] += step != NULL;
    }
    if (!step) continue;
    if (!growth_record(growth, step)) return STOP_REJECTED;
    failures = 0;
    applied++;
  }
  return STOP_DONE;
}

StopReason generate_more(Generator *generator, Growth *growth, uint32_t steps, Arena *arena,
                         KindCounts *counts) {
  Triggers avoided = dormant_triggers(&generator->options->avoided, growth);
  const StopReason stop = add_steps(generator, growth, steps, &avoided, arena, counts);
  ARRAY_FREE(avoided);
  return stop;
}

StopReason generate(Growth *growth, const GenerateOptions *options, Arena *arena,
                    KindCounts *counts) {
  Generator generator = generator_start(options);
  return generate_more(&generator, growth, options->steps, arena, counts);
}

const char *describe_stop(StopReason stop) {
  switch (stop) {
    case STOP_DONE: break;
    case STOP_NOTHING_APPLIES:
      return "none of the enabled kinds finds a place where its precondition holds";
    case STOP_OUT_OF_IDS: return "the module's id bound is close to the limit of SPIR-V";
    case STOP_TOO_LARGE: return "the variant has used up its size budget";
    case STOP_OUT_OF_TIME: return "the time given with --timeout ran out";
    case STOP_REJECTED: return "the validator rejected a step";
  }
  return "all steps were applied";
}
