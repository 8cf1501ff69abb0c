#include "fuzz/campaign/diagnosis/cause.h"

Name name_cause(const Reproducer *reproducer, const Needs *needs) {
  Text key = {0};
  describe_operations(needs, &key);
  const Name name = hashed_name(reproducer->failure.target->name, CAUSE_WORD, text_string(&key));
  ARRAY_FREE(key);
  return name;
}

Name cause_of(const FailingVariant *failing) {
  return failing->is_reduced_in_full ? name_cause(&failing->reduced, &failing->needs) : (Name){0};
}

enum { OPERATIONS_IN_TITLE = 3 };

static const char *verb_for(const Reproduction *failure) {
  switch (failure->type) {
    case RESULT_FLOAT_ONLY: return "changes results by no more than rounding can explain";
    case RESULT_NOT_COMPARED: return "gives results that could not be compared";
    case RESULT_UNSUPPORTED: return "does not support a valid module";
    case RESULT_CRASH: return "crashes";
    case RESULT_HANG: return "runs";
    case RESULT_REJECTED: return "rejects a valid module";
    case RESULT_INVALID_OUTPUT: return "gives invalid output";
    default: return "gives a wrong result";
  }
}

const char *title_of(const FailingVariant *failing, Arena *arena) {
  const Reproduction *failure = failure_of_smallest(failing);
  const char *signature = failure->signature.text;
  const char *pass = is_reduced(failing) ? failing->reduced.pass.text : "";
  Text title = {0};
  text_format(&title, "%s%s%s %s", failure->target->name, *pass ? " " : "", pass,
              verb_for(failure));
  if (failure->type == RESULT_HANG) text_format(&title, " %s", signature);
  const Needs *needs = &failing->needs;
  const bool has_message =
      failure->type == RESULT_REJECTED || failure->type == RESULT_INVALID_OUTPUT;
  if (!has_message && needs->operation_count && needs->operation_count <= OPERATIONS_IN_TITLE) {
    text_format(&title, " on ");
    describe_operations(needs, &title);
  }
  if (failure->type != RESULT_HANG && failure->type != RESULT_WRONG_RESULT &&
      failure->type != RESULT_FLOAT_ONLY) {
    /* A crash's callers are in the report. */
    const char *caller = failure->type == RESULT_CRASH ? strstr(signature, " < ") : NULL;
    text_format(&title, ": %.*s", (int)(caller ? (size_t)(caller - signature) : strlen(signature)),
                signature);
  }
  const char *kept = arena_string(arena, title.items);
  ARRAY_FREE(title);
  return kept;
}
