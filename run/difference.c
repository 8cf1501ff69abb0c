#include "run/difference.h"

#include <math.h>

#include "run/cell.h"

/* A few runs with other roundings see only part of what rounding can do. */
static const double spread_margin = 4;

Tolerance tolerance_of(uint32_t width) {
  return width == 16   ? (Tolerance){1e-4, 2e-3}
         : width == 32 ? (Tolerance){1e-6, 1e-5}
                       : (Tolerance){1e-12, 1e-9};
}

double excess(const Output *a, const Output *b) {
  if (a->numeric.width != b->numeric.width) return INFINITY;
  if (a->bits == b->bits) return 0;
  if (a->numeric.kind != FLOATING || b->numeric.kind != FLOATING) return INFINITY;
  const double x = float_from_bits(a->bits, a->numeric.width);
  const double y = float_from_bits(b->bits, b->numeric.width);
  if (isnan(x) && isnan(y)) return 0;
  if (!isfinite(x) || !isfinite(y)) return INFINITY;
  const Tolerance tolerance = tolerance_of(a->numeric.width);
  return fmax(fabs(x - y) - tolerance.absolute - tolerance.relative * fmax(fabs(x), fabs(y)), 0);
}

static Severity severity_of(const Pairing *pairing) {
  const Output *a = &pairing->outputs[0];
  const Output *b = &pairing->outputs[1];
  const double distance = pairing->present[0] && pairing->present[1] ? excess(a, b) : INFINITY;
  if (distance == 0 || a->irrelevant || b->irrelevant) return DIFFERENCE_NONE;
  if (a->order_dependent || b->order_dependent) return DIFFERENCE_ORDER_ONLY;
  const bool explained = pairing->outcomes[0]->wholly_sensitive ||
                         pairing->outcomes[1]->wholly_sensitive ||
                         distance <= spread_margin * (a->spread + b->spread);
  return explained ? DIFFERENCE_FLOAT_ONLY : DIFFERENCE_REAL;
}

Severity find_differences(const Outcome *a, const Outcome *b, Differences *differences) {
  Severity greatest = DIFFERENCE_NONE;
  if (differences) differences->count = 0;
  for (Pairing pairing = {{a, b}}; next_pair(&pairing);) {
    const Severity severity = severity_of(&pairing);
    greatest = MAX(greatest, severity);
    if (!severity || !differences) continue;
    ARRAY_PUSH(*differences, (Difference){severity,
                                          {pairing.outputs[0], pairing.outputs[1]},
                                          {pairing.present[0], pairing.present[1]}});
  }
  return greatest;
}

void borrow_annotations(Outcome *outcome, const Outcome *annotated) {
  Outcome merged = {0};
  for (Pairing pairing = {{outcome, annotated}}; next_pair(&pairing);) {
    Output output = pairing.outputs[0];
    output.irrelevant |= pairing.outputs[1].irrelevant;
    output.order_dependent |= pairing.outputs[1].order_dependent;
    output.spread = fmax(output.spread, pairing.outputs[1].spread);
    if (pairing.present[0]) ARRAY_PUSH(merged.outputs, output);
  }
  ARRAY_FREE(outcome->outputs);
  outcome->outputs = merged.outputs;
  outcome->wholly_sensitive |= annotated->wholly_sensitive;
}
