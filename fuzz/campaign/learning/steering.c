#include "fuzz/campaign/learning/steering.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

enum {
  PASSES_KEPT = 1024,
  LOSSES_KEPT = 512,
  FEWEST_PASSES = 30,
  RECENT_ROUNDS = 32,
  HAZARDS_OF_AN_OBSTACLE = 4, /* One message may have several causes. */
  LONGEST_RECORD = 128,       /* Older runs then count for half. */
};

static const double least_chance = 0.04;
static const double wariness = 5;

/* In the ledger. A hazard's row has its place in the list for a name, and a note with the target's
 * fingerprint, the obstacle and the ingredients. */

static void name_row(const Steering *steering, uint32_t index, Text *name) {
  text_truncate(name, 0);
  text_format(name, "%u %s", index, steering->target->name);
}

static void store_hazard(const Steering *steering, const Hazard *hazard, Ledger *ledger) {
  Text text = {0};
  name_row(steering, (uint32_t)(hazard - steering->hazards.items), &text);
  Counter *row = ledger_counter(ledger, TOPIC_HAZARD, text.items);
  row->count = hazard->passed;
  row->failures = hazard->lost;
  text_truncate(&text, 0);
  text_format(&text, "%" PRIu64 " %" PRIu64, steering->fingerprint, hazard->obstacle);
  for (uint32_t i = 0; i < hazard->trigger.count; i++) {
    text_format(&text, " %u", hazard->trigger.items[i]);
  }
  counter_set_note(row, text.items);
  ARRAY_FREE(text);
}

/* Empty for a row that is of no use. */
static Hazard load_hazard(const Steering *steering, const Counter *row) {
  char *rest = NULL;
  if (strtoull(row->note, &rest, 10) != steering->fingerprint) return (Hazard){0};
  Hazard hazard = {.obstacle = strtoull(rest, &rest, 10),
                   .lost = (uint32_t)MIN(row->failures, (uint64_t)LOSSES_KEPT),
                   .passed = (uint32_t)MIN(row->count, (uint64_t)PASSES_KEPT)};
  for (Trigger *trigger = &hazard.trigger; *rest && trigger->count < LONGEST_TRIGGER;) {
    trigger->items[trigger->count++] = (Ingredient)(strtoul(rest, &rest, 10) % INGREDIENT_COUNT);
  }
  return hazard.trigger.count ? hazard : (Hazard){0};
}

Steering steering_start(const Target *target, uint64_t fingerprint, const Ledger *ledger) {
  Steering steering = {target, fingerprint, .stopped = target->is_picky};
  Text name = {0};
  for (;;) {
    name_row(&steering, steering.hazards.count, &name);
    const Counter *row = find_counter(ledger, TOPIC_HAZARD, name.items);
    if (!row) break;
    const Hazard hazard = load_hazard(&steering, row);
    ARRAY_PUSH(steering.hazards, hazard);
  }
  ARRAY_FREE(name);
  return steering;
}

static void free_runs(RecentRuns *runs) {
  FOR_EACH (Example, run, runs->ring) ARRAY_FREE(run->ingredients);
  ARRAY_FREE(runs->ring);
}

void steering_free(Steering *steering) {
  ARRAY_FREE(steering->hazards);
  free_runs(&steering->passes);
  free_runs(&steering->losses);
}

/* Learning. */

/* Tells apart what runs end in: a failure, or the lack of a feature. 0 if the run got through. A
 * wrong result has its cause from the start, and that may have many signatures. */
static uint64_t obstacle_of(const Observation *observation, const LedgerEntry *finding) {
  if (observation->type < RESULT_UNSUPPORTED) return 0;
  const bool has_cause = observation->type == RESULT_WRONG_RESULT && finding && *finding->cause;
  const char *name = has_cause ? finding->cause : observation->signature.text;
  return XXH64(name, strlen(name), observation->type) | 1;
}

static void keep_run(RecentRuns *runs, uint32_t most, Example run) {
  if (runs->next == runs->ring.count) ARRAY_RESIZE(runs->ring, runs->next + 1);
  ARRAY_FREE(runs->ring.items[runs->next].ingredients);
  runs->ring.items[runs->next] = run;
  runs->next = (runs->next + 1) % most;
}

/* The latest last. */
static Examples examples_of(const RecentRuns *runs, uint64_t obstacle, Arena *arena) {
  Examples examples = {0};
  for (uint32_t i = 0; i < runs->ring.count; i++) {
    const Example *run = &runs->ring.items[(runs->next + i) % runs->ring.count];
    if (run->obstacle != obstacle) continue;
    const Ingredients set = unpack_ingredients(&run->ingredients);
    ARRAY_PUSH(examples, arena_copy(arena, &set, sizeof set));
  }
  return examples;
}

static bool applies(const Hazard *hazard, const Ingredients *ingredients) {
  return hazard->obstacle && sets_off(ingredients, &hazard->trigger);
}

static void add_hazard(Steering *steering, Hazard hazard, Ledger *ledger) {
  uint32_t place = 0;
  while (place < steering->hazards.count && steering->hazards.items[place].obstacle) place++;
  if (place == steering->hazards.count) ARRAY_PUSH(steering->hazards, hazard);
  steering->hazards.items[place] = hazard;
  store_hazard(steering, &steering->hazards.items[place], ledger);
}

/* What minimizing has shown the finding to need, as far as this case has it too: the guilty pass,
 * and the kind of a lone step. */
static Trigger known_needs(const Steering *steering, const LedgerEntry *finding,
                           const Ingredients *ingredients) {
  Trigger needs = {0};
  if (!finding) return needs;
  const Ingredient pass = recipe_ingredient(finding->pass);
  const Ingredient kind = kind_ingredient(finding->kinds);
  if (*finding->pass && has_several_recipes(steering->target) &&
      has_ingredient(ingredients, pass)) {
    needs.items[needs.count++] = pass;
  }
  if (finding->minimized && finding->steps == 1 && has_ingredient(ingredients, kind)) {
    needs.items[needs.count++] = kind;
  }
  return needs;
}

static void forget(Steering *steering, uint64_t obstacle, Ledger *ledger) {
  FOR_EACH (Hazard, hazard, steering->hazards) {
    if (hazard->obstacle != obstacle) continue;
    *hazard = (Hazard){0};
    store_hazard(steering, hazard, ledger);
  }
}

/* Replaces an obstacle's hazards by some that cover its recent cases. */
static void explain(Steering *steering, uint64_t obstacle, const LedgerEntry *finding,
                    Ledger *ledger) {
  Arena arena = {0};
  Examples cases = examples_of(&steering->losses, obstacle, &arena);
  Examples passes = examples_of(&steering->passes, 0, &arena);
  bool has_forgotten = false;
  for (int i = 0; i < HAZARDS_OF_AN_OBSTACLE && cases.count >= FEWEST_CASES; i++) {
    Hazard hazard = induce_hazard(known_needs(steering, finding, cases.items[cases.count - 1]),
                                  &cases, &passes);
    if (!hazard.trigger.count || hazard.lost < FEWEST_CASES) {
      cases.count--;
      continue;
    }
    if (!has_forgotten) forget(steering, obstacle, ledger);
    has_forgotten = true;
    hazard.obstacle = obstacle;
    add_hazard(steering, hazard, ledger);
    keep_examples(&cases, &hazard.trigger, false);
  }
  ARRAY_FREE(cases);
  ARRAY_FREE(passes);
  arena_free(&arena);
}

void steering_learn(Steering *steering, const Observation *observation, Ledger *ledger) {
  const LedgerEntry *finding = finding_of(ledger, steering->target, observation);
  const uint64_t obstacle = obstacle_of(observation, finding);
  bool was_foreseen = false;
  FOR_EACH (Hazard, hazard, steering->hazards) {
    if (!applies(hazard, &observation->ingredients)) continue;
    hazard->lost += hazard->obstacle == obstacle;
    hazard->passed += !obstacle;
    if (hazard->lost + hazard->passed > LONGEST_RECORD) {
      hazard->lost /= 2;
      hazard->passed /= 2;
    }
    was_foreseen |= hazard->obstacle == obstacle && hazard->lost > hazard->passed;
    store_hazard(steering, hazard, ledger);
  }
  keep_run(obstacle ? &steering->losses : &steering->passes, obstacle ? LOSSES_KEPT : PASSES_KEPT,
           (Example){obstacle, pack_ingredients(&observation->ingredients)});
  if (obstacle && !was_foreseen && steering->passes.ring.count >= FEWEST_PASSES) {
    explain(steering, obstacle, finding, ledger);
  }
}

void steering_end_round(Steering *steering, const Observation *last) {
  steering->stopped += ((last->type >= RESULT_UNSUPPORTED) - steering->stopped) / RECENT_ROUNDS;
}

/* Steering. */

static double chance_despite(const Hazard *hazard) {
  return fmax(pow(1 - danger_of(hazard), wariness), least_chance);
}

double chance_to_go_ahead(const Steering *steering, const Ingredients *ingredients) {
  double chance = 1;
  FOR_EACH (const Hazard, hazard, steering->hazards) {
    if (applies(hazard, ingredients)) chance = fmin(chance, chance_despite(hazard));
  }
  return chance;
}

Triggers draw_avoided(const Steering *steering, Random *random) {
  Triggers avoided = {0};
  FOR_EACH (const Hazard, hazard, steering->hazards) {
    bool needs_recipe = false;
    for (uint32_t i = 0; i < hazard->trigger.count; i++) {
      needs_recipe |= is_recipe_ingredient(hazard->trigger.items[i]);
    }
    if (hazard->obstacle && !needs_recipe && random_fraction(random) >= chance_despite(hazard)) {
      ARRAY_PUSH(avoided, hazard->trigger);
    }
  }
  return avoided;
}
