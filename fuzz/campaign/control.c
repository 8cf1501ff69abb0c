#include "fuzz/campaign/control.h"

#include <math.h>
#include <time.h>

#include "base/clock.h"
#include "ir/empty_module.h"
#include "ir/encoding.h"

enum { CONSTANT_WORDS = 4, TIMINGS = 3, HANG_SLOWDOWN = 10, FEWEST_SWEEPS = 3, STAND_INS = 3 };

static const double brief_seconds = 0.2;
/* A licence server that restarts is no reason to stop a campaign. */
static const double longest_outage_seconds = 3;
static const struct timespec pause_between_sweeps = {.tv_nsec = 100000000};

void make_control(const Module *like, uint32_t size, Words *control) {
  Module module = {0};
  Error ignored;
  if (!make_empty_module(like, control)) {
    control->count = 0;
  } else if (size > control->count && module_read(&module, control, like->environment, &ignored)) {
    const Id type = module_fresh_id(&module);
    module_append(&module, SECTION_GLOBALS, SpvOpTypeInt, 0, type,
                  OPERANDS(LITERAL(32), LITERAL(0)));
    for (uint32_t words = control->count; words < size; words += CONSTANT_WORDS) {
      module_append(&module, SECTION_GLOBALS, SpvOpConstant, type, module_fresh_id(&module),
                    OPERANDS(LITERAL(words)));
    }
    module_write(&module, control);
  }
  module_free(&module);
}

/* What the control computes is not looked at. An empty one passes. */
static Result test_control(Task *task, const Reproduction *reproduction, Environment environment,
                           const Words *control) {
  Result result = {0};
  if (!control->count) return result;
  Variant variant = {0};
  Expectation own = {&variant, SEED_UNKNOWN};
  const TestSetup setup = {task->workspace, reproduction->setup.limits, &own, true, ALL_RULES};
  Error error;
  const bool is_read = variant_init(&variant, control, environment, (StatedFacts){0}, NULL, &error);
  /* A driver runs only what is known to be defined. */
  if (is_read && reproduction->target->runs_shaders) expectation_init(&own, &variant);
  if (!is_read || !test_module(&setup, reproduction->target, text_string(&reproduction->recipe),
                               control, &result, &error)) {
    task_fail(task, &error);
  }
  expectation_free(&own);
  variant_free(&variant);
  return result;
}

static Environment environment_of(const Reproduction *reproduction) {
  return reproduction->setup.expectation->seed->module.environment;
}

bool control_fails(Task *task, const Reproduction *reproduction, const Words *control) {
  Result result = test_control(task, reproduction, environment_of(reproduction), control);
  const bool fails = is_same_failure(reproduction, &result);
  result_free(&result);
  return fails;
}

/* The least of a few, where they are cheap. */
double time_control(Task *task, const Reproduction *reproduction, const Words *control) {
  double least = INFINITY;
  for (int i = 0; i < TIMINGS && (!i || least < brief_seconds); i++) {
    const double started = clock_seconds();
    Result result = test_control(task, reproduction, environment_of(reproduction), control);
    if (!is_out_of_time(result.type, &result.signature)) {
      least = fmin(least, clock_seconds() - started);
    }
    result_free(&result);
  }
  return least;
}

Limits limits_beside(Task *task, const Reproduction *reproduction, const Words *control) {
  Limits limits = reproduction->setup.limits;
  limits.seconds = fmin(limits.seconds,
                        brief_seconds + HANG_SLOWDOWN * time_control(task, reproduction, control));
  return limits;
}

bool outlasts_an_outage(Task *task, const Reproduction *reproduction, const Words *module) {
  const double deadline = clock_seconds() + longest_outage_seconds;
  Reproduction copy = *reproduction;
  Error error;
  for (;; nanosleep(&pause_between_sweeps, NULL)) {
    const Answer answer = reproduces(&copy, module, &error);
    if (answer == ANSWER_FAILED) return task_fail(task, &error);
    if (answer != ANSWER_YES || clock_seconds() >= deadline) return answer == ANSWER_YES;
  }
}

typedef struct {
  Task *task;
  Reproduction probe; /* Of no failure: just the target and its limits. */
  Environment environment;
  const Words *controls[2 + STAND_INS]; /* Those that it does not need are null. */
  Result last;
} HealthCheck;

static bool passes_a_control(HealthCheck *check, const char *recipe) {
  set_recipe(&check->probe, recipe);
  for (size_t i = 0; i < LENGTH(check->controls); i++) {
    if (!check->controls[i] || !check->controls[i]->count) continue;
    result_free(&check->last);
    check->last = test_control(check->task, &check->probe, check->environment, check->controls[i]);
    if (check->last.type < RESULT_UNSUPPORTED) return true;
  }
  return false;
}

static bool recovers(HealthCheck *check, const char *recipe) {
  const double deadline = clock_seconds() + longest_outage_seconds;
  for (int sweep = 0; sweep < FEWEST_SWEEPS || clock_seconds() < deadline; sweep++) {
    if (passes_a_control(check, recipe)) return true;
    FOR_EACH (char *const, fixed, check->probe.target->recipes) {
      if (strcmp(*fixed, recipe) != 0 && passes_a_control(check, *fixed)) return true;
    }
    nanosleep(&pause_between_sweeps, NULL);
  }
  return false;
}

/* For the programs of a family that an earlier run has tested: a small one of each stage. */
static void add_stand_ins(HealthCheck *check, SynthesisOptions options, Words *modules) {
  options.size = SMALLEST_PROGRAM;
  options.version = check->controls[0]->items[HEADER_VERSION];
  for (size_t i = 0; i < STAND_INS; i++) {
    options.stage = synthesized_stage_names[i].value;
    synthesize(options, &modules[i]);
    check->controls[2 + i] = &modules[i];
  }
}

bool check_health(Task *task, const Target *target, const char *recipe, const Seed *witness) {
  Sequence spare = {0};
  Text warnings = {0};
  Module module = {0};
  Words empty = {0};
  Words stand_ins[STAND_INS] = {{0}};
  Error error;
  Seed seed = witness ? *witness : (Seed){0};
  const bool is_unknown = seed.is_family && !seed.program.has_seed;
  seed.program.has_seed = true;
  const Sequence *sequence =
      witness ? sequence_of(&task->config->seeds, &seed, &spare, &warnings, &error) : NULL;
  if (sequence && module_read(&module, &sequence->seed, sequence->environment, &error)) {
    make_control(&module, 0, &empty);
    HealthCheck check = {task,
                         {.setup.limits = task->config->limits, .target = target},
                         sequence->environment,
                         {&sequence->seed, &empty}};
    if (is_unknown) add_stand_ins(&check, seed.program, stand_ins);
    if (!recovers(&check, recipe)) {
      error_set(&error,
                "the target %s broke: it has passed %s, but now keeps failing on that, and on an "
                "empty shader too\n%s",
                target->name, is_unknown ? witness->path : sequence->seed_source,
                text_string(&check.last.actual));
      task_fail(task, &error);
      task->output->target_broke = true;
    }
    result_free(&check.last);
    ARRAY_FREE(check.probe.recipe);
  }
  for (size_t i = 0; i < STAND_INS; i++) ARRAY_FREE(stand_ins[i]);
  ARRAY_FREE(empty);
  module_free(&module);
  ARRAY_FREE(warnings);
  sequence_free(&spare);
  return !task->output->failed;
}
