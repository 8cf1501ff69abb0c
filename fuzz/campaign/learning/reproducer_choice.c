#include "fuzz/campaign/learning/reproducer_choice.h"

#include "base/file.h"
#include "fuzz/campaign/learning/effort.h"

enum { CANDIDATES = 4, REPRODUCER_STEPS = 25 };

/* A hang would come again under every recipe that has a like pass, and cost its full time. */
static bool has_reproducer(const CampaignConfig *config, const LedgerEntry *entry) {
  if (entry->category != CATEGORY_FINDING || !entry->minimized || !*entry->pass ||
      strcmp(entry->type, result_name(RESULT_HANG)) == 0) {
    return false;
  }
  const Target *target = target_named(config, entry->target);
  return target && target->draws_recipes && default_recipe(target);
}

static void name_reproducer(const LedgerEntry *finding, Text *name) {
  text_truncate(name, 0);
  text_format(name, REPRODUCER_PREFIX "%s", base_name(finding->folder));
}

/* Each is soon spent, unless it leads to findings. 0 for one that gives no variants. */
static double promise_of(const Ledger *ledger, const LedgerEntry *finding) {
  Text name = {0};
  name_reproducer(finding, &name);
  const Counter *counter = find_counter(ledger, TOPIC_SEED, name.items);
  const double promise =
      !counter         ? 1
      : counter->count ? (1 + rare_findings(ledger, name.items)) / (double)(1 + counter->tries)
                       : 0;
  ARRAY_FREE(name);
  return promise;
}

/* The best of a few; or null. */
static const LedgerEntry *draw_finding(const Ledger *ledger, const Words *findings,
                                       Random *random) {
  const LedgerEntry *best = NULL;
  double most = 0;
  for (int i = 0; i < CANDIDATES; i++) {
    const LedgerEntry *finding =
        &ledger->entries.items[findings->items[random_below(random, findings->count)]];
    const double promise = promise_of(ledger, finding);
    if (promise > most) best = finding;
    most = MAX(most, promise);
  }
  return best;
}

static void adopt_reproducer(const CampaignConfig *config, const LedgerEntry *finding,
                             RoundPlan *plan) {
  Text text = {0};
  name_reproducer(finding, &text);
  plan->seed = (Seed){arena_string(&plan->arena, text.items)};
  text_truncate(&text, 0);
  text_format(&text, "%s/%s/" REPRODUCER_NAME, config->folder, finding->folder);
  plan->seed.reproducer = arena_string(&plan->arena, text.items);
  ARRAY_FREE(text);
  plan->steered = (uint32_t)(target_named(config, finding->target) - config->targets.items);
  plan->guilty_pass = recipe_ingredient(finding->pass);
  if (!config->has_fixed_length) plan->generation.steps = REPRODUCER_STEPS;
}

void consider_reproducers(const CampaignConfig *config, const Ledger *ledger, RoundPlan *plan) {
  static const Choice choices[] = {{"seeds of the corpus", 0.8}, {"reproducers as seeds", 0.2}};
  Words findings = {0};
  for (uint32_t i = 0; i < ledger->entries.count; i++) {
    if (has_reproducer(config, &ledger->entries.items[i])) ARRAY_PUSH(findings, i);
  }
  if (findings.count) {
    const LedgerEntry *finding = draw_choice(ledger, choices, LENGTH(choices), &plan->random)
                                     ? draw_finding(ledger, &findings, &plan->random)
                                     : NULL;
    plan->source = choices[finding != NULL].name;
    if (finding) adopt_reproducer(config, finding, plan);
  }
  ARRAY_FREE(findings);
}
