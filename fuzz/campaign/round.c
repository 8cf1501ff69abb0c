/* Plays a round: grows a variant, gives it to the targets, and looks into new failures. */
#include <string.h>
#include <xxhash.h>

#include "base/clock.h"
#include "fuzz/campaign/record.h"
#include "fuzz/campaign/work.h"

enum {
  SORTING_ALLOWANCE_SECONDS = 60,
  HASTY_SECONDS = 1,
  HASTY_SLOWDOWN = 10,
  TOLERANT_PERCENT = 40,
  RULES_SHIFT = 8
};

/* One target's part in a round. It closes at the first failure, which later stages would repeat. */
typedef struct {
  Reproduction reproduction;
  Limits limits; /* For a first look. The time may be shorter than the reproduction's. */
  bool open, differed;
} Lane;

typedef struct {
  Task *task;
  Round *round;
  Expectation expectation;
  Lane lanes[MAX_TARGETS];
  Growth growth;
} Play;

static TargetTally *tally_of(const Play *play, const Lane *lane) {
  return &play->task->output->targets[lane - play->lanes];
}

static bool give(Play *play, Lane *lane, const Words *module, Result *result) {
  Error error;
  task_start_activity(play->task, ACTIVITY_JUDGING, NULL);
  const Reproduction *reproduction = &lane->reproduction;
  TestSetup setup = reproduction->setup;
  setup.limits = lane->limits;
  const bool given = test_module(&setup, reproduction->target, text_string(&reproduction->recipe),
                                 module, result, &error) ||
                     task_fail(play->task, &error);
  task_start_activity(play->task, ACTIVITY_JUDGING, reproduction->target);
  return given;
}

static Entry case_of(const Play *play, const Lane *lane, Category category, const Result *result) {
  return (Entry){category,
                 lane->reproduction.target->name,
                 result_name(result->type),
                 result->signature.text,
                 .seed = play->round->sequence.seed_source,
                 .recipe = text_string(&lane->reproduction.recipe),
                 .actual = text_string(&result->actual)};
}

/* A seed's result is its type, and above that the rules that the target breaks on it. */
static uint32_t try_seed(Play *play, Lane *lane, bool is_fixed) {
  const Text *recipe = &lane->reproduction.recipe;
  const uint64_t pair = pair_key(play->round->seed_index, (uint32_t)(lane - play->lanes));
  const uint64_t key = XXH64(text_string(recipe), recipe->count, pair) | 1;
  uint32_t known = 0;
  if (map_find(play->task->seed_results, key, &known)) return known;
  Result result = {0};
  uint32_t seed_result = RESULT_UNSUPPORTED;
  if (give(play, lane, &play->round->sequence.seed, &result)) {
    const ResultType type = result.type;
    seed_result = (rule_with_signature(&result.signature) ? RESULT_PASSED : type) |
                  result.breaches << RULES_SHIFT;
    tally_of(play, lane)->seed_key = is_fixed ? key : 0;
    tally_of(play, lane)->seed_result = seed_result;
    if (type == RESULT_UNSUPPORTED || is_failure(type)) {
      const Category category = is_failure(type) ? CATEGORY_SEED_FAILURE : CATEGORY_UNSUPPORTED;
      task_report(play->task, case_of(play, lane, category, &result));
    }
  }
  result_free(&result);
  return seed_result;
}

static bool is_out_of_time(const char *type, const char *signature) {
  return strcmp(type, result_name(RESULT_HANG)) == 0 &&
         starts_with(signature, OUT_OF_TIME_SIGNATURE);
}

/* Whether waiting for a hang that is already known has taken a quarter of the jobs' time. */
static bool hangs_too_often(const Task *task, const Target *target) {
  uint64_t cases = 0;
  FOR_EACH (const Entry, entry, task->ledger->entries) {
    if (entry->category == CATEGORY_FINDING && strcmp(entry->target, target->name) == 0 &&
        is_out_of_time(entry->type, entry->signature)) {
      cases += entry->count;
    }
  }
  return (double)cases * task->config->limits.seconds >
         task->ledger->seconds * task->config->jobs / 4;
}

static void shorten_limit(Play *play, Lane *lane) {
  Result result = {0};
  const double started = clock_seconds();
  give(play, lane, &play->round->sequence.seed, &result);
  const double seconds = HASTY_SECONDS + HASTY_SLOWDOWN * (clock_seconds() - started);
  lane->limits.seconds = MIN(lane->limits.seconds, seconds);
  result_free(&result);
}

static void open_lane(Play *play, Lane *lane, const Target *target) {
  const Task *task = play->task;
  lane->reproduction =
      (Reproduction){{task->workspace, task->config->limits, &play->expectation}, target};
  lane->limits = task->config->limits;
  const bool is_fixed = draw_recipe(target, &play->round->random, &lane->reproduction.recipe);
  const uint32_t seed_result = try_seed(play, lane, is_fixed);
  const ResultType type = seed_result & ((1U << RULES_SHIFT) - 1);
  /* A target that gets the seed's results wrong, or breaks a rule on it, may still be tested for
   * everything else. */
  lane->reproduction.setup.ignored_rules = seed_result >> RULES_SHIFT;
  lane->reproduction.setup.ignores_results = type == RESULT_WRONG_RESULT;
  lane->open = type < RESULT_UNSUPPORTED || type == RESULT_WRONG_RESULT;
  if (lane->open && hangs_too_often(task, target)) shorten_limit(play, lane);
}

/* A wrong result must be shrunk before anyone can tell whether it is new. A bug that shows in most
 * variants would leave no time for anything else. */
static bool has_time_to_sort(const Ledger *ledger) {
  double sorting = 0;
  double others = 0;
  FOR_EACH (const Counter, counter, ledger->counters) {
    if (counter->topic != TOPIC_PHASE && counter->topic != TOPIC_TARGET) continue;
    const bool sorts = strcmp(counter->name, activity_name(ACTIVITY_CLASSIFYING)) == 0;
    *(sorts ? &sorting : &others) += counter->seconds;
  }
  return sorting < SORTING_ALLOWANCE_SECONDS + others;
}

static bool count_if_known(Task *task, Entry entry) {
  const bool known = ledger_find(task->ledger, &entry) != NULL;
  if (known) task_report(task, entry);
  return known;
}

static void look_into(Play *play, Lane *lane, const Result *result) {
  Task *task = play->task;
  Entry unconfirmed = case_of(play, lane, CATEGORY_UNCONFIRMED, result);
  if (result->type == RESULT_WRONG_RESULT && !has_time_to_sort(task->ledger)) {
    unconfirmed.signature = "wrong results that there was no time to shrink";
    task_report(task, unconfirmed);
    return;
  }
  FailingVariant failing;
  lane->reproduction.type = result->type;
  lane->reproduction.signature = result->signature;
  failing_variant_init(&failing, task, &play->round->sequence, &lane->reproduction,
                       &play->growth.steps);
  if (result->type == RESULT_WRONG_RESULT) {
    task_start_activity(task, ACTIVITY_CLASSIFYING, NULL);
    classify_wrong_result(&failing);
  }
  task_start_activity(task, ACTIVITY_CONFIRMING, lane->reproduction.target);
  const bool confirmed = confirm(&failing);
  task_start_activity(task, ACTIVITY_CONFIRMING, lane->reproduction.target);
  if (failing.fault_type) {
    report_unsound(&failing);
  } else if (!confirmed) {
    if (failing.has_demanding_seed) {
      unconfirmed.signature = "runs whose seed takes over half of --timeout or --memory-limit";
    }
    task_report(task, unconfirmed);
  } else if (!count_if_known(task, entry_of(&failing))) {
    report_finding(&failing, false);
  }
  failing_variant_free(&failing);
}

static void test_variant(Play *play, Lane *lane) {
  Result result = {0};
  lane->open = give(play, lane, &play->growth.words, &result) && result.type < RESULT_UNSUPPORTED;
  tally_of(play, lane)->variants++;
  if (result.type == RESULT_FLOAT_ONLY && !lane->differed) {
    task_report(play->task, case_of(play, lane, CATEGORY_FLOAT_ONLY, &result));
    lane->differed = true;
  }
  if (result.type == RESULT_UNSUPPORTED || result.type == RESULT_NOT_COMPARED) {
    task_report(play->task, case_of(play, lane, CATEGORY_UNSUPPORTED, &result));
  }
  const bool counts = play->expectation.status < SEED_ORDER_DEPENDENT ? is_failure(result.type)
                                                                      : result.type == RESULT_CRASH;
  if (counts && lane->limits.seconds < play->task->config->limits.seconds &&
      is_out_of_time(result_name(result.type), result.signature.text)) {
    Entry unconfirmed = case_of(play, lane, CATEGORY_UNCONFIRMED, &result);
    unconfirmed.signature = "slow runs that there was no time to wait for";
    task_report(play->task, unconfirmed);
  } else if (counts &&
             !count_if_known(play->task, case_of(play, lane, CATEGORY_FINDING, &result))) {
    look_into(play, lane, &result);
  }
  result_free(&result);
}

static bool has_open_lane(const Play *play) {
  for (size_t i = 0; i < MAX_TARGETS && !play->task->output->failed; i++) {
    if (play->lanes[i].open) return true;
  }
  return false;
}

/* A target that stops at the first obstacle gets its share of rounds that have none, and so are
 * looked at in depth. Some of those let one sort through, to show whether it still is
 * an obstacle. */
static void steer(const Play *play) {
  Random *random = &play->round->random;
  GenerateOptions *options = &play->round->generation;
  uint32_t open = 0;
  for (const Lane *lane = play->lanes; lane < play->lanes + MAX_TARGETS; lane++) {
    if (lane->open && random_below(random, ++open) == 0) {
      options->find_obstacles = obstacle_finder(lane->reproduction.target);
    }
  }
  if (!options->find_obstacles) return;
  options->tolerated = options->find_obstacles(&play->growth.seed->module);
  if (random_chance(random, TOLERANT_PERCENT)) {
    options->tolerated |= 1U << random_below(random, MAX_OBSTACLES);
  }
}

static void grow_and_test(Play *play) {
  Task *task = play->task;
  TaskOutput *output = task->output;
  Growth *growth = &play->growth;
  const GenerateOptions *options = &play->round->generation;
  Generator generator = generator_start(options);
  Arena arena = {0};
  for (StopReason stop = STOP_DONE;
       stop == STOP_DONE && growth->steps.count < options->steps && has_open_lane(play);) {
    const uint32_t before = growth->steps.count;
    task_start_activity(task, ACTIVITY_GROWING, NULL);
    output->steps = MIN(before + task->config->stage, options->steps);
    stop = generate_more(&generator, growth, output->steps - before, &arena, &output->kinds);
    if (!growth_finish(growth) || growth->steps.count == before) break;
    output->variants++;
    for (Lane *lane = play->lanes; lane < play->lanes + MAX_TARGETS; lane++) {
      if (lane->open) test_variant(play, lane);
    }
  }
  if (growth->rejected) {
    const Sequence *sequence = &play->round->sequence;
    report_fault(task, (Fault){"invalid-step", growth->rejection.message, sequence,
                               sequence->seed_source, &growth->steps, REPLAY_COMMAND});
  }
  arena_free(&arena);
}

static void note_seed_status(Task *task, const Expectation *expectation) {
  if (expectation->status == SEED_DEFINED) return;
  Text note = {0};
  text_format(&note, "%s: %s",
              expectation->status == SEED_UNKNOWN ? "results not compared" : "crashes only",
              expectation->reason.message);
  task->output->seed_note = task_keep(task, note.items, SIZE_MAX);
  ARRAY_FREE(note);
}

void play_round(Task *task, Round *round) {
  const Targets *targets = &task->config->targets;
  Variant seed = {0};
  Text warnings = {0};
  Error error;
  if (!sequence_start(&round->sequence, &seed, &warnings, &error)) {
    /* The seed was checked when it was read, so it is the scratch buffer that it cannot have. */
    variant_free(&seed);
    round->sequence.has_scratch_buffer = false;
    sequence_start(&round->sequence, &seed, &warnings, &error);
  }
  Play play = {task, round};
  expectation_init(&play.expectation, &seed);
  note_seed_status(task, &play.expectation);
  growth_init(&play.growth, &seed, task->config->validation);
  for (uint32_t i = 0; i < targets->count; i++) {
    open_lane(&play, &play.lanes[i], &targets->items[i]);
  }
  steer(&play);
  grow_and_test(&play);
  for (uint32_t i = 0; i < targets->count; i++) ARRAY_FREE(play.lanes[i].reproduction.recipe);
  growth_free(&play.growth);
  expectation_free(&play.expectation);
  variant_free(&seed);
  ARRAY_FREE(warnings);
}
