/* Shares out CPU time by what it has paid: in new findings for each second. A choice that has had
 * little time counts as average, and none is ever given up. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_LEARNING_EFFORT_H
#define SPVMORPH_FUZZ_CAMPAIGN_LEARNING_EFFORT_H

#include "base/random.h"
#include "fuzz/campaign/ledger.h"

/* One of several ways to do a thing, such as a recipe or a length. */
typedef struct {
  const char *name; /* Of its counter. */
  double share;     /* Of the time, while all pay alike. */
} Choice;

/* Returns an index. */
uint32_t draw_choice(const Ledger *ledger, const Choice *choices, uint32_t count, Random *random);
void credit_choice(Ledger *ledger, const char *name, double seconds, uint32_t new_findings);

typedef struct {
  double found, seconds, tries;
} Payoff;

/* The new findings of a seed, or of the whole corpus if `path` is null. One counts the less the
 * more cases it has, so a seed that only repeats itself is spent. */
double rare_findings(const Ledger *ledger, const char *path);
/* What the whole corpus has paid. */
Payoff payoff_of_seeds(const Ledger *ledger);
/* How often a seed that is drawn should get its round. */
double chance_of_seed(const Ledger *ledger, Payoff all, const char *path);

#endif
