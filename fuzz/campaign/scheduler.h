/* Decides what a campaign does next. It runs nothing itself.
 *
 * A round grows a variant from one seed, and gives it to the targets, perhaps in stages. A blind
 * round's seed, kinds and recipes follow from the campaign's settings, the random seed and the
 * round's number. The first rounds are blind, and later ones go by what the campaign has learnt. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_SCHEDULER_H
#define SPVMORPH_FUZZ_CAMPAIGN_SCHEDULER_H

#include "fuzz/campaign/learning/steering.h"
#include "fuzz/campaign/task.h"

typedef struct {
  const Target *target;
  const Steering *steering; /* Null in a blind round. */
  Text recipe;              /* The round chooses it, perhaps anew for each stage. */
  uint32_t recipe_number;   /* As in an Observation. */
  bool takes_stages;        /* Else it gets only a round's last variant. */
  bool is_impatient;        /* A known hang costs too much, so it gets less time than the limit. */
  Seed witness;             /* One that it has passed; or else without a path. */
  bool needs_health_check;
} TargetPlan;

static inline bool has_fixed_recipe(const TargetPlan *plan) {
  return plan->recipe_number < plan->target->recipes.count;
}

typedef struct {
  uint64_t number;
  Seed seed;
  bool wants_scratch_buffer;
  Strings capabilities; /* That steps may add. The names are borrowed. */
  GenerateOptions generation;
  uint32_t stage;                     /* The steps from one of its variants to the next. */
  TargetPlan targets[MAX_TARGETS];    /* In the order of the campaign's. */
  const char *source, *length, *size; /* The names of those choices, if they were made. */
  uint32_t least_size, most_size;     /* Of a program, if its size was chosen. */
  uint32_t steered; /* The target whose known bugs the program and the steps go round. */
  /* Of a reproducer, which only that target gets: the pass that it is known to fail in. */
  Ingredient guilty_pass;
  Limits limits;
  bool reduces_all_wrong_results; /* Else those that may be known are listed as unconfirmed. */
  Random random;                  /* For what is drawn once the seed is there. */
  Arena arena;
} RoundPlan;

void round_plan_free(RoundPlan *plan);

/* Gives a round on a family another of its programs. */
void draw_program(RoundPlan *plan);

/* The seed's sequence with the round's options. It borrows all that it holds. */
Sequence plan_sequence(const CampaignConfig *config, const RoundPlan *plan, const Sequence *loaded);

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
  Steering steering[MAX_TARGETS];
  uint64_t fruitless_rounds; /* In a row. */
} Scheduler;

/* Call it once the progress is loaded. */
void scheduler_resume(Scheduler *scheduler);
void scheduler_free(Scheduler *scheduler);

/* The index in the ledger of a finding to revisit. False if none is waiting. */
bool next_finding(Scheduler *scheduler, uint32_t *index);
uint32_t waiting_findings(const Scheduler *scheduler);

static inline uint32_t stage_count(const RoundPlan *plan) {
  return (plan->generation.steps + plan->stage - 1) / plan->stage;
}

/* False if running rounds, with so many stages in all, may make all the variants that are wanted.
 */
bool plan_next_round(Scheduler *scheduler, uint64_t running_stages, RoundPlan *plan);
/* For a round that the ledger now counts. Any other is planned again by the next run. */
void finish_round(Scheduler *scheduler, const RoundPlan *plan, const TaskOutput *output);
/* Whether so many rounds gave no variant that there is no point in going on. */
bool is_fruitless(const Scheduler *scheduler);

#endif
