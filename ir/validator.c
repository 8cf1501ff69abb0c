#include "ir/validator.h"

#include <ctype.h>
#include <string.h>

#include "ir/source_language.h"

bool validator_init(Validator *validator, Environment environment) {
  *validator = (Validator){0};
  spv_target_env target = SPV_ENV_UNIVERSAL_1_0;
  if (!spvParseTargetEnv(environment.target->name, &target)) return false;
  *validator = (Validator){spvContextCreate(target), spvValidatorOptionsCreate()};
  /* Friendly names cost another parse of the module, and facts and steps go by number. */
  spvValidatorOptionsSetFriendlyNames(validator->options, false);
  for (uint32_t i = 0; relaxations[i].flag; i++) {
    if (environment.relaxed >> i & 1) relaxations[i].enable(validator->options, true);
  }
  return true;
}

void validator_free(Validator *validator) {
  spvValidatorOptionsDestroy(validator->options);
  spvContextDestroy(validator->context);
  *validator = (Validator){0};
}

bool validator_accepts(const Validator *validator, const Words *module, Error *error) {
  if (!validator->context) return FAIL(error, "SPIRV-Tools does not know this environment");
  Words copy = {0};
  const Words *hidden = hide_recent_languages(module, &copy);
  spv_const_binary_t binary = {hidden->items, hidden->count};
  spv_diagnostic diagnostic = NULL;
  const spv_result_t result =
      spvValidateWithOptions(validator->context, validator->options, &binary, &diagnostic);
  ARRAY_FREE(copy);
  if (result != SPV_SUCCESS) return fail_with_diagnostic(diagnostic, error);
  spvDiagnosticDestroy(diagnostic);
  return true;
}

bool is_valid_in(Environment environment, const Words *module, Error *error) {
  Validator validator;
  validator_init(&validator, environment);
  const bool valid = validator_accepts(&validator, module, error);
  validator_free(&validator);
  return valid;
}

bool fail_with_diagnostic(spv_diagnostic diagnostic, Error *error) {
  const char *message = diagnostic ? diagnostic->error : "SPIRV-Tools gave no reason";
  size_t length = strlen(message);
  while (length && isspace((unsigned char)message[length - 1])) length--;
  error_set(error, "%.*s", (int)length, message);
  spvDiagnosticDestroy(diagnostic);
  return false;
}
