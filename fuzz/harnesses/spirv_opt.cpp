/* spirv-opt -O and -Os: a crash, a refusal of a valid module, invalid output or a wrong result. */
#include <spvmorph.h>

#include "optimize.h"
#include "recent_languages.h"

/* What passes say when a module is beyond them. Only the first error counts, up to any name or
 * instruction that it quotes. */
static bool admits_a_limit(const std::string &errors) {
  const std::string reason = errors.substr(0, errors.find_first_of("\n\"%"));
  for (const char *phrase :
       {"Run dead branch elimination", "ID overflow", "nsupported", "not support"}) {
    if (reason.find(phrase) != std::string::npos) return true;
  }
  return false;
}

void spvmorph_test(const SpvmorphVariant *variant) {
  spv_target_env environment;
  if (!spvParseTargetEnv(spvmorph_target_env(variant), &environment)) return;
  size_t word_count = 0;
  const uint32_t *words = spvmorph_words(variant, &word_count);
  std::vector<uint32_t> input(words, words + word_count);
  forget_recent_languages(input.data(), word_count);
  for (const Recipe recipe : {Recipe::PERFORMANCE, Recipe::SIZE}) {
    std::vector<uint32_t> output;
    std::string errors;
    if (optimize(environment, recipe, input.data(), word_count, &output, &errors)) {
      spvmorph_check(variant, output.data(), output.size());
    } else if (!admits_a_limit(errors)) {
      spvmorph_fail(("the optimizer refused a valid module: " + errors).c_str());
    }
  }
}
