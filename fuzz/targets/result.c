#include "fuzz/targets/result.h"

#include <string.h>

const char *result_name(TestStatus type) {
  static const char *const names[] = {
      [RESULT_PASSED] = "passed",
      [RESULT_FLOAT_ONLY] = "float-only",
      [RESULT_NOT_COMPARED] = "not-compared",
      [RESULT_UNSUPPORTED] = "unsupported",
      [RESULT_CRASH] = "crash",
      [RESULT_HANG] = "hang",
      [RESULT_REJECTED] = "rejected",
      [RESULT_INVALID_OUTPUT] = "invalid-output",
      [RESULT_WRONG_RESULT] = "wrong-result",
  };
  return names[type];
}

ResourceRules rule_with_signature(const Signature *signature) {
  for (ResourceRule rule = 0; rule < RULE_COUNT; rule++) {
    if (strcmp(signature->text, violation_phrase(rule)) == 0) return 1U << rule;
  }
  return 0;
}

void result_free(Result *result) {
  ARRAY_FREE(result->actual);
  ARRAY_FREE(result->command);
  ARRAY_FREE(result->output);
  *result = (Result){0};
}
