/* Runs a program several times, in the ways that must not or may change its outputs. */
#include "run/reference/reference.h"

#include <math.h>

#include "run/difference.h"
#include "run/reference/machine.h"

enum { ROUNDINGS = 8 };

typedef void Annotator(Output *output, const Output *other);

/* Shows `annotate` each relevant output that differs in the other run, or is absent there. One
 * that only the other run has is added to the outcome. */
static void annotate_differences(Outcome *outcome, const Outcome *other, Annotator *annotate) {
  Outcome merged = {0};
  for (Pairing pairing = {{outcome, other}}; next_pair(&pairing);) {
    Output output = pairing.outputs[0];
    output.irrelevant |= pairing.outputs[1].irrelevant;
    const bool both = pairing.present[0] && pairing.present[1];
    if (!output.irrelevant && (!both || output.bits != pairing.outputs[1].bits)) {
      annotate(&output, both ? &pairing.outputs[1] : NULL);
    }
    ARRAY_PUSH(merged.outputs, output);
  }
  ARRAY_FREE(outcome->outputs);
  outcome->outputs = merged.outputs;
}

/* The last bits of a float sum depend on the order too, but that excuses no other value. */
static void mark_order_dependent(Output *output, const Output *other) {
  output->order_dependent |= !other || excess(output, other) > 0;
}

static void widen_spread(Output *output, const Output *other) {
  const uint32_t width = output->numeric.width;
  const double change =
      other && output->numeric.kind == FLOATING
          ? fabs(float_from_bits(output->bits, width) - float_from_bits(other->bits, width))
          : INFINITY;
  output->spread = isnan(change) ? INFINITY : fmax(output->spread, change);
}

/* `fair` is from the run that gave the outcome. */
static void try_order(Program *program, Mode mode, const Contention *fair, Outcome *outcome) {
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
    annotate_differences(outcome, &other, mark_order_dependent);
  }
  outcome_free(&other);
}

/* Without atomics and without races, every order gives the same. */
static void try_other_orders(Program *program, Mode mode, const Contention *fair,
                             Outcome *outcome) {
  const bool is_worthwhile[] = {[INTERLEAVED] = fair->ran_atomics,
                                [FORWARDS] = fair->polls && fair->gave_way,
                                [BACKWARDS] = fair->ran_atomics,
                                [PREEMPTED] = fair->polls != 0};
  for (mode.schedule = INTERLEAVED; mode.schedule <= PREEMPTED; mode.schedule++) {
    if (is_worthwhile[mode.schedule]) try_order(program, mode, fair, outcome);
  }
  mode.schedule = IN_TURN;
  for (uint32_t i = 0; fair->polls && i < fair->signal_count; i++) {
    mode.stall = fair->signals[i];
    try_order(program, mode, fair, outcome);
  }
}

static void try_scrambling(Program *program, Mode mode, Outcome *outcome) {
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

static Mode plain_mode(const Job *job) {
  return (Mode){.budget = job->budget ? job->budget : DEFAULT_BUDGET,
                .overlooks_races = job->overlooks_races};
}

void run_reference(const Job *job, Outcome *outcome) {
  const Claims *claims = job->claims;
  Program program;
  if (program_init(&program, job, outcome)) {
    const Contention contention = run_program(&program, plain_mode(job), outcome);
    try_other_orders(&program, plain_mode(job), &contention, outcome);
    if (!outcome->verdict && claims &&
        (claims->irrelevant_values.count || claims->irrelevant_pointees.count)) {
      try_scrambling(&program, plain_mode(job), outcome);
    }
  }
  program_free(&program);
}

void measure_sensitivity(const Job *job, Outcome *outcome) {
  Program program;
  Outcome other = {0};
  Mode mode = plain_mode(job);
  const bool ready = program_init(&program, job, &other);
  for (mode.rounding = ROUNDING_UP; ready && mode.rounding <= ROUNDINGS; mode.rounding++) {
    run_program(&program, mode, &other);
    outcome->wholly_sensitive |= other.verdict != VERDICT_DEFINED;
    if (!other.verdict) annotate_differences(outcome, &other, widen_spread);
    outcome_free(&other);
  }
  program_free(&program);
}
