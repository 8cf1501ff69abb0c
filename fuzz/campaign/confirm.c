#include "fuzz/campaign/confirm.h"

#include <math.h>

#include "fuzz/campaign/control.h"

static bool is_valid(FailingVariant *failing) {
  Growth *growth = &failing->growth;
  if (!growth->rejected) regrow(growth, &growth->steps, VALIDATE_STEP);
  if (growth->rejected) {
    failing->fault_type = "invalid-step";
    text_format(&failing->fault, "%s", growth->rejection.message);
  }
  return !growth->rejected;
}

static bool equals_seed(FailingVariant *failing) {
  const Growth *growth = &failing->growth;
  if (expectation_of(failing)->status != SEED_DEFINED || is_bare_seed(failing)) return true;
  Text explanation = {0};
  const Agreement agreement =
      check_variant(expectation_of(failing), &growth->variant, &explanation);
  if (agreement == DISAGREES) {
    failing->fault_type = "changed-result";
    text_format(&failing->fault, "%s", text_string(&explanation));
  }
  ARRAY_FREE(explanation);
  failing->lacks_verdict = agreement == AGREEMENT_UNKNOWN;
  return agreement != DISAGREES &&
         (!failing->lacks_verdict || failing->reproduction.type != RESULT_WRONG_RESULT);
}

/* The tool or its surroundings may have changed since the seed was first tried. And a variant is
 * larger than its seed, so running out of memory is no bug if the seed comes close to it. */
static Confirmation check_seed(FailingVariant *failing) {
  Reproduction reproduction = failing->reproduction;
  const bool lacks_memory = reproduction.type == RESULT_HANG &&
                            !is_out_of_time(reproduction.type, &reproduction.signature);
  Limits *limits = &reproduction.setup.limits;
  if (lacks_memory) limits->megabytes -= limits->megabytes / 2;
  Result result = {0};
  Error error;
  const bool passes = (reproduce(&reproduction, &failing->sequence->seed, &result, &error) ||
                       task_fail(failing->task, &error)) &&
                      !is_failure(result.type);
  const bool is_demanding = lacks_memory && result.type == RESULT_HANG;
  result_free(&result);
  return passes ? CONFIRMED : is_demanding ? SEED_IS_DEMANDING : NOT_REPEATED;
}

/* Time that only grows with the module. */

enum { MOST_PATIENCE = 4, CONTROL_SHRINKAGE = 4 };

/* Padding costs a compiler less than code does. This much makes up for it. */
static const double seconds_for_a_word = 1e-4;

/* The seconds that the failing module would take, going by a smaller one. */
typedef struct {
  double if_linear, if_quadratic;
} Forecast;

/* Of the largest control that the target gets through: the seed, or else a padded empty shader. */
static double time_smaller_module(FailingVariant *failing, const Reproduction *patient,
                                  uint32_t least_size, Words *control) {
  if (!is_bare_seed(failing)) {
    ARRAY_COPY(*control, failing->sequence->seed);
    return time_control(failing->task, patient, control);
  }
  double seconds = INFINITY;
  for (uint32_t padding = failing->growth.words.count / CONTROL_SHRINKAGE;
       isinf(seconds) && padding >= least_size / 2; padding /= CONTROL_SHRINKAGE) {
    make_control(&failing->growth.seed->module, least_size + padding, control);
    seconds = time_control(failing->task, patient, control);
  }
  return seconds;
}

static Forecast forecast(FailingVariant *failing) {
  Reproduction patient = failing->reproduction;
  Words control = {0};
  make_control(&failing->growth.seed->module, 0, &control);
  const uint32_t least_size = MAX(control.count, 2U);
  const double start = time_control(failing->task, &patient, &control);
  patient.setup.limits.seconds *= MOST_PATIENCE;
  const double seconds =
      isinf(start) ? start : time_smaller_module(failing, &patient, least_size, &control);
  const double size = failing->growth.words.count;
  const double ratio = size / fmax((double)control.count - least_size, least_size / 2.0);
  ARRAY_FREE(control);
  if (isinf(seconds)) return (Forecast){0};
  const double work = 2 * fmax(seconds - start, 0);
  return (Forecast){start + work * ratio, start + work * ratio * ratio + size * seconds_for_a_word};
}

static Confirmation confirm_endless(FailingVariant *failing) {
  const Forecast expected = forecast(failing);
  Reproduction patient = failing->reproduction;
  double *seconds = &patient.setup.limits.seconds;
  *seconds = fmax(*seconds, fmin(expected.if_quadratic, MOST_PATIENCE * *seconds));
  Result result = {0};
  Error error;
  if (!reproduce(&patient, &failing->growth.words, &result, &error)) {
    task_fail(failing->task, &error);
    return NOT_REPEATED;
  }
  if (is_same_failure(&patient, &result)) {
    result_free(&failing->result);
    failing->result = result;
    return expected.if_linear > *seconds ? MAY_NEED_TIME : CONFIRMED;
  }
  const bool passes = result.type < RESULT_UNSUPPORTED;
  failing->result.was_compared = result.was_compared;
  result_free(&result);
  return passes ? PASSES_IN_TIME : NOT_REPEATED;
}

Confirmation confirm(FailingVariant *failing) {
  const Reproduction *reproduction = &failing->reproduction;
  if (failing->fault_type || !is_valid(failing) || !equals_seed(failing)) {
    return failing->fault_type ? VARIANT_IS_UNSOUND : NOT_REPEATED;
  }
  const Confirmation seed = is_bare_seed(failing) ? CONFIRMED : check_seed(failing);
  if (seed != CONFIRMED) return seed;
  if (is_out_of_time(reproduction->type, &reproduction->signature)) return confirm_endless(failing);
  return fails_again(failing, reproduction, &failing->growth.words) ? CONFIRMED : NOT_REPEATED;
}

/* Dependence on the input. */

enum { FEWEST_TURNS = 4, MOST_TURNS = 64, UNBROKEN_TURNS = 16, UNBROKEN_TURNS_OF_HANG = 2 };

/* A failure that always comes on the module and never on the control gets there in ten turns. */
static const double wanted_odds = 1e6;

typedef struct {
  uint32_t turns, on_module, on_control;
} Tally;

/* Of so many failures in so many runs, at the rate that suits them best. */
static double log_likelihood(double failures, double runs) {
  const double passes = runs - failures;
  return failures > 0 && passes > 0 ? failures * log(failures / runs) + passes * log(passes / runs)
                                    : 0;
}

/* The likelihood ratio of "each has its own rate of failure" to "both have the same". */
static double odds_of_dependence(Tally tally) {
  if (tally.on_module <= tally.on_control) return 0;
  return exp(log_likelihood(tally.on_module, tally.turns) +
             log_likelihood(tally.on_control, tally.turns) -
             log_likelihood(tally.on_module + tally.on_control, 2.0 * tally.turns));
}

static void take_turn(FailingVariant *failing, const Reproduction *reproduction,
                      const Words *control, Tally *tally) {
  /* In a fixed order, a tool that fails on every other call would seem to tell them apart. */
  const bool control_goes_first = mix_bits(++tally->turns) & 1;
  Error error;
  if (control_goes_first) tally->on_control += control_fails(failing->task, reproduction, control);
  Reproduction copy = *reproduction;
  const Answer answer = reproduces(&copy, &failing->growth.words, &error);
  if (answer == ANSWER_FAILED) task_fail(failing->task, &error);
  tally->on_module += answer == ANSWER_YES;
  if (!control_goes_first) tally->on_control += control_fails(failing->task, reproduction, control);
}

static Confirmation take_turns(FailingVariant *failing, const Reproduction *reproduction,
                               const Words *control) {
  const uint32_t unbroken =
      reproduction->type == RESULT_HANG ? UNBROKEN_TURNS_OF_HANG : UNBROKEN_TURNS;
  Tally tally = {0};
  while (tally.turns < MOST_TURNS && !failing->task->output->failed) {
    take_turn(failing, reproduction, control, &tally);
    if (odds_of_dependence(tally) >= wanted_odds) return CONFIRMED;
    if (tally.on_module + tally.on_control == 2 * tally.turns) {
      if (tally.turns == unbroken) return is_bare_seed(failing) ? FAILS_ON_ANYTHING : IGNORES_INPUT;
    } else if (tally.turns >= FEWEST_TURNS && tally.on_module <= tally.on_control) {
      break;
    }
  }
  return tally.on_control ? IGNORES_INPUT : NOT_REPEATED;
}

void control_for(const FailingVariant *failing, Words *control) {
  if (is_bare_seed(failing)) {
    make_control(&failing->growth.seed->module, 0, control);
  } else {
    ARRAY_COPY(*control, failing->sequence->seed);
  }
}

Confirmation confirm_dependence(FailingVariant *failing) {
  Reproduction reproduction = failing->reproduction;
  Words control = {0};
  control_for(failing, &control);
  if (is_out_of_time(reproduction.type, &reproduction.signature)) {
    reproduction.setup.limits = limits_beside(failing->task, &reproduction, &control);
  }
  const Confirmation confirmation = take_turns(failing, &reproduction, &control);
  ARRAY_FREE(control);
  return confirmation;
}
