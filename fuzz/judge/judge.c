#include "fuzz/judge/judge.h"

Severity judge_outcomes(const Job jobs[2], Outcome outcomes[2], Differences *differences) {
  const Severity severity = find_differences(&outcomes[0], &outcomes[1], differences);
  if (severity != DIFFERENCE_REAL) return severity;
  for (size_t i = 0; i < 2; i++) measure_sensitivity(&jobs[i], &outcomes[i]);
  return find_differences(&outcomes[0], &outcomes[1], differences);
}
