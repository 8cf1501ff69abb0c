#include "fuzz/campaign/scheduler.h"

#include "fuzz/campaign/task.h"

enum {
  FRUITLESS_ROUNDS_PER_SEED = 8,
  SHRINKING_ALLOWANCE_SECONDS = 60,
  SCRATCH_BUFFER_PERCENT = 50,
  TOLERANT_PERCENT = 40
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

/* A wrong result must be shrunk before anyone can tell whether it is new. A bug that shows in most
 * variants would leave no time for anything else. */
static bool has_time_to_shrink(const Ledger *ledger) {
  double shrinking = 0;
  double others = 0;
  FOR_EACH (const Counter, counter, ledger->counters) {
    if (counter->topic != TOPIC_PHASE && counter->topic != TOPIC_TARGET) continue;
    const bool shrinks = strcmp(counter->name, activity_name(ACTIVITY_CLASSIFYING)) == 0;
    *(shrinks ? &shrinking : &others) += counter->seconds;
  }
  return shrinking < SHRINKING_ALLOWANCE_SECONDS + others;
}

static RoundPlan plan_round(const Scheduler *scheduler, uint64_t number) {
  const CampaignConfig *config = scheduler->config;
  const Progress *progress = &scheduler->progress;
  /* Shards interleave their rounds' numbers, and start at different seeds. Each visits them all. */
  const uint64_t seed_count = config->seeds.sequences.count;
  const uint64_t first = progress->shard * seed_count / progress->shard_count;
  const uint64_t overall = number * progress->shard_count + progress->shard;
  RoundPlan plan = {number,
                    (uint32_t)((first + number) % seed_count),
                    .generation = config->generation,
                    .limits = config->limits,
                    .shrinks_wrong_results = has_time_to_shrink(scheduler->ledger),
                    .random = {mix_bits(mix_bits(progress->random_seed) + overall)}};
  Sequence *sequence = &plan.sequence;
  *sequence = config->seeds.sequences.items[plan.seed_index];
  sequence->allowed_capabilities = config->allowed_capabilities;
  sequence->inexact = config->inexact;
  sequence->inputs_supplied = config->inputs_supplied || has_only_built_in_targets(config);
  sequence->random_seed = plan.generation.random_seed = random_bits(&plan.random);
  choose_scratch_buffer(config, sequence, random_chance(&plan.random, SCRATCH_BUFFER_PERCENT));
  for (uint32_t i = 0; i < config->targets.count; i++) {
    TargetPlan *part = &plan.targets[i];
    part->target = &config->targets.items[i];
    part->has_fixed_recipe = draw_recipe(part->target, &plan.random, &part->recipe);
    part->is_impatient = hangs_too_often(scheduler, part->target);
  }
  return plan;
}

void round_plan_free(RoundPlan *plan) {
  for (size_t i = 0; i < MAX_TARGETS; i++) ARRAY_FREE(plan->targets[i].recipe);
}

/* A target that stops at the first obstacle gets its share of rounds that have none, and so are
 * looked at in depth. Some of those let one sort through, to show whether it still is
 * an obstacle. */
GenerateOptions steer_generation(const RoundPlan *plan, uint32_t usable, const Module *seed) {
  Random random = plan->random;
  GenerateOptions options = plan->generation;
  uint32_t seen = 0;
  for (uint32_t i = 0; i < MAX_TARGETS; i++) {
    if ((usable >> i & 1) && random_below(&random, ++seen) == 0) {
      options.find_obstacles = obstacle_finder(plan->targets[i].target);
    }
  }
  if (!options.find_obstacles) return options;
  options.tolerated = options.find_obstacles(seed);
  if (random_chance(&random, TOLERANT_PERCENT)) {
    options.tolerated |= 1U << random_below(&random, MAX_OBSTACLES);
  }
  return options;
}

/* Choosing the next task. */

void scheduler_resume(Scheduler *scheduler) {
  for (uint32_t i = scheduler->progress.unfinished.count; i--;) {
    ARRAY_PUSH(scheduler->left_over, scheduler->progress.unfinished.items[i]);
  }
}

void scheduler_free(Scheduler *scheduler) {
  ARRAY_FREE(scheduler->progress.unfinished);
  ARRAY_FREE(scheduler->left_over);
}

static bool awaits_minimizing(const Scheduler *scheduler, uint32_t index) {
  const LedgerEntry *entry = &scheduler->ledger->entries.items[index];
  return scheduler->config->minimizes && entry->category == CATEGORY_FINDING && !entry->minimized &&
         target_named(scheduler->config, entry->target);
}

bool next_finding(Scheduler *scheduler, uint32_t *index) {
  while (scheduler->next_entry < scheduler->ledger->entries.count) {
    *index = scheduler->next_entry++;
    if (awaits_minimizing(scheduler, *index)) return true;
  }
  return false;
}

uint32_t waiting_findings(const Scheduler *scheduler) {
  uint32_t count = 0;
  for (uint32_t i = scheduler->next_entry; i < scheduler->ledger->entries.count; i++) {
    count += awaits_minimizing(scheduler, i);
  }
  return count;
}

bool plan_next_round(Scheduler *scheduler, uint32_t running, RoundPlan *plan) {
  const CampaignConfig *config = scheduler->config;
  const uint64_t stages = (config->generation.steps + config->stage - 1) / config->stage;
  /* Holding back until the count is known makes the set of rounds independent of timing. */
  const uint64_t promised = scheduler->ledger->variants + running * stages;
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

void finish_round(Scheduler *scheduler, const RoundPlan *plan, uint64_t variants) {
  Progress *progress = &scheduler->progress;
  scheduler->fruitless_rounds = variants ? 0 : scheduler->fruitless_rounds + 1;
  uint32_t kept = 0;
  FOR_EACH (const uint64_t, number, progress->unfinished) {
    if (*number != plan->number) progress->unfinished.items[kept++] = *number;
  }
  progress->unfinished.count = kept;
}

bool is_fruitless(const Scheduler *scheduler) {
  const CampaignConfig *config = scheduler->config;
  return scheduler->fruitless_rounds >=
         (uint64_t)FRUITLESS_ROUNDS_PER_SEED * config->seeds.sequences.count + config->jobs;
}
