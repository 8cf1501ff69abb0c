#include "fuzz/campaign/baseline.h"

#include <xxhash.h>

#include "fuzz/campaign/control.h"
#include "fuzz/campaign/triage.h"

enum { SEED_TRIES = 3, IMPATIENT_SECONDS = 1 };

/* What is remembered of a seed under a fixed recipe. It fits the value of a Map. */
typedef union {
  struct {
    uint16_t violations;
    uint8_t type;
    bool is_settled; /* Else it is tried again, and counted only if it then does something else. */
  };
  uint32_t bits;
} SeedResult;

_Static_assert(RULE_COUNT <= 16 && sizeof(SeedResult) == sizeof(uint32_t), "it must fit");

/* A target that gets the seed's results wrong, or breaks a rule on it, may still be tested for
 * everything else. */
static bool allows_variants(TestStatus type) {
  return type < RESULT_UNSUPPORTED || type == RESULT_WRONG_RESULT;
}

static SeedResult summarize(const Result *result) {
  const TestStatus type = rule_with_signature(&result->signature) ? RESULT_PASSED : result->type;
  return (SeedResult){{(uint16_t)result->violations, (uint8_t)type, allows_variants(type)}};
}

static Reproduction reproduction_of(const Trial *trial, const Result *result) {
  return (Reproduction){narrow_setup(trial->setup, result), trial->plan->target,
                        trial->plan->recipe, result->type, result->signature};
}

static bool fails_on_empty_shader(const Trial *trial, const Result *result) {
  const Reproduction reproduction = reproduction_of(trial, result);
  Words empty = {0};
  make_control(&trial->growth->seed->module, 0, &empty);
  const bool fails = control_fails(trial->task, &reproduction, &empty);
  ARRAY_FREE(empty);
  return fails;
}

static void note_obstacle(const Trial *trial, const Result *result, Filing filing) {
  const char *type = result_name(result->type);
  const char *signature = result->signature.text;
  if (filing == FILED_AS_FINDING) {
    const bool always = !trial->witness && fails_on_empty_shader(trial, result);
    note_depth(trial, DEPTH_LOADED, "%s: %s: %s", always ? FAILS_ON_EVERY_SHADER : FAILS_ON_SEED,
               type, signature);
  } else if (filing != FILED_AS_IT_IS) {
    note_depth(trial, DEPTH_LOADED, "the seed has an unconfirmed failure: %s: %s", type, signature);
  } else {
    note_depth(trial, DEPTH_LOADED, "%s: %s",
               result->type == RESULT_REJECTED ? "it refuses the seed" : type, signature);
  }
}

/* A refusal is not confirmed as a failure is, so it must at least come twice. */
static bool is_transient_refusal(const Trial *trial, Result *result) {
  if (result->type != RESULT_REJECTED && result->type != RESULT_UNSUPPORTED) return false;
  Result again = run_trial(trial);
  const bool differs =
      again.type != result->type || strcmp(again.signature.text, result->signature.text) != 0;
  result_free(&again);
  if (differs) list_transient(trial, result);
  return differs;
}

/* For a seed that it has passed in this run. It may still pass an empty shader, as a tool does
 * whose back end has gone. */
static void check_refusal_ends(const Trial *trial, const Result *result) {
  Task *task = trial->task;
  const Reproduction reproduction = reproduction_of(trial, result);
  if (task->output->failed || !outlasts_an_outage(task, &reproduction, &trial->sequence->seed)) {
    return;
  }
  Error error;
  error_set(&error, "the target %s broke: it has passed %s, but now keeps refusing that\n%s",
            trial->plan->target->name, trial->sequence->seed_source, text_string(&result->actual));
  task_fail(task, &error);
  task->output->target_broke = true;
}

static uint64_t key_of(const Trial *trial) {
  const TargetPlan *plan = trial->plan;
  const char *path = trial->sequence->seed_source;
  const uint64_t start =
      hash_module(&trial->sequence->seed) ^
      mix_bits(XXH64(path, strlen(path), (uint64_t)(plan - trial->round->targets)));
  return XXH64(text_string(&plan->recipe), plan->recipe.count, start) | 1;
}

static void remember(const Trial *trial, SeedResult result) {
  if (has_fixed_recipe(trial->plan)) task_remember(trial->task, key_of(trial), result.bits);
}

/* `earlier` is null the first time. One failure never settles that the seed is of no use, and a
 * refusal costs too little to be settled at all. */
static SeedResult test_seed(Trial *trial, const SeedResult *earlier) {
  SeedResult summary = {0};
  Filing filing = FILED_AS_TRANSIENT;
  for (int tries = 0; tries < SEED_TRIES && filing == FILED_AS_TRANSIENT; tries++) {
    Result result = run_trial(trial);
    summary = summarize(&result);
    trial->seed_type = result.type;
    trial->seed_signature = result.signature;
    if (earlier && earlier->type == summary.type) {
      summary.is_settled |= summary.type != RESULT_REJECTED && summary.type != RESULT_UNSUPPORTED;
      filing = FILED_AS_IT_IS;
    } else if (result.type == RESULT_PASSED) {
      filing = FILED_AS_PASS;
    } else {
      filing = is_transient_refusal(trial, &result) ? FILED_AS_TRANSIENT : triage(trial, &result);
      if (filing == FILED_AS_PASS) summary = (SeedResult){.is_settled = true};
      if (!allows_variants(summary.type)) note_obstacle(trial, &result, filing);
      const bool refuses =
          !allows_variants(summary.type) || starts_with(result.signature.text, DECLINED_SIGNATURE);
      if (filing == FILED_AS_IT_IS && refuses && earlier && allows_variants(earlier->type)) {
        check_refusal_ends(trial, &result);
      }
    }
    if (filing != FILED_AS_TRANSIENT) observe(trial, &result, filing == FILED_AS_PASS);
    result_free(&result);
  }
  if (filing != FILED_AS_TRANSIENT && !trial->setup.ignores_results) remember(trial, summary);
  return summary;
}

void doubt_baseline(const Trial *trial) {
  SeedResult result = {0};
  if (!task_recall(trial->task, key_of(trial), &result.bits)) return;
  result.is_settled = false;
  remember(trial, result);
}

static void adopt(Trial *trial, SeedResult result) {
  trial->has_baseline = result.is_settled;
  trial->setup.ignored_rules = result.violations;
  trial->setup.ignores_results = trial->is_past_results || result.type == RESULT_WRONG_RESULT;
  trial->is_usable = allows_variants(result.type);
}

void recall_baseline(Trial *trial) {
  SeedResult earlier = {0};
  task_recall(trial->task, key_of(trial), &earlier.bits);
  adopt(trial, earlier.is_settled ? earlier : (SeedResult){0});
}

static void lose_patience(Trial *trial) {
  const Reproduction timing = {trial->setup, trial->plan->target, trial->plan->recipe};
  const double seconds = limits_beside(trial->task, &timing, &trial->sequence->seed).seconds;
  trial->setup.limits.seconds = MIN(trial->setup.limits.seconds, IMPATIENT_SECONDS + seconds);
}

void take_baseline(Trial *trial) {
  Trial bare = *trial;
  bare.growth = trial->bare;
  bare.is_control = trial->growth->steps.count;
  bare.setup.limits = trial->round->limits;
  bare.setup.ignored_rules = 0;
  bare.setup.ignores_results = trial->is_past_results;
  SeedResult earlier = {0};
  const bool is_known = task_recall(trial->task, key_of(trial), &earlier.bits);
  adopt(trial, earlier.is_settled ? earlier : test_seed(&bare, is_known ? &earlier : NULL));
  trial->has_baseline = true;
  trial->seed_type = bare.seed_type;
  trial->seed_signature = bare.seed_signature;
  trial->is_past_results |= !earlier.is_settled && trial->setup.ignores_results;
  if (!trial->is_usable) return;
  const bool is_first = trial->witness != &trial->round->seed;
  trial->witness = &trial->round->seed;
  tally_of(trial)->takes_seed |= has_fixed_recipe(trial->plan);
  if (is_first && trial->plan->is_impatient) lose_patience(trial);
}
