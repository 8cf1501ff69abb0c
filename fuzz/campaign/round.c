#include "fuzz/campaign/round.h"

#include <xxhash.h>

#include "fuzz/campaign/baseline.h"
#include "fuzz/campaign/control.h"
#include "fuzz/campaign/learning/program_choice.h"
#include "fuzz/campaign/learning/recipe_choice.h"
#include "fuzz/campaign/record.h"
#include "fuzz/campaign/test_variant.h"
#include "fuzz/oracle/user_inputs.h"
#include "ir/declarations.h"

/* So many recipes in a row that fail suggest a bug that no recipe gets round. */
enum { MOST_SETBACKS = 3 };

typedef struct {
  Task *task;
  RoundPlan *plan;
  Sequence sequence;
  InputSets sets;
  Growth bare, growth;
  Ingredients ingredients; /* Of the variant so far, unless the round is blind. */
  Trial trials[MAX_TARGETS];
} Round;

/* Recipes. */

static bool is_blind(const RoundPlan *plan) { return !plan->targets[0].steering; }

static bool changes_recipes(const Trial *trial) {
  return has_several_recipes(trial->plan->target) &&
         ((trial->plan->takes_stages && stage_count(trial->round) > 1) || !is_blind(trial->round));
}

static bool is_in_round(const Trial *trial) {
  return trial->task && !trial->task->output->failed &&
         trial->setbacks < (changes_recipes(trial) ? MOST_SETBACKS : 1);
}

static void note_outcome(Trial *trial) {
  trial->setbacks = trial->is_usable ? 0 : trial->setbacks + 1;
}

static void renew_recipe(Round *round, uint32_t target) {
  TargetPlan *part = &round->plan->targets[target];
  const RecipeRequest request = {part->target, &round->bare.variant.module,
                                 part->steering ? round->task->ledger : NULL, part->steering,
                                 round->plan->guilty_pass};
  part->recipe_number =
      choose_recipe(request, &round->ingredients, &round->plan->random, &part->recipe);
}

static void take_stock(Round *round) {
  if (!is_blind(round->plan)) round->ingredients = ingredients_of(&round->growth);
}

/* Stages. */

static void start_trial(Round *round, uint32_t target) {
  Task *task = round->task;
  const TargetPlan *part = &round->plan->targets[target];
  Trial *trial = &round->trials[target];
  *trial = (Trial){task,
                   round->plan,
                   part,
                   &round->sequence,
                   &round->bare,
                   &round->growth,
                   {task->workspace, round->plan->limits, round->sets.items, .sets = &round->sets},
                   part->witness.path ? &part->witness : NULL,
                   .is_past_results = round->plan->seed.reproducer};
  while (!trial->is_usable && is_in_round(trial)) {
    renew_recipe(round, target);
    if (part->needs_health_check && !trial->setbacks &&
        !check_health(task, part->target, text_string(&part->recipe), trial->witness)) {
      return;
    }
    take_baseline(trial);
    note_outcome(trial);
  }
  if (trial->is_usable) note_depth(trial, DEPTH_LOADED, "no variant of the seed could be made");
}

/* Returns whether the target was given the variant. */
static bool test_target(Round *round, uint32_t target) {
  Trial *trial = &round->trials[target];
  for (int tries = 0; changes_recipes(trial) && tries < MOST_SETBACKS; tries++) {
    renew_recipe(round, target);
    recall_baseline(trial);
    if (trial->is_usable) break;
  }
  const bool is_given = trial->is_usable;
  if (is_given) test_variant(trial);
  note_outcome(trial);
  return is_given;
}

/* A target that takes no stages gets the last variant, even if that has come early. */
static void test_stage(Round *round, bool has_grown, bool is_last) {
  bool was_tested = false;
  take_stock(round);
  for (uint32_t i = 0; i < MAX_TARGETS; i++) {
    const Trial *trial = &round->trials[i];
    if (is_in_round(trial) && (trial->plan->takes_stages ? has_grown : is_last)) {
      was_tested |= test_target(round, i);
    }
  }
  round->task->output->variants += was_tested;
}

static bool has_takers(const Round *round) {
  for (uint32_t i = 0; i < MAX_TARGETS; i++) {
    if (is_in_round(&round->trials[i])) return true;
  }
  return false;
}

/* A target that stops at its first obstacle gets its share of rounds that have none, and so are
 * looked at in depth. */
static Triggers triggers_to_avoid(Round *round) {
  RoundPlan *plan = round->plan;
  const uint32_t count = round->task->config->targets.count;
  for (uint32_t i = 0; !is_blind(plan) && i < count; i++) {
    const Trial *trial = &round->trials[(plan->steered + i) % count];
    if (is_in_round(trial)) return draw_avoided(trial->plan->steering, &plan->random);
  }
  return (Triggers){0};
}

static void grow_and_test(Round *round) {
  TaskOutput *output = round->task->output;
  Growth *growth = &round->growth;
  GenerateOptions options = round->plan->generation;
  options.avoided = triggers_to_avoid(round);
  Generator generator = generator_start(&options);
  Arena arena = {0};
  for (bool is_last = false; !is_last && has_takers(round);) {
    const uint32_t before = growth->steps.count;
    task_start_activity(round->task, ACTIVITY_GROWING, NULL);
    output->steps = MIN(before + round->plan->stage, options.steps);
    const StopReason stop =
        generate_more(&generator, growth, output->steps - before, &arena, &output->kinds);
    if (!growth->steps.count && options.avoided.count) {
      /* A known bug is better met again than nothing tested. */
      options.avoided.count = 0;
      continue;
    }
    if (!growth_finish(growth) || !growth->steps.count) break;
    is_last = stop != STOP_DONE || growth->steps.count >= options.steps;
    test_stage(round, growth->steps.count > before, is_last);
  }
  ARRAY_FREE(options.avoided);
  if (growth->rejected) {
    report_fault(round->task,
                 (InternalFault){"invalid-step", growth->rejection.message, &round->sequence,
                                 round->sequence.seed_source, &growth->steps, REPLAY_COMMAND});
  }
  arena_free(&arena);
}

static void note_seed_status(Task *task, const Expectation *expectation) {
  if (expectation->status == SEED_DEFINED) return;
  Text note = {0};
  text_format(&note, "results not compared: %s", expectation->reason.message);
  task->output->seed_note = task_keep(task, note.items, SIZE_MAX);
  ARRAY_FREE(note);
}

/* Only a seed's first round pays for the search. */
static FoundSets sets_of(const Round *round, const Variant *seed, const Inputs *given) {
  const char *path = round->sequence.seed_source;
  const uint64_t key = XXH64(path, strlen(path), hash_module(&round->sequence.seed)) | 1;
  FoundSets found = {0};
  if (!task_recall(round->task, key, &found.bits)) {
    found = search_inputs(seed, given).found;
    task_remember(round->task, key, found.bits);
  }
  return found;
}

static void test_seed(Round *round, const Variant *seed, const Inputs *given) {
  const RoundPlan *plan = round->plan;
  const bool is_of_corpus = !plan->seed.reproducer;
  input_sets_init(&round->sets, seed, given,
                  is_of_corpus ? sets_of(round, seed, given) : (FoundSets){0}, 0);
  if (is_of_corpus) note_seed_status(round->task, round->sets.items);
  growth_init(&round->growth, seed, round->task->config->validation);
  growth_init(&round->bare, seed, VALIDATE_NONE);
  take_stock(round);
  for (uint32_t i = 0; i < round->task->config->targets.count; i++) {
    if (is_of_corpus || i == plan->steered) start_trial(round, i);
  }
  grow_and_test(round);
  growth_free(&round->growth);
  growth_free(&round->bare);
  input_sets_free(&round->sets);
}

/* Fails if the seed's inputs file is bad. */
static bool run_on(Task *task, RoundPlan *plan, const Sequence *loaded, Error *error) {
  Round round = {task, plan, plan_sequence(task->config, plan, loaded)};
  Variant seed = {0};
  Text warnings = {0};
  if (!sequence_start(&round.sequence, &seed, &warnings, error)) {
    /* The seed was checked when it was read, so it is the scratch buffer that it cannot have. */
    variant_free(&seed);
    round.sequence.has_scratch_buffer = false;
    sequence_start(&round.sequence, &seed, &warnings, error);
  }
  SeedInputs inputs;
  const bool has_inputs = load_seed_inputs(&inputs, NULL, plan->seed.path, &seed, error);
  /* The validator hardly checks a kernel's control flow, so reducing may have broken its rules. */
  const bool is_doubtful =
      plan->seed.reproducer && !has_capability(&seed.module, SpvCapabilityShader);
  if (has_inputs && !is_doubtful) test_seed(&round, &seed, given_inputs(&inputs));
  seed_inputs_free(&inputs);
  variant_free(&seed);
  ARRAY_FREE(warnings);
  return has_inputs;
}

void run_round(Task *task, RoundPlan *plan) {
  TaskOutput *output = task->output;
  if (plan->seed.is_family && !is_blind(plan)) steer_program(plan, &output->program);
  Sequence spare = {0};
  Text warnings = {0};
  Error error;
  const Sequence *loaded =
      sequence_of(&task->config->seeds, &plan->seed, &spare, &warnings, &error);
  if (loaded) {
    output->has_loaded_seed = true;
    output->seed_warnings = task_keep(task, text_string(&warnings), SIZE_MAX);
  }
  /* A finding's folder is the user's to change or delete. */
  if ((!loaded || !run_on(task, plan, loaded, &error)) && !plan->seed.reproducer) {
    const LedgerEntry entry = {CATEGORY_UNREADABLE_SEED, .seed = plan->seed.path,
                               .actual = error.message};
    if (!ledger_find(task->ledger, &entry)) task_report(task, entry);
    for (uint32_t i = 0; i < MAX_TARGETS; i++) output->targets[i].depth = DEPTH_UNREADABLE;
  }
  sequence_free(&spare);
  ARRAY_FREE(warnings);
}
