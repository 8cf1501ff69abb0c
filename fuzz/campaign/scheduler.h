/* Decides what a campaign does next. It runs nothing itself.
 *
 * A round grows one variant from one seed, and gives it to every target after each stage. Its seed,
 * kinds and recipes follow from the campaign's settings, the random seed and the round's number.
 * Only how much time it may spend depends on what was found before. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_SCHEDULER_H
#define SPVMORPH_FUZZ_CAMPAIGN_SCHEDULER_H

#include "fuzz/campaign/task.h"

typedef struct {
  const Target *target;
  Text recipe;
  bool has_fixed_recipe;
  bool is_impatient; /* A known hang costs too much, so it gets less time than the limit. */
  Seed witness;      /* One that it has passed; or else without a path. */
  bool needs_health_check;
} TargetPlan;

typedef struct {
  uint64_t number;
  Seed seed;
  bool wants_scratch_buffer;
  Strings capabilities; /* That steps may add. The names are borrowed. */
  GenerateOptions generation;
  TargetPlan targets[MAX_TARGETS]; /* In the order of the campaign's. */
  Limits limits;
  bool reduces_all_wrong_results; /* Else those that may be known are listed as unconfirmed. */
  Random random;                  /* For what is drawn once the seed is there. */
} RoundPlan;

void round_plan_free(RoundPlan *plan);

/* Draws the recipes that are not fixed. */
void suit_recipes(RoundPlan *plan, const Module *seed);

/* The seed's sequence with the round's options. It borrows all that it holds. */
Sequence plan_sequence(const CampaignConfig *config, const RoundPlan *plan, const Sequence *loaded);

/* The plan's options, made to suit one of the targets that take the seed. `usable` has a bit for
 * each of those. */
GenerateOptions steer_generation(const RoundPlan *plan, uint32_t usable, const Module *seed);

typedef struct {
  Seed witness;
  uint32_t rounds_without_a_pass;
} TargetHealth;

typedef struct {
  const CampaignConfig *config;
  Ledger *ledger;
  Progress progress;
  ARRAY(uint64_t) left_over; /* The rounds that an earlier run did not finish, last first. */
  Words order;               /* Of the seeds. A family is there several times. */
  TargetHealth health[MAX_TARGETS];
  uint64_t fruitless_rounds; /* In a row. */
} Scheduler;

/* Call it once the progress is loaded. */
void scheduler_resume(Scheduler *scheduler);
void scheduler_free(Scheduler *scheduler);

/* The index in the ledger of a finding to revisit. False if none is waiting. */
bool next_finding(Scheduler *scheduler, uint32_t *index);
uint32_t waiting_findings(const Scheduler *scheduler);

/* False if the rounds that are `running` may already make all the variants that are wanted. */
bool plan_next_round(Scheduler *scheduler, uint32_t running, RoundPlan *plan);
/* For a round that the ledger now counts. Any other is planned again by the next run. */
void finish_round(Scheduler *scheduler, const RoundPlan *plan, const TaskOutput *output);
/* Whether so many rounds gave no variant that there is no point in going on. */
bool is_fruitless(const Scheduler *scheduler);

#endif
