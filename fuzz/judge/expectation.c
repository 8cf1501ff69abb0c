#include "fuzz/judge/expectation.h"

#include <string.h>

#include "fuzz/judge/phrase.h"
#include "ir/flow.h"
#include "ir/pointers.h"

enum { SEED_BUDGET = 2000000, BUDGET_FACTOR = 500, BUDGET_SLACK = 1000000, DIFFERENCES_SHOWN = 8 };

static Standing standing_of(const Outcome *outcome) {
  if (outcome->verdict) return is_fault(outcome->verdict) ? SEED_UNDEFINED : SEED_UNKNOWN;
  return has_order_dependent_output(outcome) ? SEED_ORDER_DEPENDENT : SEED_DEFINED;
}

static void weigh(Expectation *expectation, const Trial *trial) {
  const Outcome *outcome = &trial->outcome;
  const Standing standing = standing_of(outcome);
  if (standing <= expectation->standing) return;
  expectation->standing = standing;
  error_set(&expectation->reason, "its outputs depend on the order of invocations");
  if (outcome->verdict) {
    error_set(&expectation->reason, "%s: %s", verdict_words(outcome->verdict),
              outcome->reason.message);
  }
  error_add_context(&expectation->reason, "%s",
                    entry_point_phrase(trial->job.module, trial->job.entry_point).text);
}

void expectation_init_on(Expectation *expectation, const Variant *seed, const Inputs *inputs,
                         uint64_t budget) {
  *expectation = (Expectation){seed, .inputs = borrow_inputs(inputs)};
  if (!subject_init(&expectation->subject, seed, &expectation->inputs, &expectation->reason)) {
    expectation->standing = SEED_UNDEFINED;
    return;
  }
  add_irrelevant_regions(seed, &expectation->inputs, &expectation->venue.ignored);
  FOR_EACH_IN_SECTION (entry_point, &seed->module, SECTION_ENTRY_POINTS) expectation->trial_count++;
  if (!expectation->trial_count) {
    expectation->standing = SEED_UNKNOWN;
    error_set(&expectation->reason, "it has no entry point");
  }
  Trial *trial = expectation->trials = allocate(expectation->trial_count, sizeof(Trial));
  FOR_EACH_IN_SECTION (entry_point, &seed->module, SECTION_ENTRY_POINTS) {
    const Job job = job_for(&expectation->subject, entry_point, &expectation->inputs,
                            budget ? budget : SEED_BUDGET);
    run_trial(&expectation->venue, job, trial, NULL);
    weigh(expectation, trial++);
  }
}

void expectation_init(Expectation *expectation, const Variant *seed) {
  expectation_init_on(expectation, seed, &(Inputs){0}, 0);
}

void expectation_free(Expectation *expectation) {
  for (uint32_t i = 0; i < expectation->trial_count; i++) {
    trial_free(&expectation->trials[i]);
    if (expectation->device_trials) trial_free(&expectation->device_trials[i]);
  }
  free(expectation->trials);
  free(expectation->device_trials);
  ARRAY_FREE(expectation->device);
  ARRAY_FREE(expectation->venue.ignored);
  subject_free(&expectation->subject);
  inputs_free(&expectation->inputs);
  *expectation = (Expectation){0};
}

void describe_differences(const Differences *differences, Text *text) {
  uint32_t count = 0;
  for (Severity severity = DIFFERENCE_REAL; severity > DIFFERENCE_ORDER_ONLY; severity--) {
    FOR_EACH (const Difference, difference, *differences) {
      if (difference->severity != severity || count++ >= DIFFERENCES_SHOWN) continue;
      const Output *output = &difference->outputs[0];
      text_format(text, "%s: %s %s expected, %s found%s\n", site_phrase(&output->site).text,
                  type_phrase(output->numeric).text, side_phrase(difference, 0).text,
                  side_phrase(difference, 1).text,
                  severity == DIFFERENCE_REAL ? "" : " (float-only)");
    }
  }
  if (count > DIFFERENCES_SHOWN) text_format(text, "and %u more\n", count - DIFFERENCES_SHOWN);
}

/* Whether a run that has come to this instruction can never leave its function. */
static bool is_trapped(const Module *module, Handle handle) {
  if (!handle || !instruction_at(module, handle)->block) return false;
  const Flow *flow = flow_of(module, instruction_at(module, handle)->function);
  const Block *start = block_of(module, instruction_at(module, handle)->block);
  bool *seen = allocate(flow->blocks.count, sizeof *seen);
  ARRAY(const Block *) pending = {0};
  bool trapped = true;
  ARRAY_PUSH(pending, start);
  while (trapped && pending.count) {
    const Block *block = pending.items[--pending.count];
    if (seen[block - flow->blocks.items]) continue;
    seen[block - flow->blocks.items] = true;
    trapped = block->successor_count[ORDINARY] != 0;
    /* A callee may end the invocation. */
    FOR_EACH_IN_BLOCK (at, module, block->label)
      trapped &= opcode_at(module, at) != SpvOpFunctionCall;
    for (uint32_t i = 0; i < block->successor_count[ORDINARY]; i++) {
      ARRAY_PUSH(pending, successor_of(flow, block, i));
    }
  }
  ARRAY_FREE(pending);
  free(seen);
  return trapped;
}

/* Compilers hoist loads and arithmetic out of their conditions, trusting that an unused result does
 * no harm, and they fill outputs that nobody wrote with undefined values. */
static bool compiler_may_have_caused(const Module *module, const Outcome *outcome) {
  const Handle culprit = outcome->culprit;
  const bool only_gives_value = culprit && type_of(module, result_at(module, culprit)) &&
                                !is_atomic(opcode_at(module, culprit));
  const char *reason = outcome->reason.message;
  return only_gives_value || (starts_with(reason, "data race") && strstr(reason, "the read by"));
}

/* A target's output has no facts, and the seed may be defined only by virtue of its own. */
static bool is_defined_without_facts(Job job) {
  Outcome outcome = {0};
  job.claims = NULL;
  run_reference(&job, &outcome);
  const bool defined = outcome.verdict == VERDICT_DEFINED;
  outcome_free(&outcome);
  return defined;
}

/* In a pair of trials the seed's comes first, and the other has claims if it is a variant's. */
static Agreement judge_verdict(Trial pair[2]) {
  const Outcome *outcome = &pair[1].outcome;
  if (outcome->verdict == VERDICT_OUT_OF_BUDGET &&
      is_trapped(pair[1].job.module, outcome->culprit)) {
    return DISAGREES;
  }
  if (!is_fault(outcome->verdict)) return AGREEMENT_UNKNOWN;
  if (pair[1].job.claims || outcome->malformed) return DISAGREES;
  if (compiler_may_have_caused(pair[1].job.module, outcome) ||
      !is_defined_without_facts(pair[0].job)) {
    return AGREEMENT_UNKNOWN;
  }
  measure_sensitivity(&pair[0].job, &pair[0].outcome);
  return pair[0].outcome.wholly_sensitive ? AGREES_BUT_FOR_ROUNDING : DISAGREES;
}

/* A compiler may give any value to an output that the seed leaves unwritten, and need not preserve
 * infinities and NaNs. */
static void excuse_compiler(Differences *differences) {
  FOR_EACH (Difference, difference, *differences) {
    const Output *expected = &difference->outputs[0];
    if (!difference->present[0]) {
      difference->severity = DIFFERENCE_NONE;
    } else if (expected->numeric.kind == FLOATING &&
               !is_finite(expected->numeric, expected->bits)) {
      difference->severity = MIN(difference->severity, DIFFERENCE_FLOAT_ONLY);
    }
  }
}

static Agreement judge_outputs(const Venue *venue, Trial pair[2], Text *explanation) {
  Differences differences = {0};
  judge_trials(venue, pair, &differences);
  if (!pair[1].job.claims) excuse_compiler(&differences);
  const Difference *worst = NULL;
  FOR_EACH (const Difference, difference, differences) {
    if (difference->severity > (worst ? worst->severity : DIFFERENCE_ORDER_ONLY)) {
      worst = difference;
    }
  }
  Agreement agreement = AGREES;
  if (worst) {
    agreement = worst->severity == DIFFERENCE_REAL ? DISAGREES : AGREES_BUT_FOR_ROUNDING;
    text_format(explanation, "another result at these outputs:\n");
    describe_differences(&differences, explanation);
  }
  ARRAY_FREE(differences);
  return agreement;
}

/* No step may make an output depend on order. */
static bool has_gained_order_dependence(const Trial pair[2], Text *explanation) {
  if (has_order_dependent_output(&pair[0].outcome)) return false;
  FOR_EACH (const Output, output, pair[1].outcome.outputs) {
    if (!output->order_dependent || output->irrelevant) continue;
    text_format(explanation, "another result at %s, in another order of the invocations\n",
                site_phrase(&output->site).text);
    return true;
  }
  return false;
}

static Agreement check_entry_point(Venue *venue, const Trial *expected, Job job,
                                   Text *explanation) {
  /* Judging annotates an outcome, and one check must not sway the next. */
  Trial pair[2] = {{expected->job}};
  ARRAY_COPY(pair[0].outcome.outputs, expected->outcome.outputs);
  const uint64_t executed = expected->outcome.executed;
  job.budget = MIN(executed * BUDGET_FACTOR + BUDGET_SLACK, executed + DEFAULT_BUDGET);
  run_trial(venue, job, &pair[1], NULL);
  const Outcome *outcome = &pair[1].outcome;
  Agreement agreement = DISAGREES;
  if (outcome->verdict) {
    agreement = judge_verdict(pair);
    text_format(explanation, "%s: %s\n", verdict_words(outcome->verdict), outcome->reason.message);
  } else if (!job.claims || !has_gained_order_dependence(pair, explanation)) {
    agreement = judge_outputs(venue, pair, explanation);
  }
  trial_free(&pair[0]);
  trial_free(&pair[1]);
  return agreement;
}

/* The job lacks an entry point and a budget. */
static Agreement check_entry_points(Expectation *expectation, Job job, Text *explanation) {
  const Module *seed = &expectation->seed->module;
  Agreement worst = AGREES;
  Text finding = {0};
  for (uint32_t i = 0; i < expectation->trial_count; i++) {
    const Trial *expected = &expectation->trials[i];
    if (expected->outcome.verdict) continue;
    finding.count = 0;
    job.entry_point = paired_entry_point(job.module, seed, expected->job.entry_point);
    if (!job.entry_point) text_format(&finding, "this entry point is missing\n");
    const Agreement agreement =
        job.entry_point ? check_entry_point(&expectation->venue, expected, job, &finding)
                        : DISAGREES;
    if (agreement == AGREES) continue;
    text_format(explanation, "%s: %s", entry_point_phrase(seed, expected->job.entry_point).text,
                finding.items);
    worst = MAX(worst, agreement);
  }
  ARRAY_FREE(finding);
  return worst;
}

Agreement check_variant(Expectation *expectation, const Variant *variant, Text *explanation) {
  Inputs inputs = borrow_inputs(&expectation->inputs);
  Subject subject;
  Error error;
  Agreement agreement = DISAGREES;
  if (subject_init(&subject, variant, &inputs, &error)) {
    agreement = check_entry_points(expectation, job_for(&subject, 0, &inputs, 0), explanation);
  } else {
    text_format(explanation, "%s\n", error.message);
  }
  subject_free(&subject);
  inputs_free(&inputs);
  return agreement;
}

Agreement check_module(Expectation *expectation, const Module *module, Text *explanation) {
  return check_entry_points(expectation, (Job){module, 0, &expectation->inputs}, explanation);
}
