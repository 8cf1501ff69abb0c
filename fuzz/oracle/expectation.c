#include "fuzz/oracle/expectation.h"

#include <string.h>

#include "fuzz/oracle/phrase.h"
#include "fuzz/oracle/user_inputs.h"
#include "ir/cfg.h"
#include "ir/pointers.h"

enum { SEED_BUDGET = 2000000, BUDGET_FACTOR = 500, BUDGET_SLACK = 1000000, DIFFERENCES_SHOWN = 8 };
/* No compiler makes a module this much slower, unless it has made it endless. */
enum { ENDLESS_FACTOR = 100 };

static SeedStatus standing_of(const Outcome *outcome) {
  if (outcome->verdict) return is_fault(outcome->verdict) ? SEED_UNDEFINED : SEED_UNKNOWN;
  return has_order_dependent_output(outcome) ? SEED_ORDER_DEPENDENT : SEED_DEFINED;
}

static void weigh(Expectation *expectation, const EntryPointRun *run) {
  const Outcome *outcome = &run->outcome;
  const SeedStatus status = standing_of(outcome);
  if (status <= expectation->status) return;
  expectation->status = status;
  error_set(&expectation->reason, "its outputs depend on the order of invocations");
  if (outcome->verdict) {
    error_set(&expectation->reason, "%s: %s", verdict_words(outcome->verdict),
              outcome->reason.message);
  }
  error_add_context(&expectation->reason, "%s",
                    entry_point_phrase(run->request.module, run->request.entry_point).text);
}

void expectation_init_profiled(Expectation *expectation, const Variant *seed, const Inputs *inputs,
                               uint64_t budget, Profile *profile) {
  *expectation = (Expectation){seed, .inputs = borrow_inputs(inputs)};
  if (!runnable_variant_init(&expectation->runnable, seed, &expectation->inputs,
                             &expectation->reason)) {
    expectation->status = SEED_UNDEFINED;
    return;
  }
  add_irrelevant_regions(seed, &expectation->inputs, &expectation->runner.ignored);
  expectation->run_count = count_entry_points(&seed->module);
  if (!expectation->run_count) {
    expectation->status = SEED_UNKNOWN;
    error_set(&expectation->reason, "it has no entry point");
  }
  EntryPointRun *run = expectation->runs = allocate(expectation->run_count, sizeof(EntryPointRun));
  FOR_EACH_IN_SECTION (entry_point, &seed->module, SECTION_ENTRY_POINTS) {
    RunRequest request = request_for(&expectation->runnable, entry_point, &expectation->inputs,
                                     budget ? budget : SEED_BUDGET);
    request.profile = profile;
    run_entry_point(&expectation->runner, request, run, NULL);
    weigh(expectation, run++);
  }
}

void expectation_init_on(Expectation *expectation, const Variant *seed, const Inputs *inputs,
                         uint64_t budget) {
  expectation_init_profiled(expectation, seed, inputs, budget, NULL);
}

void expectation_init(Expectation *expectation, const Variant *seed) {
  expectation_init_on(expectation, seed, &(Inputs){0}, 0);
}

void expectation_free(Expectation *expectation) {
  for (uint32_t i = 0; i < expectation->run_count; i++) {
    entry_run_free(&expectation->runs[i]);
    if (expectation->device_runs) entry_run_free(&expectation->device_runs[i]);
  }
  free(expectation->runs);
  free(expectation->device_runs);
  ARRAY_FREE(expectation->device);
  ARRAY_FREE(expectation->runner.ignored);
  runnable_variant_free(&expectation->runnable);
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
  const Cfg *cfg = cfg_of(module, instruction_at(module, handle)->function);
  const Block *start = block_of(module, instruction_at(module, handle)->block);
  bool *seen = allocate(cfg->blocks.count, sizeof *seen);
  ARRAY(const Block *) pending = {0};
  bool trapped = true;
  ARRAY_PUSH(pending, start);
  while (trapped && pending.count) {
    const Block *block = pending.items[--pending.count];
    if (seen[block - cfg->blocks.items]) continue;
    seen[block - cfg->blocks.items] = true;
    trapped = block->successor_count[ORDINARY] != 0;
    /* A callee may end the invocation. */
    FOR_EACH_IN_BLOCK (at, module, block->label)
      trapped &= opcode_at(module, at) != SpvOpFunctionCall;
    for (uint32_t i = 0; i < block->successor_count[ORDINARY]; i++) {
      ARRAY_PUSH(pending, successor_of(cfg, block, i));
    }
  }
  ARRAY_FREE(pending);
  free(seen);
  return trapped;
}

/* An entry point of the seed, beside that of a variant or of what a target made. */
typedef struct {
  Runner *runner;
  EntryPointRun *seed;
  EntryPointRun other;
  const Module *source; /* What the target was given, if that is not the seed. */
  EntryPointRun input;  /* Its run, once that is needed. */
  Text *explanation;
} Check;

static bool is_variant(const Check *check) { return check->other.request.claims != NULL; }

static uint64_t budget_after(uint64_t executed) {
  return MIN(executed * BUDGET_FACTOR + BUDGET_SLACK, executed + DEFAULT_BUDGET);
}

static EntryPointRun *input_of(Check *check) {
  const RunRequest *seed = &check->seed->request;
  const Handle entry_point =
      check->source ? paired_entry_point(check->source, seed->module, seed->entry_point) : 0;
  if (!entry_point) return check->seed;
  if (!check->input.request.module) {
    const RunRequest request = {check->source, entry_point, seed->inputs,
                                .budget = budget_after(check->seed->outcome.executed)};
    run_entry_point(check->runner, request, &check->input, NULL);
  }
  return &check->input;
}

static void run_again(Check *check, uint64_t budget, bool lenient) {
  RunRequest request = check->other.request;
  request.inputs = check->seed->request.inputs;
  request.budget = budget;
  request.lenient = lenient;
  entry_run_free(&check->other);
  run_entry_point(check->runner, request, &check->other, NULL);
}

/* What a target may make of its input is for that input's bounds to say, and never for its own. */
static Severity find_miscompilations(Check *check, Differences *differences) {
  find_differences(&check->seed->outcome, &check->other.outcome, differences);
  Severity severity = DIFFERENCE_NONE;
  FOR_EACH (Difference, difference, *differences) {
    /* It may give any value to an output that the seed leaves unwritten. */
    if (!difference->present[0]) difference->severity = DIFFERENCE_NONE;
    severity = MAX(severity, difference->severity);
  }
  if (severity == DIFFERENCE_REAL) {
    severity = excuse_differences(bounds_of(check->seed), TRUST_FULLY, differences);
  }
  if (severity == DIFFERENCE_REAL && !input_of(check)->outcome.verdict) {
    severity = excuse_differences(bounds_of(input_of(check)), TRUST_FULLY, differences);
  }
  return severity;
}

static Agreement judge_outputs(Check *check) {
  Differences differences = {0};
  const Severity severity = is_variant(check)
                                ? compare_runs(check->seed, &check->other, &differences)
                                : find_miscompilations(check, &differences);
  if (severity >= DIFFERENCE_FLOAT_ONLY) {
    text_format(check->explanation, "another result at these outputs:\n");
    describe_differences(&differences, check->explanation);
  }
  ARRAY_FREE(differences);
  if (severity < DIFFERENCE_FLOAT_ONLY) return AGREES;
  return severity == DIFFERENCE_REAL ? DISAGREES : AGREES_BUT_FOR_ROUNDING;
}

/* A target's output has no facts, and the seed may be defined only by virtue of its own. */
static bool is_defined_without_facts(RunRequest request) {
  Outcome outcome = {0};
  request.claims = NULL;
  run_reference(&request, &outcome);
  const bool defined = outcome.verdict == VERDICT_DEFINED;
  outcome_free(&outcome);
  return defined;
}

/* A hoisted load may race with a write. And the Vulkan memory model asks for an acquire after a
 * barrier, where the GLSL450 one that a tool has upgraded did not. */
static bool is_excusable_race(const Check *check) {
  const char *reason = check->other.outcome.reason.message;
  return starts_with(reason, "data race") &&
         (strstr(reason, "the read by") ||
          uses_vulkan_memory_model(check->other.request.module) !=
              uses_vulkan_memory_model(check->seed->request.module));
}

static bool may_be_speculated(const Check *check) {
  return only_gives_value(check->other.request.module, check->other.outcome.culprit) ||
         is_excusable_race(check);
}

static void explain_verdict(const Check *check) {
  const Outcome *outcome = &check->other.outcome;
  text_format(check->explanation, "%s: %s\n", verdict_words(outcome->verdict),
              outcome->reason.message);
}

/* For an output of a target that is at fault or never ends. */
static Agreement blame_target(Check *check) {
  if (!is_defined_without_facts(check->seed->request) || input_of(check)->outcome.verdict) {
    return AGREEMENT_UNKNOWN;
  }
  return bounds_of(input_of(check))->may_fault ? AGREES_BUT_FOR_ROUNDING : DISAGREES;
}

static Agreement judge_compiled(Check *check) {
  const Outcome *outcome = &check->other.outcome;
  if (outcome->verdict == VERDICT_OUT_OF_BUDGET && !input_of(check)->outcome.verdict) {
    const uint64_t ample = input_of(check)->outcome.executed * ENDLESS_FACTOR + BUDGET_SLACK;
    if (ample > outcome->executed) run_again(check, ample, false);
  }
  if (!outcome->verdict) return judge_outputs(check);
  explain_verdict(check);
  if (outcome->malformed) return DISAGREES;
  if (outcome->verdict == VERDICT_UNSUPPORTED) return AGREEMENT_UNKNOWN;
  if (outcome->verdict == VERDICT_OUT_OF_BUDGET) {
    const Agreement agreement = blame_target(check);
    if (agreement == DISAGREES) {
      text_format(check->explanation,
                  "it never ends, where the input ends after %llu instructions\n",
                  (unsigned long long)input_of(check)->outcome.executed);
    }
    return agreement;
  }
  if (!may_be_speculated(check)) return blame_target(check);
  /* Compilers hoist loads and arithmetic out of their conditions, trusting that an unused result
   * does no harm. That is no excuse for one that is used, nor for a race that spoils an output. */
  check->other.request.ignores_races = is_excusable_race(check);
  run_again(check, check->other.request.budget, true);
  if (!outcome->verdict) {
    const Agreement agreement = judge_outputs(check);
    return MAX(agreement, AGREEMENT_UNKNOWN);
  }
  if (!is_fault(outcome->verdict) || may_be_speculated(check)) return AGREEMENT_UNKNOWN;
  explain_verdict(check);
  return blame_target(check);
}

/* No step may make an output depend on order. */
static bool has_gained_order_dependence(const Check *check) {
  if (has_order_dependent_output(&check->seed->outcome)) return false;
  FOR_EACH (const Output, output, check->other.outcome.outputs) {
    if (!output->order_dependent || output->irrelevant) continue;
    text_format(check->explanation, "another result at %s, in another order of the invocations\n",
                site_phrase(&output->site).text);
    return true;
  }
  return false;
}

static Agreement judge_variant(Check *check) {
  const Outcome *outcome = &check->other.outcome;
  if (!outcome->verdict) {
    return has_gained_order_dependence(check) ? DISAGREES : judge_outputs(check);
  }
  explain_verdict(check);
  const bool is_endless = outcome->verdict == VERDICT_OUT_OF_BUDGET &&
                          is_trapped(check->other.request.module, outcome->culprit);
  return is_endless || is_fault(outcome->verdict) ? DISAGREES : AGREEMENT_UNKNOWN;
}

static Agreement check_entry_point(Check check, RunRequest request) {
  request.budget = budget_after(check.seed->outcome.executed);
  run_entry_point(check.runner, request, &check.other, NULL);
  const Agreement agreement = is_variant(&check) ? judge_variant(&check) : judge_compiled(&check);
  entry_run_free(&check.other);
  entry_run_free(&check.input);
  return agreement;
}

/* The request lacks an entry point and a budget. */
static Agreement check_entry_points(Expectation *expectation, RunRequest request,
                                    const Module *source, Text *explanation) {
  const Module *seed = &expectation->seed->module;
  Agreement worst = AGREES;
  Text finding = {0};
  for (uint32_t i = 0; i < expectation->run_count; i++) {
    EntryPointRun *expected = &expectation->runs[i];
    if (expected->outcome.verdict) continue;
    finding.count = 0;
    request.entry_point = paired_entry_point(request.module, seed, expected->request.entry_point);
    if (!request.entry_point) text_format(&finding, "this entry point is missing\n");
    const Check check = {&expectation->runner, expected, .source = source, .explanation = &finding};
    const Agreement agreement = request.entry_point ? check_entry_point(check, request) : DISAGREES;
    if (agreement == AGREES) continue;
    text_format(explanation, "%s: %s", entry_point_phrase(seed, expected->request.entry_point).text,
                finding.items);
    worst = MAX(worst, agreement);
  }
  ARRAY_FREE(finding);
  return worst;
}

Agreement check_variant(Expectation *expectation, const Variant *variant, Text *explanation) {
  Inputs inputs = borrow_inputs(&expectation->inputs);
  RunnableVariant runnable;
  Error error;
  Agreement agreement = DISAGREES;
  if (runnable_variant_init(&runnable, variant, &inputs, &error)) {
    agreement =
        check_entry_points(expectation, request_for(&runnable, 0, &inputs, 0), NULL, explanation);
  } else {
    text_format(explanation, "%s\n", error.message);
  }
  runnable_variant_free(&runnable);
  inputs_free(&inputs);
  return agreement;
}

Agreement check_compilation(Expectation *expectation, const Module *input, const Module *output,
                            Text *explanation) {
  const Agreement agreement = check_entry_points(
      expectation, (RunRequest){output, 0, &expectation->inputs}, input, explanation);
  FOR_EACH (const SpecValue, value, expectation->inputs.spec_values) {
    if (agreement > AGREEMENT_UNKNOWN && input && has_spec_id(input, value->id) &&
        !has_spec_id(output, value->id)) {
      text_format(explanation, "but the inputs set SpecId %u, which the output has lost\n",
                  value->id);
      return AGREEMENT_UNKNOWN;
    }
  }
  return agreement;
}

Agreement check_module(Expectation *expectation, const Module *module, Text *explanation) {
  return check_compilation(expectation, NULL, module, explanation);
}
