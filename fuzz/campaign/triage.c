#include "fuzz/campaign/triage.h"

#include <stdio.h>

#include "fuzz/campaign/confirm.h"
#include "fuzz/campaign/control.h"
#include "fuzz/campaign/diagnosis/wrong_result.h"
#include "fuzz/campaign/minimize_failure.h"
#include "fuzz/campaign/record.h"

static bool is_healthy(const Trial *trial) {
  return check_health(trial->task, trial->plan->target, text_string(&trial->plan->recipe),
                      trial->witness);
}

static bool count_if_recorded(const Trial *trial, Category category, const Result *result,
                              const char *signature) {
  return count_case(
      trial->task,
      (LedgerEntry){category, trial->plan->target->name, result_name(result->type), signature,
                    .seed = trial->sequence->seed_source, .steps = trial->growth->steps.count});
}

static void take_up(const Trial *trial, const Result *result, FailingVariant *failing) {
  Reproduction reproduction = {narrow_setup(trial->setup, result), trial->plan->target,
                               trial->plan->recipe, result->type, result->signature};
  reproduction.setup.limits = trial->round->limits;
  failing_variant_init(failing, trial->task, trial->sequence, &reproduction, &trial->growth->steps);
  failing->result = result_copy(result);
}

/* Null `reason` keeps the result's own signature. */
static void list_apart(const Trial *trial, Category category, const Result *result,
                       const char *reason) {
  const char *signature = reason ? reason : result->signature.text;
  /* A target that breaks may do so in any words. */
  if (category == CATEGORY_UNCONFIRMED && !is_healthy(trial)) return;
  if (count_if_recorded(trial, category, result, signature)) return;
  if (category != CATEGORY_UNCONFIRMED && result->type >= RESULT_UNSUPPORTED &&
      !is_healthy(trial)) {
    return;
  }
  FailingVariant failing;
  take_up(trial, result, &failing);
  snprintf(failing.signature.text, sizeof failing.signature.text, "%s", signature);
  report_case(&failing, category);
  failing_variant_free(&failing);
}

void list_transient(const Trial *trial, const Result *result) {
  list_apart(trial, CATEGORY_UNCONFIRMED, result, NULL);
}

/* A wrong result must be reduced before anyone can tell whether it is new, and a bug that shows in
 * most variants would leave no time for anything else. */
static bool has_time_to_reduce(const Trial *trial) {
  if (trial->round->reduces_all_wrong_results) return true;
  FOR_EACH (const LedgerEntry, entry, trial->task->ledger->entries) {
    if (entry->category == CATEGORY_FINDING &&
        strcmp(entry->target, trial->plan->target->name) == 0 &&
        strcmp(entry->type, result_name(RESULT_WRONG_RESULT)) == 0 &&
        may_be_case_of(&trial->growth->variant.module, entry->key)) {
      return false;
    }
  }
  return true;
}

/* Why a failure is not looked into; else null. */
static const char *reason_to_pass_over(const Trial *trial, const Result *result) {
  if (is_out_of_time(result->type, &result->signature)) {
    if (trial->setup.limits.seconds < trial->round->limits.seconds) {
      return "slow runs that there was no time to wait for";
    }
    if (may_run_for_ever(trial->plan->target, trial->setup.expectation,
                         !trial->growth->steps.count)) {
      return "slow runs of a command that may be running a shader which need not end";
    }
  }
  return result->type == RESULT_WRONG_RESULT && !has_time_to_reduce(trial)
             ? "wrong results that there was no time to reduce"
             : NULL;
}

/* Sets `is_recorded` for a wrong result that has turned out to be a known one. */
static Confirmation investigate(const Trial *trial, FailingVariant *failing, bool *is_recorded) {
  Task *task = trial->task;
  task_start_activity(task, ACTIVITY_CONFIRMING, trial->plan->target);
  const Confirmation confirmation = confirm(failing);
  if (confirmation != CONFIRMED) return confirmation;
  if (failing->reproduction.type == RESULT_WRONG_RESULT) {
    task_start_activity(task, ACTIVITY_CLASSIFYING, trial->plan->target);
    minimize_failure(failing, task->config->minimize_seconds);
    if (failing->fault_type) return VARIANT_IS_UNSOUND;
    name_wrong_result(failing);
    task_start_activity(task, ACTIVITY_CONFIRMING, NULL);
    *is_recorded =
        count_if_recorded(trial, CATEGORY_FINDING, &failing->result, failing->signature.text);
  }
  const Confirmation dependence = *is_recorded ? CONFIRMED : confirm_dependence(failing);
  if (dependence != FAILS_ON_ANYTHING) return dependence;
  /* So it would seem too if the target had broken, or were down for a moment. */
  return is_healthy(trial) &&
                 outlasts_an_outage(task, &failing->reproduction, &failing->growth.words)
             ? CONFIRMED
             : NOT_REPEATED;
}

static Filing file_unconfirmed(const Trial *trial, const Result *result,
                               Confirmation confirmation) {
  static const struct {
    Filing filing;
    const char *reason;
  } rows[] = {
      [NOT_REPEATED] = {FILED_AS_TRANSIENT},
      [IGNORES_INPUT] = {FILED_AS_TRANSIENT},
      [PASSES_IN_TIME] = {FILED_AS_PASS,
                          "runs over --timeout that ended when they were tried again "
                          "with time to suit their size"},
      [MAY_NEED_TIME] = {FILED_AS_DOUBTFUL, "runs over --timeout that their size may explain"},
      [SEED_IS_DEMANDING] = {FILED_AS_DOUBTFUL,
                             "runs whose seed takes over half of --memory-limit"},
  };
  list_apart(trial, CATEGORY_UNCONFIRMED, result, rows[confirmation].reason);
  return rows[confirmation].filing;
}

/* Hangs all look alike, so one that is known would excuse every other. The pass tells some apart.
 */
static Signature signature_of_finding(const Trial *trial, const Result *result) {
  Signature signature = result->signature;
  if (result->type != RESULT_HANG || !default_recipe(trial->plan->target)) return signature;
  Reproducer hang = {{narrow_setup(trial->setup, result), trial->plan->target, trial->plan->recipe,
                      result->type, result->signature},
                     trial->growth->steps.count ? trial->growth->words : trial->sequence->seed};
  hang.failure.setup.limits.seconds /= 2;
  Error error;
  if (!find_hanging_pass(&hang, &error)) task_fail(trial->task, &error);
  if (starts_with(hang.pass.text, "--")) {
    snprintf(signature.text, sizeof signature.text, "%.100s" HANGING_PASS "%s",
             result->signature.text, hang.pass.text + strlen("--"));
  }
  return signature;
}

static Filing triage_failure(const Trial *trial, Result *result) {
  const char *reason = reason_to_pass_over(trial, result);
  if (reason) {
    list_apart(trial, CATEGORY_UNCONFIRMED, result, reason);
    return FILED_AS_DOUBTFUL;
  }
  const Signature signature = signature_of_finding(trial, result);
  if (count_if_recorded(trial, CATEGORY_FINDING, result, signature.text)) return FILED_AS_FINDING;
  FailingVariant failing;
  bool is_recorded = false;
  take_up(trial, result, &failing);
  failing.signature = signature;
  const Confirmation confirmation = investigate(trial, &failing, &is_recorded);
  Filing filing = FILED_AS_FINDING;
  if (confirmation == VARIANT_IS_UNSOUND) {
    report_unsound(&failing);
    filing = FILED_AS_DOUBTFUL;
  } else if (confirmation != CONFIRMED) {
    filing = file_unconfirmed(trial, result, confirmation);
    if (filing == FILED_AS_PASS) result->was_compared = failing.result.was_compared;
  } else if (!is_recorded) {
    report_case(&failing, CATEGORY_FINDING);
  }
  if (filing == FILED_AS_FINDING && result->type == RESULT_WRONG_RESULT) {
    result->signature = failing.signature;
  }
  task_start_activity(trial->task, ACTIVITY_CONFIRMING, trial->plan->target);
  failing_variant_free(&failing);
  return filing;
}

Filing triage(const Trial *trial, Result *result) {
  if (trial->task->output->failed) return FILED_AS_DOUBTFUL;
  const bool is_refusal_of_seed =
      result->type == RESULT_REJECTED && !result->is_internal_error && !trial->growth->steps.count;
  if (is_failure(result->type) && !is_refusal_of_seed) {
    const double started = task_seconds(trial->task);
    const Filing filing = triage_failure(trial, result);
    trial->task->output->triage_seconds += task_seconds(trial->task) - started;
    return filing;
  }
  if (starts_with(result->signature.text, ONLY_WHEN_USED_SIGNATURE)) {
    list_transient(trial, result);
    return FILED_AS_IT_IS;
  }
  list_apart(trial,
             is_refusal_of_seed                  ? CATEGORY_SEED_FAILURE
             : result->type == RESULT_FLOAT_ONLY ? CATEGORY_FLOAT_ONLY
                                                 : CATEGORY_UNSUPPORTED,
             result, NULL);
  return FILED_AS_IT_IS;
}
