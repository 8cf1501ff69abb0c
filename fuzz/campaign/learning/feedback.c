#include "fuzz/campaign/learning/feedback.h"

#include "fuzz/campaign/learning/effort.h"
#include "fuzz/campaign/learning/recipe_choice.h"

/* Null unless the run is the first case of a finding that --known lacks. */
static const LedgerEntry *finding_made_by(const Scheduler *scheduler, const TaskOutput *output,
                                          const Observation *run, uint32_t earlier_entries) {
  for (const Observation *other = output->observations; other < run; other++) {
    if (other->target == run->target && other->type == run->type &&
        strcmp(other->signature.text, run->signature.text) == 0) {
      return NULL;
    }
  }
  const Ledger *ledger = scheduler->ledger;
  const LedgerEntry *finding =
      finding_of(ledger, &scheduler->config->targets.items[run->target], run);
  const bool is_new = finding && finding >= ledger->entries.items + earlier_entries &&
                      finding->novelty == NOVELTY_NEW;
  return is_new ? finding : NULL;
}

/* A wrong result comes with its cause, and one cause may have many signatures. */
static bool has_new_cause(const Ledger *ledger, const LedgerEntry *finding) {
  for (const LedgerEntry *other = ledger->entries.items; *finding->cause && other < finding;
       other++) {
    if (strcmp(other->cause, finding->cause) == 0) return false;
  }
  return true;
}

void learn_from_round(Scheduler *scheduler, const RoundPlan *plan, const TaskOutput *output,
                      uint32_t earlier_entries) {
  const CampaignConfig *config = scheduler->config;
  Ledger *ledger = scheduler->ledger;
  uint32_t new_causes = 0;
  double seconds = 0;
  const Observation *last[MAX_TARGETS] = {0};
  for (uint32_t i = 0; i < output->observation_count; i++) {
    const Observation *run = &output->observations[i];
    const Target *target = &config->targets.items[run->target];
    const LedgerEntry *finding = finding_made_by(scheduler, output, run, earlier_entries);
    const bool is_news = finding && has_new_cause(ledger, finding);
    new_causes += is_news;
    seconds += run->seconds;
    last[run->target] = run;
    Counter *losses = ledger_counter(ledger, TOPIC_STEERING, target->name);
    losses->tries += !run->is_control;
    losses->failures += is_failure(run->type) && !finding;
    credit_recipe(ledger, target, run, is_news);
    if (config->learns) steering_learn(&scheduler->steering[run->target], run, ledger);
  }
  for (uint32_t i = 0; i < config->targets.count; i++) {
    if (last[i] && output->targets[i].variants) {
      steering_end_round(&scheduler->steering[i], last[i]);
    }
  }
  if (plan->length && output->variants) credit_choice(ledger, plan->length, seconds, new_causes);
  if (plan->source) credit_choice(ledger, plan->source, seconds, new_causes);
  if (plan->size) credit_choice(ledger, plan->size, seconds, new_causes);
}
