#include "fuzz/campaign/diagnosis/cause.h"

Name name_cause(const Reproducer *reproducer, const Needs *needs) {
  Text key = {0};
  /* A pass that fails only after another has a bug of another sort. Without passes, a recipe is a
   * language or a device. */
  const char *recipe = text_string(&reproducer->failure.recipe);
  text_format(&key, "%s %s ",
              *reproducer->pass.text && !strchr(recipe, ' ') ? reproducer->pass.text : recipe,
              result_name(reproducer->failure.type));
  const size_t start = key.count;
  describe_needs(needs, &key);
  const Name name = key.count > start || *reproducer->pass.text
                        ? hashed_name(reproducer->failure.target->name, CAUSE_WORD, key.items)
                        : (Name){0};
  ARRAY_FREE(key);
  return name;
}

Name cause_of(const FailingVariant *failing) {
  return failing->is_reduced_in_full ? name_cause(&failing->reduced, &failing->needs) : (Name){0};
}

enum { LONGEST_NEEDS = 60 };

static const char *verb_for(const Reproduction *failure) {
  switch (failure->type) {
    case RESULT_FLOAT_ONLY: return "changes results by no more than rounding can explain";
    case RESULT_NOT_COMPARED: return "gives results that could not be compared";
    case RESULT_UNSUPPORTED: return "does not support a valid module";
    case RESULT_CRASH: return "crashes";
    case RESULT_HANG: return "runs";
    case RESULT_REJECTED: return "fails";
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
  Text needs = {0};
  describe_needs(&failing->needs, &needs);
  if (needs.count && needs.count <= LONGEST_NEEDS) text_format(&title, " on %s", needs.items);
  ARRAY_FREE(needs);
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
