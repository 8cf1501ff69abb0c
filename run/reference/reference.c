/* Runs a program several times, in the ways that must not or may change its outputs. */
#include "run/reference/reference.h"

#include <float.h>

#include "run/reference/machine.h"

/* Marks each relevant output that differs in the other order, or is absent there. One that only the
 * other order has is added to the outcome. */
static void mark_order_dependence(Outcome *outcome, const Outcome *other) {
  Outcome merged = {0};
  for (Pairing pairing = {{outcome, other}}; next_pair(&pairing);) {
    Output output = pairing.outputs[0];
    output.irrelevant |= pairing.outputs[1].irrelevant;
    const bool both = pairing.present[0] && pairing.present[1];
    if (!output.irrelevant && (!both || output.bits != pairing.outputs[1].bits)) {
      /* The last bits of a float sum depend on the order too, but that excuses no other value. */
      const bool is_close = both && are_within_tolerance(&output, &pairing.outputs[1]);
      output.order_dependent |= !is_close;
      if (is_close) output.error = FLT_MIN;
    }
    ARRAY_PUSH(merged.outputs, output);
  }
  ARRAY_FREE(outcome->outputs);
  outcome->outputs = merged.outputs;
}

/* `fair` is from the run that gave the outcome. */
static void try_order(Program *program, RunMode mode, const Contention *fair, Outcome *outcome) {
  enum { MARGIN = 4 };
  if (outcome->verdict) return;
  Outcome other = {0};
  const Contention contention = run_program(program, mode, &other);
  if (other.verdict == VERDICT_OUT_OF_BUDGET && other.executed / MARGIN > outcome->executed &&
      contention.polls / MARGIN > fair->polls) {
    conclude(outcome, VERDICT_UNDEFINED_BEHAVIOUR, contention.last_poll,
             "spin wait: this loop ends only if another invocation makes progress");
  } else if (other.verdict) {
    conclude(outcome, other.verdict, other.culprit, "%s (in another order of the invocations)",
             other.reason.message);
  } else if (!mode.stall) {
    mark_order_dependence(outcome, &other);
  }
  outcome_free(&other);
}

/* Without atomics and without races, every order gives the same. */
static void try_other_orders(Program *program, RunMode mode, const Contention *fair,
                             Outcome *outcome) {
  const bool is_worthwhile[] = {[INTERLEAVED] = fair->ran_atomics,
                                [FORWARDS] = fair->polls && fair->yielded,
                                [BACKWARDS] = fair->ran_atomics,
                                [PREEMPTED] = fair->polls != 0};
  for (mode.schedule = INTERLEAVED; mode.schedule <= PREEMPTED; mode.schedule++) {
    if (is_worthwhile[mode.schedule]) try_order(program, mode, fair, outcome);
  }
  mode.schedule = ROUND_ROBIN;
  for (uint32_t i = 0; fair->polls && i < fair->signal_count; i++) {
    mode.stall = fair->signals[i];
    try_order(program, mode, fair, outcome);
  }
}

static void try_scrambling(Program *program, RunMode mode, Outcome *outcome) {
  Outcome other = {0};
  mode.scrambling = true;
  run_program(program, mode, &other);
  if (other.verdict) {
    /* A limit of ours is no evidence against a fact. */
    conclude(outcome, is_fault(other.verdict) ? VERDICT_FALSE_FACT : other.verdict, other.culprit,
             "once irrelevant data is scrambled: %s", other.reason.message);
  }
  for (Pairing pairing = {{outcome, &other}}; !outcome->verdict && next_pair(&pairing);) {
    const Output *a = &pairing.outputs[0];
    const Output *b = &pairing.outputs[1];
    if (a->irrelevant || b->irrelevant || a->order_dependent ||
        (pairing.present[0] && pairing.present[1] && a->bits == b->bits)) {
      continue;
    }
    Text site = {0};
    describe_site(&a->site, &site);
    conclude(outcome, VERDICT_FALSE_FACT, 0, "scrambling what facts call irrelevant changes %s",
             text_string(&site));
    ARRAY_FREE(site);
  }
  outcome_free(&other);
}

static RunMode plain_mode(const RunRequest *request) {
  return (RunMode){.lenient = request->lenient,
                   .budget = request->budget ? request->budget : DEFAULT_BUDGET,
                   .ignores_races = request->ignores_races};
}

void run_reference(const RunRequest *request, Outcome *outcome) {
  const Claims *claims = request->claims;
  Program program;
  if (program_init(&program, request, outcome)) {
    const Contention contention = run_program(&program, plain_mode(request), outcome);
    try_other_orders(&program, plain_mode(request), &contention, outcome);
    if (!outcome->verdict && claims &&
        (claims->irrelevant_values.count || claims->irrelevant_pointees.count)) {
      try_scrambling(&program, plain_mode(request), outcome);
    }
  }
  if (outcome->verdict) outcome->outputs.count = 0;
  program_free(&program);
}

/* False if the run has no outputs. */
static bool add_bounded_run(Program *program, RunMode mode, Contention *contention) {
  Outcome run = {0};
  *contention = run_program(program, mode, &run);
  const bool is_defined = !run.verdict;
  if (is_defined) ARRAY_PUSH(mode.bounds->runs, run);
  if (!is_defined) outcome_free(&run);
  return is_defined;
}

static bool writes_memory(const Launch *launch) {
  FOR_EACH (const Resource, resource, launch->resources) {
    if (is_writable(resource)) return true;
  }
  return has_capability(launch->module, SpvCapabilityPhysicalStorageBufferAddresses);
}

/* A device may run a vertex or a fragment more than once, so what a second time changes has no
 * bound. */
static void allow_repeats(Program *program, RunMode mode) {
  Outcome repeated = {0};
  Outcome merged = {0};
  Outcome *once = mode.bounds->runs.items;
  mode.repeats = true;
  mode.budget += MIN(mode.budget, UINT64_MAX - mode.budget);
  run_program(program, mode, &repeated);
  mode.bounds->unbounded |= repeated.verdict != VERDICT_DEFINED;
  for (Pairing pairing = {{once, &repeated}}; next_pair(&pairing);) {
    Output output = pairing.outputs[0];
    if (pairing.present[0] != pairing.present[1] || output.bits != pairing.outputs[1].bits) {
      output.error = INFINITY;
    }
    ARRAY_PUSH(merged.outputs, output);
  }
  outcome_free(&repeated);
  ARRAY_FREE(once->outputs);
  once->outputs = merged.outputs;
}

static void add_bounded_runs(Program *program, RunMode mode) {
  Bounds *bounds = mode.bounds;
  Contention contention;
  mode.rounding = ROUNDING_NEAREST;
  bounds->unbounded |= !add_bounded_run(program, mode, &contention);
  const uint64_t precise_operations = bounds->precise_operations;
  const uint64_t breakdowns = bounds->breakdowns;
  if (!bounds->unbounded && program->stage != STAGE_COMPUTE && program->device.sub_texel_bits &&
      writes_memory(&program->launch)) {
    allow_repeats(program, mode);
  }
  /* An atomic under uncertain control changes what those before it would have read. */
  if (contention.ran_atomics && bounds->may_fault) {
    RunMode backwards = mode;
    backwards.schedule = BACKWARDS;
    bounds->unbounded |= !add_bounded_run(program, backwards, &contention);
  }
  bool is_defined = true;
  for (mode.rounding = ROUNDING_UP; precise_operations && mode.rounding < ROUNDING_ANY;
       mode.rounding++) {
    is_defined &= add_bounded_run(program, mode, &contention);
  }
  if (!is_defined) {
    bounds->may_fault = true;
    bounds->unbounded |= !add_bounded_run(program, mode, &contention);
  }
  bounds->precise_operations = precise_operations;
  bounds->breakdowns = breakdowns;
}

void measure_bounds(const RunRequest *request, Bounds *bounds) {
  Program program;
  Outcome outcome = {0};
  /* Facts are audited on exact values, and one that does not hold of others is no less true. */
  Claims irrelevance = {0};
  RunRequest plain = *request;
  if (request->claims) irrelevance.irrelevant_pointees = request->claims->irrelevant_pointees;
  plain.claims = &irrelevance;
  RunMode mode = plain_mode(request);
  mode.bounds = bounds;
  bounds->unbounded = !program_init(&program, &plain, &outcome);
  if (!bounds->unbounded) add_bounded_runs(&program, mode);
  bounds->may_fault |= bounds->unbounded;
  program_free(&program);
}
