#include "run/vulkan/suitability.h"

#include "ir/validator.h"
#include "run/vulkan/requirements.h"

bool is_module_runnable(const Module *module, Outcome *outcome) {
  Environment environment = {.relaxed = relaxations_in_vulkan(module->environment.relaxed)};
  Words words = {0};
  Error error;
  module_write(module, &words);
  const bool valid = environment_set_target(&environment, "vulkan1.3", &error) &&
                     is_valid_in(environment, &words, &error);
  ARRAY_FREE(words);
  return valid || conclude(outcome, VERDICT_UNSUPPORTED, 0,
                           "a module that is not valid for Vulkan: %s", error.message);
}
