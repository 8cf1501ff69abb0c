#include "fuzz/campaign/diagnosis/wrong_result.h"

#include <stdio.h>

#include "fuzz/campaign/finding/name.h"

#define NEEDS_WORD " on "

void name_wrong_result(FailingVariant *failing) {
  Text name = {0};
  text_format(&name, WRONG_RESULT_SIGNATURE);
  if (failing->is_reduced_in_full) {
    const char *pass = failing->reduced.pass.text;
    const char *culprit = *pass ? pass : text_string(&failing->reduced.failure.recipe);
    if (*culprit) text_format(&name, " from %s", culprit);
    text_format(&name, NEEDS_WORD "%s", failing->needs.operation_count ? "" : "loads and stores");
    describe_operations(&failing->needs, &name);
  } else {
    text_format(&name, ", not reduced, of %s", base_name(failing->seed_name));
  }
  snprintf(failing->signature.text, sizeof failing->signature.text, "%s", name.items);
  ARRAY_FREE(name);
}

bool may_be_case_of(const Module *module, const char *signature) {
  const char *needs = strstr(signature, NEEDS_WORD);
  Words present = operations_in(module);
  Arena arena = {0};
  Strings names = {0};
  split_at(needs ? needs : "", ", ", &arena, &names);
  bool has_all = true;
  FOR_EACH (char *const, name, names) {
    Operation operation = 0;
    has_all &= !operation_named(*name, &operation) || words_contain(&present, operation);
  }
  ARRAY_FREE(names);
  arena_free(&arena);
  ARRAY_FREE(present);
  return has_all;
}
