#include "fuzz/campaign/diagnosis/wrong_result.h"

#include <stdio.h>

#include "fuzz/campaign/finding/name.h"
#include "fuzz/engine/synthesis/synthesize.h"

#define NEEDS_WORD " on "

Signature reduced_signature(const Reproducer *reduced, const Needs *needs) {
  Text name = {0};
  const char *pass = reduced->pass.text;
  const char *culprit =
      default_recipe(reduced->failure.target) ? pass : text_string(&reduced->failure.recipe);
  text_format(&name, WRONG_RESULT_SIGNATURE);
  if (*culprit) text_format(&name, " from %s", culprit);
  text_format(&name, NEEDS_WORD "%s", needs->operations.count ? "" : "loads and stores");
  describe_operations(needs, &name);
  Signature signature;
  snprintf(signature.text, sizeof signature.text, "%s", name.items);
  ARRAY_FREE(name);
  return signature;
}

Signature unreduced_signature(const char *seed) {
  Signature signature;
  snprintf(signature.text, sizeof signature.text, UNREDUCED_SIGNATURE "%.*s",
           (int)family_name_length(base_name(seed)), base_name(seed));
  return signature;
}

void name_wrong_result(FailingVariant *failing) {
  failing->signature = failing->is_reduced_in_full
                           ? reduced_signature(&failing->reduced, &failing->needs)
                           : unreduced_signature(failing->seed_name);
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
