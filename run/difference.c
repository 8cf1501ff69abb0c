#include "run/difference.h"

#include <math.h>

#include "run/cell.h"

Tolerance tolerance_of(uint32_t width) {
  return width == 16   ? (Tolerance){1e-4, 2e-3}
         : width == 32 ? (Tolerance){1e-6, 1e-5}
                       : (Tolerance){1e-12, 1e-9};
}

double value_of_output(const Output *output) {
  const Numeric numeric = output->numeric;
  if (numeric.kind == FLOATING) return float_from_bits(output->bits, numeric.width);
  return numeric.kind == SIGNED ? (double)sign_extend(output->bits, numeric.width)
                                : (double)output->bits;
}

static bool are_floats(const Output *a, const Output *b) {
  return a->numeric.kind == FLOATING && b->numeric.kind == FLOATING &&
         a->numeric.width == b->numeric.width;
}

static bool are_alike(const Output *a, const Output *b) {
  return (a->numeric.width == b->numeric.width && a->bits == b->bits) ||
         (are_floats(a, b) && isnan(value_of_output(a)) && isnan(value_of_output(b)));
}

bool are_within_tolerance(const Output *a, const Output *b) {
  if (are_alike(a, b)) return true;
  const double x = value_of_output(a);
  const double y = value_of_output(b);
  const Tolerance tolerance = tolerance_of(a->numeric.width);
  return are_floats(a, b) && isfinite(x) && isfinite(y) &&
         fabs(x - y) <= tolerance.absolute + tolerance.relative * fmax(fabs(x), fabs(y));
}

void bounds_free(Bounds *bounds) {
  FOR_EACH (Outcome, run, bounds->runs) outcome_free(run);
  ARRAY_FREE(bounds->runs);
  *bounds = (Bounds){0};
}

static Severity severity_of(const Pairing *pairing) {
  const Output *a = &pairing->outputs[0];
  const Output *b = &pairing->outputs[1];
  const bool both = pairing->present[0] && pairing->present[1];
  const bool varies = a->order_dependent || b->order_dependent || a->error > 0 || b->error > 0;
  if (a->irrelevant || b->irrelevant ||
      (both && (varies ? are_within_tolerance(a, b) : are_alike(a, b)))) {
    return DIFFERENCE_NONE;
  }
  return a->order_dependent || b->order_dependent ? DIFFERENCE_ORDER_ONLY : DIFFERENCE_REAL;
}

Severity find_differences(const Outcome *a, const Outcome *b, Differences *differences) {
  Severity greatest = DIFFERENCE_NONE;
  differences->count = 0;
  for (Pairing pairing = {{a, b}}; next_pair(&pairing);) {
    const Severity severity = severity_of(&pairing);
    greatest = MAX(greatest, severity);
    if (!severity) continue;
    ARRAY_PUSH(*differences, (Difference){severity,
                                          {pairing.outputs[0], pairing.outputs[1]},
                                          {pairing.present[0], pairing.present[1]}});
  }
  return greatest;
}

static bool run_allows(const Outcome *run, Trust trust, const Output *found, bool is_present) {
  const Output *expected = find_output(run, &found->site);
  if (!expected) return !is_present || (found->has_initial && found->bits == found->initial);
  if (isinf(expected->error)) return trust != TRUST_FINITE_BOUNDS;
  if (!is_present || expected->numeric.width != found->numeric.width) return false;
  Output same_type = *found;
  same_type.numeric = expected->numeric;
  if (are_alike(expected, &same_type)) return true;
  const double distance = fabs(value_of_output(expected) - value_of_output(&same_type));
  return expected->error > 0 ? distance <= expected->error : expected->either_sign && distance == 0;
}

static bool allows(const Bounds *bounds, Trust trust, const Difference *difference, size_t side) {
  FOR_EACH (const Outcome, run, bounds->runs) {
    if (run_allows(run, trust, &difference->outputs[side], difference->present[side])) return true;
  }
  return bounds->unbounded && trust != TRUST_FINITE_BOUNDS;
}

static Severity excuse(const Bounds *bounds, Trust trust, const Difference *difference) {
  const Output *outputs = difference->outputs;
  const bool is_close = difference->present[0] && difference->present[1] &&
                        are_within_tolerance(&outputs[0], &outputs[1]);
  if (allows(bounds, trust, difference, 0) && allows(bounds, trust, difference, 1)) {
    return is_close ? DIFFERENCE_NONE : DIFFERENCE_FLOAT_ONLY;
  }
  const Output *expected =
      bounds->runs.count ? find_output(bounds->runs.items, &outputs->site) : NULL;
  const bool is_reached =
      !bounds->runs.count || (trust == TRUST_FULLY && expected && expected->error > 0);
  return is_close && is_reached ? DIFFERENCE_NONE : DIFFERENCE_REAL;
}

Severity excuse_differences(const Bounds *bounds, Trust trust, Differences *differences) {
  Severity greatest = DIFFERENCE_NONE;
  uint32_t kept = 0;
  FOR_EACH (Difference, difference, *differences) {
    if (difference->severity == DIFFERENCE_REAL) {
      difference->severity = excuse(bounds, trust, difference);
    }
    greatest = MAX(greatest, difference->severity);
    if (difference->severity) differences->items[kept++] = *difference;
  }
  differences->count = kept;
  return greatest;
}

void copy_annotations(Outcome *outcome, const Outcome *annotated) {
  Outcome merged = {0};
  for (Pairing pairing = {{outcome, annotated}}; next_pair(&pairing);) {
    Output output = pairing.outputs[0];
    output.irrelevant |= pairing.outputs[1].irrelevant;
    output.order_dependent |= pairing.outputs[1].order_dependent;
    output.error = fmaxf(output.error, pairing.outputs[1].error);
    if (pairing.present[0] && pairing.present[1]) ARRAY_PUSH(merged.outputs, output);
  }
  ARRAY_FREE(outcome->outputs);
  outcome->outputs = merged.outputs;
}
