/* One target's part in a round. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_TRIAL_H
#define SPVMORPH_FUZZ_CAMPAIGN_TRIAL_H

#include "fuzz/campaign/scheduler.h"
#include "fuzz/campaign/task.h"

typedef struct {
  Task *task;
  const RoundPlan *round;
  const TargetPlan *plan;
  const Sequence *sequence;
  const Growth *bare;   /* The seed, with no steps. */
  const Growth *growth; /* What is being tested: that, or the variant. */
  TestSetup setup;      /* Its time limit may be shorter than the round's. */
  const Seed *witness;  /* As check_health takes it. */
  TestStatus seed_type; /* What the bare seed last came to, before triage. */
  Signature seed_signature;
  bool has_baseline; /* Under the present recipe. */
  bool is_usable;    /* Until the recipe's first failure, which later stages would only repeat. */
  /* They are compared no more. Once one is wrong, it would mostly come again under another recipe,
   * and be reduced again. */
  bool is_past_results;
  bool is_control;   /* The seed is run only to tell whether a failure is the variant's. */
  uint32_t setbacks; /* Recipes in a row that have ended so. */
} Trial;

static inline TargetTally *tally_of(const Trial *trial) {
  return &trial->task->output->targets[trial->plan - trial->round->targets];
}

/* Executes the target on the growth's module, and judges that. Where that fails, so does the task,
 * and the result says that the module is unsupported. */
Result run_trial(const Trial *trial);

/* Keeps a run and what came of it for the campaign to learn from, once it has been triaged. */
void observe(const Trial *trial, const Result *result, bool has_passed_after_all);

/* Notes how far the target has come with the seed, and why no further. */
void note_depth(const Trial *trial, Depth depth, const char *format, ...) PRINTF_LIKE(3, 4);

/* The causes of a seed that is a finding by itself start with these. */
#define FAILS_ON_SEED "it fails on the bare seed"
#define FAILS_ON_EVERY_SHADER "it fails on every shader, even an empty one"

#endif
