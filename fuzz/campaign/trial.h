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
  const Growth *growth; /* The bare seed at first, and then the variant. */
  TestSetup setup;      /* Its time limit may be shorter than the round's. */
  const Seed *witness;  /* As check_health takes it. */
  bool is_usable;       /* Until its first failure, which later stages would only repeat. */
} Trial;

static inline TargetTally *tally_of(const Trial *trial) {
  return &trial->task->output->targets[trial->plan - trial->round->targets];
}

/* Executes the target on the growth's module, and judges that. Where that fails, so does the task,
 * and the result says that the module is unsupported. */
Result run_trial(const Trial *trial);

/* Notes how far the target has come with the seed, and why no further. */
void note_depth(const Trial *trial, Depth depth, const char *format, ...) PRINTF_LIKE(3, 4);

/* The causes of a seed that is a finding by itself start with these. */
#define FAILS_ON_SEED "it fails on the bare seed"
#define FAILS_ON_EVERY_SHADER "it fails on every shader, even an empty one"

#endif
