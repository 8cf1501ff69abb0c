#include "fuzz/generate/generate.h"

#include "base/clock.h"

enum {
  WEIGHT_UNIT = 16,
  /* Failures in a row after which every allowed kind is enabled, and after which we give up. */
  PATIENCE = 40,
  MAX_FAILURES = 2000,
};

/* A variant uses a random subset of the kinds, in its own proportions: features that are left out
 * cannot mask a bug in the others. A kind that fails is tried less until others make progress. */
typedef struct {
  uint32_t full[KIND_COUNT], current[KIND_COUNT];
} Weights;

static Weights draw_weights(const GenerateOptions *options, Random *random,
                            uint32_t percent_enabled) {
  Weights weights = {0};
  for (size_t i = 0; i < KIND_COUNT; i++) {
    if (options->excluded[i] || !random_chance(random, percent_enabled)) continue;
    weights.current[i] = weights.full[i] =
        kinds[i].weight * WEIGHT_UNIT * (1 + random_below(random, 3));
  }
  return weights;
}

/* KIND_COUNT if no kind is enabled. */
static size_t draw_kind(const Weights *weights, Random *random) {
  uint32_t total = 0;
  for (size_t i = 0; i < KIND_COUNT; i++) total += weights->current[i];
  uint32_t drawn = random_below(random, total);
  size_t kind = 0;
  while (kind < KIND_COUNT && drawn >= weights->current[kind]) drawn -= weights->current[kind++];
  return kind;
}

static void learn(Weights *weights, size_t kind, bool applied) {
  if (!applied) {
    weights->current[kind] -= weights->current[kind] / 4;
    return;
  }
  for (size_t i = 0; i < KIND_COUNT; i++) {
    weights->current[i] =
        i == kind ? weights->full[i] : MIN(weights->current[i] + 1, weights->full[i]);
  }
}

Stop generate(Growth *growth, const GenerateOptions *options, Arena *arena, KindCounts *counts) {
  const double deadline = clock_seconds() + options->seconds;
  Random random = {options->random_seed};
  Weights weights = draw_weights(options, &random, 80);
  uint32_t failures = 0;
  for (uint32_t applied = 0; applied < options->steps;) {
    if (!has_room_for_step(&growth->variant)) return STOP_OUT_OF_IDS;
    if (options->seconds > 0 && clock_seconds() > deadline) return STOP_OUT_OF_TIME;
    if (failures == MAX_FAILURES) return STOP_NOTHING_APPLIES;
    if (failures == PATIENCE) weights = draw_weights(options, &random, 100);
    const size_t kind = draw_kind(&weights, &random);
    failures++;
    if (kind == KIND_COUNT) continue;
    StepMessage *step = generate_step(&growth->variant, &kinds[kind], &random, arena);
    learn(&weights, kind, step != NULL);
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

const char *describe_stop(Stop stop) {
  switch (stop) {
    case STOP_DONE: break;
    case STOP_NOTHING_APPLIES:
      return "none of the enabled kinds finds a place where its precondition holds";
    case STOP_OUT_OF_IDS: return "the module's id bound is close to the limit of SPIR-V";
    case STOP_OUT_OF_TIME: return "the time given with --timeout ran out";
    case STOP_REJECTED: return "the validator rejected a step";
  }
  return "all steps were applied";
}
