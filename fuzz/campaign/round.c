#include "fuzz/campaign/round.h"

#include <xxhash.h>

#include "fuzz/campaign/baseline.h"
#include "fuzz/campaign/record.h"
#include "fuzz/campaign/triage.h"
#include "fuzz/oracle/user_inputs.h"

typedef struct {
  Task *task;
  const RoundPlan *plan;
  Sequence sequence;
  InputSets sets;
  Growth growth;
  Trial trials[MAX_TARGETS];
} Round;

static const char *why_not_compared(const Trial *trial, const Result *result) {
  static const char *const causes[] = {
      [SEED_UNKNOWN] = "the interpreter reaches no verdict on the seed",
      [SEED_ORDER_DEPENDENT] = "the seed's results depend on the order of invocations",
      [SEED_UNDEFINED] = "the seed has undefined behaviour"};
  if (!gives_results(trial->plan->target)) return "the target gives nothing back to compare";
  if (trial->setup.expectation->status) return causes[trial->setup.expectation->status];
  if (trial->setup.ignores_results) return WRONG_ON_SEED;
  if (result->type == RESULT_NOT_COMPARED) return result->signature.text;
  return is_failure(result->type) ? "the target failed before it gave results"
                                  : "the recipes that came up give nothing back to compare";
}

static void test_variant(Trial *trial) {
  Result result = run_trial(trial);
  tally_of(trial)->variants++;
  const Filing filing = result.type == RESULT_PASSED ? FILED_AS_PASS : triage(trial, &result);
  if (filing == FILED_AS_TRANSIENT || result.type == RESULT_UNSUPPORTED ||
      starts_with(result.signature.text, DECLINED_SIGNATURE)) {
    doubt_baseline(trial);
  }
  trial->is_usable = result.type < RESULT_UNSUPPORTED;
  if (result.type == RESULT_UNSUPPORTED) {
    note_depth(trial, DEPTH_LOADED, "its variants are unsupported: %s", result.signature.text);
  } else if (filing >= FILED_AS_DOUBTFUL) {
    note_depth(trial, DEPTH_LOADED, "its variants have unconfirmed failures: %s: %s",
               result_name(result.type), result.signature.text);
  } else if (result.was_compared) {
    note_depth(trial, DEPTH_COMPARED, "%s", "");
  } else {
    note_depth(trial, DEPTH_TESTED, "%s", why_not_compared(trial, &result));
  }
  result_free(&result);
}

/* A bit for each. */
static uint32_t usable_targets(const Round *round) {
  uint32_t usable = 0;
  for (uint32_t i = 0; i < MAX_TARGETS; i++) usable |= (uint32_t)round->trials[i].is_usable << i;
  return round->task->output->failed ? 0 : usable;
}

/* Adds a stage of steps. False if that gives no new, valid variant. */
static bool grow(Round *round, Generator *generator, Arena *arena, StopReason *stop) {
  TaskOutput *output = round->task->output;
  Growth *growth = &round->growth;
  const uint32_t before = growth->steps.count;
  if (*stop != STOP_DONE || before >= generator->options->steps) return false;
  task_start_activity(round->task, ACTIVITY_GROWING, NULL);
  output->steps = MIN(before + round->task->config->stage, generator->options->steps);
  *stop = generate_more(generator, growth, output->steps - before, arena, &output->kinds);
  const bool has_grown = growth_finish(growth) && growth->steps.count > before;
  output->variants += has_grown;
  return has_grown;
}

static void start_trials(Round *round) {
  Task *task = round->task;
  for (uint32_t i = 0; i < task->config->targets.count && !task->output->failed; i++) {
    Trial *trial = &round->trials[i];
    *trial =
        (Trial){task,
                round->plan,
                &round->plan->targets[i],
                &round->sequence,
                &round->growth,
                {task->workspace, round->plan->limits, round->sets.items, .sets = &round->sets}};
    take_baseline(trial);
    if (trial->is_usable) note_depth(trial, DEPTH_LOADED, "no variant of the seed could be made");
  }
}

static void grow_and_test(Round *round) {
  const Growth *growth = &round->growth;
  const GenerateOptions options =
      steer_generation(round->plan, usable_targets(round), &growth->seed->module);
  Generator generator = generator_start(&options);
  Arena arena = {0};
  StopReason stop = STOP_DONE;
  while (usable_targets(round) && grow(round, &generator, &arena, &stop)) {
    for (uint32_t i = 0; i < MAX_TARGETS; i++) {
      if (usable_targets(round) >> i & 1) test_variant(&round->trials[i]);
    }
  }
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
  TaskOutput *output = round->task->output;
  const uint64_t key = XXH64(path, strlen(path), hash_module(&round->sequence.seed)) | 1;
  if (!map_find(round->task->seed_results, key, &output->found_sets.bits)) {
    output->found_sets = search_inputs(seed, given).found;
    output->sets_key = key;
  }
  return output->found_sets;
}

static void test_seed(Round *round, const Variant *seed, const Inputs *given) {
  input_sets_init(&round->sets, seed, given, sets_of(round, seed, given), 0);
  note_seed_status(round->task, round->sets.items);
  growth_init(&round->growth, seed, round->task->config->validation);
  start_trials(round);
  grow_and_test(round);
  growth_free(&round->growth);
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
  suit_recipes(plan, &seed.module);
  SeedInputs inputs;
  const bool has_inputs = load_seed_inputs(&inputs, NULL, plan->seed.path, &seed, error);
  if (has_inputs) test_seed(&round, &seed, given_inputs(&inputs));
  seed_inputs_free(&inputs);
  variant_free(&seed);
  ARRAY_FREE(warnings);
  return has_inputs;
}

void run_round(Task *task, RoundPlan *plan) {
  TaskOutput *output = task->output;
  Sequence spare = {0};
  Text warnings = {0};
  Error error;
  const Sequence *loaded =
      sequence_of(&task->config->seeds, &plan->seed, &spare, &warnings, &error);
  if (loaded) {
    output->has_loaded_seed = true;
    output->seed_warnings = task_keep(task, text_string(&warnings), SIZE_MAX);
  }
  if (!loaded || !run_on(task, plan, loaded, &error)) {
    const LedgerEntry entry = {CATEGORY_UNREADABLE_SEED, .seed = plan->seed.path,
                               .actual = error.message};
    if (!ledger_find(task->ledger, &entry)) task_report(task, entry);
    for (uint32_t i = 0; i < MAX_TARGETS; i++) output->targets[i].depth = DEPTH_UNREADABLE;
  }
  sequence_free(&spare);
  ARRAY_FREE(warnings);
}
