#include "fuzz/campaign/test_variant.h"

#include "fuzz/campaign/baseline.h"
#include "fuzz/campaign/triage.h"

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

/* A failure that is not the seed's own is still listed, and is a finding if the seed only lacks
 * support. */
static bool goes_beyond_seed(const Trial *trial, const Result *result) {
  return result->type != RESULT_REJECTED &&
         (result->type != trial->seed_type ||
          strcmp(result->signature.text, trial->seed_signature.text) != 0);
}

/* Under a recipe that is new to the round, the seed is run only if the variant fails. False if that
 * leaves nothing to say about the variant. */
static bool run_variant(Trial *trial, Result *result) {
  *result = run_trial(trial);
  if (trial->has_baseline || !is_failure(result->type)) return true;
  const bool ignored_results = trial->setup.ignores_results;
  take_baseline(trial);
  if (trial->is_usable
          ? !trial->setup.ignored_rules && trial->setup.ignores_results == ignored_results
          : goes_beyond_seed(trial, result)) {
    return true;
  }
  result_free(result);
  if (trial->is_usable) *result = run_trial(trial);
  return trial->is_usable;
}

void test_variant(Trial *trial) {
  Result result;
  tally_of(trial)->variants++;
  if (!run_variant(trial, &result)) return;
  const Filing filing = result.type == RESULT_PASSED ? FILED_AS_PASS : triage(trial, &result);
  if (filing == FILED_AS_TRANSIENT || result.type == RESULT_UNSUPPORTED ||
      starts_with(result.signature.text, DECLINED_SIGNATURE)) {
    doubt_baseline(trial);
  }
  if (filing != FILED_AS_TRANSIENT) observe(trial, &result, filing == FILED_AS_PASS);
  trial->is_usable = result.type < RESULT_UNSUPPORTED;
  trial->is_past_results |= result.type == RESULT_WRONG_RESULT;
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
