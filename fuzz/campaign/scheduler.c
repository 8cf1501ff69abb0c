#include "fuzz/campaign/scheduler.h"

#include "fuzz/campaign/learning/effort.h"
#include "fuzz/campaign/learning/reproducer_choice.h"
#include "fuzz/campaign/revisit.h"

enum {
  FRUITLESS_ROUNDS_PER_SEED = 8,
  SORTING_ALLOWANCE_SECONDS = 60,
  SUSPICIOUS_ROUNDS = 2,
  SCRATCH_BUFFER_PERCENT = 50,
  OPTIONAL_CAPABILITIES_PERCENT = 60,
  PROGRAM_SEED_BITS = 48,
  BLIND_ROUNDS = 100,
  STAGES = 5,
  /* Of so many rounds, one takes the next seed in turn, whatever it has paid. */
  ROUNDS_PER_TURN = 5,
  SEED_CANDIDATES = 32,
};

/* Planning a round. */

/* A user's command may run the module with a fixed set of bindings, and with no more input than the
 * seed needs. So unasked it gets no new binding, and no read of another input. */
static bool has_only_built_in_targets(const CampaignConfig *config) {
  FOR_EACH (const Target, target, config->targets) {
    if (!target->is_built_in) return false;
  }
  return true;
}

static void choose_scratch_buffer(const CampaignConfig *config, Sequence *sequence, bool wanted) {
  if (!config->scratch_buffer && !(wanted && has_only_built_in_targets(config))) return;
  Module module;
  Error error;
  if (module_read(&module, &sequence->seed, sequence->environment, &error)) {
    Binding binding = config->scratch_buffer ? *config->scratch_buffer : (Binding){0};
    while (!config->scratch_buffer && variable_at_binding(&module, binding, 0)) binding.binding++;
    sequence->has_scratch_buffer = !variable_at_binding(&module, binding, 0);
    sequence->scratch_buffer = binding;
  }
  module_free(&module);
}

Sequence plan_sequence(const CampaignConfig *config, const RoundPlan *plan,
                       const Sequence *loaded) {
  Sequence sequence = *loaded;
  sequence.allowed_capabilities = plan->capabilities;
  sequence.inexact = config->inexact;
  sequence.inputs_supplied = config->inputs_supplied || has_only_built_in_targets(config);
  sequence.random_seed = plan->generation.random_seed;
  choose_scratch_buffer(config, &sequence, plan->wants_scratch_buffer);
  return sequence;
}

/* Whether waiting for a hang that is already known has taken a quarter of the jobs' time. */
static bool hangs_too_often(const Scheduler *scheduler, const Target *target) {
  uint64_t cases = 0;
  FOR_EACH (const LedgerEntry, entry, scheduler->ledger->entries) {
    if (entry->category == CATEGORY_FINDING && strcmp(entry->target, target->name) == 0 &&
        strcmp(entry->type, result_name(RESULT_HANG)) == 0 &&
        starts_with(entry->signature, OUT_OF_TIME_SIGNATURE)) {
      cases += entry->count;
    }
  }
  const CampaignConfig *config = scheduler->config;
  return (double)cases * config->limits.seconds > scheduler->ledger->seconds * config->jobs / 4;
}

/* Telling wrong results apart may take a third of the time. */
static bool has_time_to_sort(const Scheduler *scheduler) {
  const Ledger *ledger = scheduler->ledger;
  const Counter *sorting = find_counter(ledger, TOPIC_PHASE, activity_name(ACTIVITY_CLASSIFYING));
  return !sorting || sorting->seconds <
                         SORTING_ALLOWANCE_SECONDS + ledger->seconds * scheduler->config->jobs / 3;
}

/* Some of those that one target has, in some rounds: a target that lacks one loses that variant,
 * and many bugs need a module with few capabilities. */
static void choose_capabilities(const CampaignConfig *config, RoundPlan *plan) {
  ARRAY_COPY(plan->capabilities, config->allowed_capabilities);
  if (!has_only_built_in_targets(config) ||
      !random_chance(&plan->random, OPTIONAL_CAPABILITIES_PERCENT)) {
    return;
  }
  const Target *target = &config->targets.items[random_below(&plan->random, config->targets.count)];
  FOR_EACH (char *const, name, target->capabilities) {
    /* Tools turn whole passes or languages off for these. */
    const bool is_about_pointers = strstr(*name, "Pointers") || strstr(*name, "Addresses");
    if (random_chance(&plan->random, is_about_pointers ? 15 : 50) &&
        !has_word(&plan->capabilities, *name)) {
      ARRAY_PUSH(plan->capabilities, *name);
    }
  }
}

void draw_program(RoundPlan *plan) {
  SynthesisOptions *program = &plan->seed.program;
  program->has_seed = true;
  do {
    program->seed = random_bits(&plan->random) >> (64 - PROGRAM_SEED_BITS);
  } while (plan->size && (intended_size(*program) < plan->least_size ||
                          intended_size(*program) > plan->most_size));
}

/* A program draws its own few of the capabilities, so it is offered all that one target has. */
static void choose_program(const CampaignConfig *config, RoundPlan *plan) {
  SynthesisOptions *program = &plan->seed.program;
  draw_program(plan);
  FOR_EACH (char *const, name, config->allowed_capabilities) permit_capability(program, *name);
  if (!has_only_built_in_targets(config)) return;
  const Target *target = &config->targets.items[random_below(&plan->random, config->targets.count)];
  FOR_EACH (char *const, name, target->all_capabilities) permit_capability(program, *name);
}

/* Shards start at different seeds. Each visits them all. */
static Seed seed_in_turn(const Scheduler *scheduler, uint64_t turn) {
  const Progress *progress = &scheduler->progress;
  const Words *order = &scheduler->order;
  const uint64_t first = progress->shard * (uint64_t)order->count / progress->shard_count;
  return scheduler->config->seeds.list.items[order->items[(first + turn) % order->count]];
}

_Static_assert(ROUNDS_PER_TURN < FRUITLESS_ROUNDS_PER_SEED,
               "a lone usable seed must come up in time");

static void favour_a_seed(const Scheduler *scheduler, RoundPlan *plan) {
  plan->seed = seed_in_turn(scheduler, plan->number / ROUNDS_PER_TURN);
  if (plan->number % ROUNDS_PER_TURN == 0) return;
  consider_reproducers(scheduler->config, scheduler->ledger, plan);
  if (plan->seed.reproducer) return;
  const Payoff all = payoff_of_seeds(scheduler->ledger);
  for (int i = 0; i < SEED_CANDIDATES; i++) {
    plan->seed = seed_in_turn(scheduler, random_below(&plan->random, scheduler->order.count));
    const double chance = chance_of_seed(scheduler->ledger, all, plan->seed.path);
    if (random_fraction(&plan->random) < chance) return;
  }
}

static void favour_a_length(const Scheduler *scheduler, RoundPlan *plan) {
  static const Choice choices[] = {{"15 steps", 0.25}, {"50 steps", 0.6}, {"150 steps", 0.15}};
  static const uint32_t steps[] = {15, 50, 150};
  const uint32_t index = draw_choice(scheduler->ledger, choices, LENGTH(choices), &plan->random);
  plan->length = choices[index].name;
  plan->generation.steps = steps[index];
}

static void favour_a_size(const Scheduler *scheduler, RoundPlan *plan) {
  static const Choice choices[] = {
      {"small programs", 0.35}, {"medium programs", 0.5}, {"large programs", 0.15}};
  static const uint32_t bounds[] = {0, 250, 600, LARGEST_PROGRAM};
  const uint32_t index = draw_choice(scheduler->ledger, choices, LENGTH(choices), &plan->random);
  plan->size = choices[index].name;
  plan->least_size = bounds[index] + 1;
  plan->most_size = bounds[index + 1];
}

/* A run under another recipe is a new test, for which a few more steps are enough. Under the same
 * recipe it would mostly repeat the last. A seed's first round is kept short, so that a short
 * campaign reaches many. */
static bool takes_stages(const TargetPlan *part, bool is_revisit) {
  return (is_revisit && has_several_recipes(part->target)) ||
         (part->steering ? stops_often(part->steering) : part->target->is_picky);
}

static RoundPlan plan_round(const Scheduler *scheduler, uint64_t number) {
  const CampaignConfig *config = scheduler->config;
  const Progress *progress = &scheduler->progress;
  const bool is_informed = config->learns && number >= BLIND_ROUNDS;
  const bool is_revisit = number >= MAX(scheduler->order.count, (uint32_t)BLIND_ROUNDS);
  /* Shards interleave their rounds' numbers. */
  const uint64_t overall = number * progress->shard_count + progress->shard;
  RoundPlan plan = {number,
                    seed_in_turn(scheduler, number),
                    .generation = config->generation,
                    .limits = config->limits,
                    .reduces_all_wrong_results = has_time_to_sort(scheduler),
                    .random = {mix_bits(mix_bits(progress->random_seed) + overall)}};
  plan.generation.random_seed = random_bits(&plan.random);
  if (is_informed) plan.steered = random_below(&plan.random, config->targets.count);
  if (is_informed && is_revisit) favour_a_seed(scheduler, &plan);
  if (is_informed && is_revisit && !config->has_fixed_length && !plan.seed.reproducer) {
    favour_a_length(scheduler, &plan);
  }
  if (is_informed && plan.seed.is_family && !plan.seed.program.size) {
    favour_a_size(scheduler, &plan);
  }
  plan.stage = config->stage ? config->stage : plan.generation.steps;
  choose_capabilities(config, &plan);
  if (plan.seed.is_family) choose_program(config, &plan);
  plan.wants_scratch_buffer = random_chance(&plan.random, SCRATCH_BUFFER_PERCENT);
  for (uint32_t i = 0; i < config->targets.count; i++) {
    TargetPlan *part = &plan.targets[i];
    part->target = &config->targets.items[i];
    part->steering = is_informed ? &scheduler->steering[i] : NULL;
    part->takes_stages = config->stage || takes_stages(part, is_revisit);
    if (part->takes_stages && !config->stage) {
      plan.stage = (plan.generation.steps + STAGES - 1) / STAGES;
    }
    part->is_impatient = hangs_too_often(scheduler, part->target);
    part->witness = scheduler->health[i].witness;
    part->needs_health_check = scheduler->health[i].rounds_without_a_pass >= SUSPICIOUS_ROUNDS;
  }
  return plan;
}

void round_plan_free(RoundPlan *plan) {
  for (size_t i = 0; i < MAX_TARGETS; i++) ARRAY_FREE(plan->targets[i].recipe);
  ARRAY_FREE(plan->capabilities);
  arena_free(&plan->arena);
}

/* Choosing the next task. */

/* Families of synthesized programs come up as often as all other seeds together. */
static void shuffle_seeds(Scheduler *scheduler) {
  const SeedSet *seeds = &scheduler->config->seeds;
  Random random = {~scheduler->progress.random_seed};
  Words *order = &scheduler->order;
  uint32_t families = 0;
  FOR_EACH (const Seed, seed, seeds->list) families += seed->is_family;
  const uint32_t turns = families ? MAX((seeds->list.count - families / 2) / families, 1U) : 1;
  for (uint32_t i = 0; i < seeds->list.count; i++) {
    for (uint32_t turn = 0; turn < (seeds->list.items[i].is_family ? turns : 1); turn++) {
      ARRAY_PUSH(*order, i);
      const uint32_t place = random_below(&random, order->count);
      order->items[order->count - 1] = order->items[place];
      order->items[place] = i;
    }
  }
}

/* A target may also have broken since the last run. */
static void recall_witnesses(Scheduler *scheduler) {
  const CampaignConfig *config = scheduler->config;
  FOR_EACH (const CoverageRow, row, scheduler->ledger->coverage.rows) {
    const Target *target = row->depth >= DEPTH_TESTED ? target_named(config, row->target) : NULL;
    const Seed *seed = target ? seed_named(&config->seeds, row->seed) : NULL;
    if (!seed) continue;
    TargetHealth *health = &scheduler->health[target - config->targets.items];
    /* Which programs of a family it has passed is not kept. */
    if (!seed->is_family || !health->witness.path) {
      *health = (TargetHealth){*seed, SUSPICIOUS_ROUNDS};
    }
  }
}

void scheduler_resume(Scheduler *scheduler) {
  shuffle_seeds(scheduler);
  recall_witnesses(scheduler);
  const CampaignConfig *config = scheduler->config;
  for (uint32_t i = 0; i < config->targets.count; i++) {
    scheduler->steering[i] =
        steering_start(&config->targets.items[i], config->fingerprints[i], scheduler->ledger);
  }
  for (uint32_t i = scheduler->progress.unfinished.count; i--;) {
    ARRAY_PUSH(scheduler->left_over, scheduler->progress.unfinished.items[i]);
  }
}

void scheduler_free(Scheduler *scheduler) {
  ARRAY_FREE(scheduler->progress.unfinished);
  ARRAY_FREE(scheduler->left_over);
  ARRAY_FREE(scheduler->order);
  for (size_t i = 0; i < MAX_TARGETS; i++) steering_free(&scheduler->steering[i]);
}

bool next_finding(Scheduler *scheduler, uint32_t *index) {
  FOR_EACH (LedgerEntry, entry, scheduler->ledger->entries) {
    if (!needs_revisit(scheduler->config, entry)) continue;
    entry->was_revisited = true;
    *index = (uint32_t)(entry - scheduler->ledger->entries.items);
    return true;
  }
  return false;
}

uint32_t waiting_findings(const Scheduler *scheduler) {
  uint32_t count = 0;
  FOR_EACH (const LedgerEntry, entry, scheduler->ledger->entries) {
    count += needs_revisit(scheduler->config, entry);
  }
  return count;
}

bool plan_next_round(Scheduler *scheduler, uint64_t running_stages, RoundPlan *plan) {
  const CampaignConfig *config = scheduler->config;
  /* Holding back until the count is known makes the set of rounds independent of timing. */
  const uint64_t promised = scheduler->ledger->variants + running_stages;
  if (config->variants && promised >= config->variants) return false;
  uint64_t number = 0;
  if (scheduler->left_over.count) {
    number = scheduler->left_over.items[--scheduler->left_over.count];
  } else {
    number = scheduler->progress.next++;
    ARRAY_PUSH(scheduler->progress.unfinished, number);
  }
  *plan = plan_round(scheduler, number);
  return true;
}

static void note_health(Scheduler *scheduler, const RoundPlan *plan, const TaskOutput *output) {
  scheduler->fruitless_rounds = output->variants ? 0 : scheduler->fruitless_rounds + 1;
  for (uint32_t i = 0; i < scheduler->config->targets.count; i++) {
    const TargetTally *tally = &output->targets[i];
    TargetHealth *health = &scheduler->health[i];
    health->rounds_without_a_pass = tally->has_passed ? 0 : health->rounds_without_a_pass + 1;
    if (tally->takes_seed) health->witness = plan->seed;
  }
}

void finish_round(Scheduler *scheduler, const RoundPlan *plan, const TaskOutput *output) {
  Progress *progress = &scheduler->progress;
  if (!plan->seed.reproducer) note_health(scheduler, plan, output);
  uint32_t kept = 0;
  FOR_EACH (const uint64_t, number, progress->unfinished) {
    if (*number != plan->number) progress->unfinished.items[kept++] = *number;
  }
  progress->unfinished.count = kept;
}

bool is_fruitless(const Scheduler *scheduler) {
  const CampaignConfig *config = scheduler->config;
  return scheduler->fruitless_rounds >=
         (uint64_t)FRUITLESS_ROUNDS_PER_SEED * scheduler->order.count + config->jobs;
}
