/* Learns what sets off a target's known bugs and limits, so that rounds can make that rare. Nothing
 * becomes absent: a trigger is a guess, and another bug may lie within it. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_LEARNING_STEERING_H
#define SPVMORPH_FUZZ_CAMPAIGN_LEARNING_STEERING_H

#include "fuzz/campaign/learning/induction.h"
#include "fuzz/campaign/learning/observation.h"
#include "fuzz/campaign/ledger.h"

typedef struct {
  uint64_t obstacle;
  PackedIngredients ingredients;
} Example;

/* The latest few hundred, so that memory stays flat. */
typedef struct {
  ARRAY(Example) ring;
  uint32_t next;
} RecentRuns;

/* Of one target. */
typedef struct {
  const Target *target;
  uint64_t fingerprint;
  ARRAY(Hazard) hazards;
  RecentRuns passes, losses;
  double stopped; /* The share of its recent rounds whose last variant met an obstacle. */
} Steering;

/* It takes up the ledger's hazards, unless they are of another build of the target. */
Steering steering_start(const Target *target, uint64_t fingerprint, const Ledger *ledger);
void steering_free(Steering *steering);

/* Keeps the ledger's hazards up to date too. */
void steering_learn(Steering *steering, const Observation *observation, Ledger *ledger);

/* For the last run of a round in which it was given a variant. */
void steering_end_round(Steering *steering, const Observation *last);

/* Whether it stops in most rounds. Only their early stages then show what it can take. */
static inline bool stops_often(const Steering *steering) { return steering->stopped > 0.5; }
/* How often a test case with these ingredients should go ahead. It is 1 if it sets nothing off. */
double chance_to_go_ahead(const Steering *steering, const Ingredients *ingredients);
/* For one round: most of the triggers that no recipe gets round. The caller frees them. */
Triggers draw_avoided(const Steering *steering, Random *random);

#endif
