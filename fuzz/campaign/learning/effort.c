#include "fuzz/campaign/learning/effort.h"

#include <math.h>

#include "fuzz/campaign/seeds.h"

/* Each choice starts as if it had made so many findings and tries, at the average rate and cost. */
static const double presumed_findings = 3, presumed_tries = 1;
/* How far its rate may count as above or below the average. */
static const double most_favour = 3;
/* A seed can come up so many times as often as an average one. */
static const double most_seed_favour = 4;

/* How many tries it should get for each that an average choice gets. */
static double appeal(Payoff own, Payoff all) {
  if (all.seconds <= 0 || all.tries <= 0) return 1;
  const double expected = all.found * own.seconds / all.seconds;
  const double rate = (own.found + presumed_findings) / (expected + presumed_findings);
  const double favour = fmin(fmax(rate, 1 / most_favour), most_favour);
  const double usual_cost = all.seconds / all.tries;
  const double cost = (own.seconds + presumed_tries * usual_cost) / (own.tries + presumed_tries);
  return favour * favour * usual_cost / cost;
}

static Payoff payoff_of_choice(const Ledger *ledger, const Choice *choice) {
  const Counter *counter = find_counter(ledger, TOPIC_CHOICE, choice->name);
  if (!counter) return (Payoff){0};
  return (Payoff){(double)counter->count, counter->seconds, (double)counter->tries};
}

uint32_t draw_choice(const Ledger *ledger, const Choice *choices, uint32_t count, Random *random) {
  Payoff all = {0};
  for (uint32_t i = 0; i < count; i++) {
    const Payoff own = payoff_of_choice(ledger, &choices[i]);
    all = (Payoff){all.found + own.found, all.seconds + own.seconds, all.tries + own.tries};
  }
  uint32_t drawn = 0;
  double total = 0;
  for (uint32_t i = 0; i < count; i++) {
    const double weight = choices[i].share * appeal(payoff_of_choice(ledger, &choices[i]), all);
    total += weight;
    if (random_fraction(random) * total < weight) drawn = i;
  }
  return drawn;
}

void credit_choice(Ledger *ledger, const char *name, double seconds, uint32_t new_findings) {
  Counter *counter = ledger_counter(ledger, TOPIC_CHOICE, name);
  counter->tries++;
  counter->count += new_findings;
  counter->seconds += seconds;
}

double rare_findings(const Ledger *ledger, const char *path) {
  double found = 0;
  FOR_EACH (const LedgerEntry, entry, ledger->entries) {
    if (entry->category == CATEGORY_FINDING && entry->novelty == NOVELTY_NEW && entry->count &&
        (path ? stands_for(path, entry->seed) : !is_reproducer_name(entry->seed))) {
      found += 1 / (double)entry->count;
    }
  }
  return found;
}

Payoff payoff_of_seeds(const Ledger *ledger) {
  Payoff all = {rare_findings(ledger, NULL)};
  FOR_EACH (const Counter, counter, ledger->counters) {
    if (counter->topic != TOPIC_SEED || is_reproducer_name(counter->name)) continue;
    all.seconds += counter->seconds;
    all.tries += (double)counter->tries;
  }
  return all;
}

double chance_of_seed(const Ledger *ledger, Payoff all, const char *path) {
  const Counter *counter = find_counter(ledger, TOPIC_SEED, path);
  if (!counter) return 1;
  /* One that gives no variants is cheap, but no bargain. */
  if (!counter->count) return 0;
  const Payoff own = {rare_findings(ledger, path), counter->seconds, (double)counter->tries};
  return fmin(appeal(own, all) / most_seed_favour, 1);
}
