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

bool result_named(const char *name, TestStatus *type) {
  for (*type = RESULT_PASSED; strcmp(result_name(*type), name) != 0; ++*type) {
    if (*type == RESULT_WRONG_RESULT) return false;
  }
  return true;
}

ResourceRules rule_with_signature(const Signature *signature) {
  for (ResourceRule rule = 0; rule < RULE_COUNT; rule++) {
    if (strcmp(signature->text, violation_phrase(rule)) == 0) return 1U << rule;
  }
  return 0;
}

bool is_out_of_time(TestStatus type, const Signature *signature) {
  return type == RESULT_HANG && starts_with(signature->text, OUT_OF_TIME_SIGNATURE);
}

Result result_copy(const Result *result) {
  Result copy = *result;
  copy.actual = copy.command = copy.output = (Text){0};
  text_append(&copy.output, result->output.items, result->output.count);
  text_format(&copy.actual, "%s", text_string(&result->actual));
  text_format(&copy.command, "%s", text_string(&result->command));
  return copy;
}

void result_free(Result *result) {
  ARRAY_FREE(result->actual);
  ARRAY_FREE(result->command);
  ARRAY_FREE(result->output);
  *result = (Result){0};
}
