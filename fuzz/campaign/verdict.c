#include "fuzz/campaign/verdict.h"

#include "base/format.h"
#include "fuzz/campaign/migrate_ledger.h"
#include "fuzz/campaign/trial.h"

enum { CAUSES_NAMED = 3 };

static void refresh_row(const CampaignConfig *config, CoverageRow *row) {
  const Target *target = target_named(config, row->target);
  if (!target || row->depth == DEPTH_NONE) return;
  const Seed *seed = seed_named(&config->seeds, row->seed);
  const uint64_t stamp =
      seed ? coverage_stamp(config, (uint32_t)(target - config->targets.items), seed) : 0;
  if (seed && row->stamp == stamp) return;
  if (!seed || row->stamp != migrated_stamp(target->definition, target->version)) {
    row->depth = DEPTH_NONE;
  }
  row->stamp = stamp;
  row->unsaved = true;
}

void refresh_coverage(const CampaignConfig *config, Ledger *ledger) {
  FOR_EACH (CoverageRow, row, ledger->coverage.rows) refresh_row(config, row);
  FOR_EACH (const Target, target, config->targets) {
    ledger_counter(ledger, TOPIC_TARGET, target->name)->tries = config->seeds.list.count;
  }
}

static void describe_cause(const Target *target, const Shortfall *shortfall, Text *text) {
  text_format(text, "  %s seed%s", format_count(shortfall->count).text, plural(shortfall->count));
  if (shortfall->seeds.count) {
    text_format(text, shortfall->count == 1 ? ", " : ", such as ");
    append_printable(text, shortfall->seeds.items[0], false);
  }
  text_format(text, ": ");
  append_printable(text, shortfall->cause, false);
  text_format(text, "\n");
  if (starts_with(shortfall->cause, FAILS_ON_EVERY_SHADER ": invalid-output") &&
      strstr(target->definition, "{out}")) {
    text_format(text, "  {out} is only for a tool that writes SPIR-V there\n");
  }
}

TargetVerdict verdict_on(const Ledger *ledger, const Target *target, Text *causes) {
  TargetCoverage coverage = coverage_of(&ledger->coverage, target->name,
                                        find_counter(ledger, TOPIC_TARGET, target->name)->tries);
  const bool is_tested = coverage.is_tested;
  bool fails_on_seed = false;
  bool fails_on_anything = false;
  for (uint32_t i = 0; !is_tested && i < coverage.shortfalls.count; i++) {
    const Shortfall *shortfall = &coverage.shortfalls.items[i];
    if (i < CAUSES_NAMED) describe_cause(target, shortfall, causes);
    fails_on_seed |= starts_with(shortfall->cause, FAILS_ON_SEED);
    fails_on_anything |= starts_with(shortfall->cause, FAILS_ON_EVERY_SHADER);
  }
  target_coverage_free(&coverage);
  if (is_tested) return TARGET_TESTED;
  return fails_on_seed && !fails_on_anything ? TARGET_FAILS_ON_SEEDS : TARGET_UNTESTED;
}
