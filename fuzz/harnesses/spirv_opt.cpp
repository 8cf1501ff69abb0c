/* spirv-opt's passes: a crash, a refusal of a valid module, invalid output or a wrong result. */
#include <spvmorph.h>

#include <algorithm>
#include <iterator>
#include <sstream>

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

#define IN_SSA_FORM(pass) \
  ("--inline-entry-points-exhaustive --ssa-rewrite --eliminate-dead-code-aggressive " pass)

/* These keep the meaning of any shader. Some come with the passes that give them work. */
static const char *const recipe_words[] = {
    "-O",
    "-Os",
    "--legalize-hlsl",
    "--ccp",
    "--cfg-cleanup",
    "--code-sink",
    "--combine-access-chains",
    "--compact-ids",
    "--convert-local-access-chains",
    "--copy-propagate-arrays",
    "--eliminate-dead-branches",
    "--eliminate-dead-branches --merge-return",
    "--eliminate-dead-code-aggressive",
    "--eliminate-dead-const",
    "--eliminate-dead-functions",
    "--eliminate-dead-inserts",
    "--eliminate-dead-members",
    "--eliminate-dead-variables",
    "--eliminate-local-single-block",
    "--eliminate-local-single-store",
    "--fix-storage-class",
    "--flatten-decorations",
    "--fold-spec-const-op-composite",
    "--freeze-spec-const",
    "--if-conversion",
    "--inline-entry-points-exhaustive",
    "--inline-entry-points-opaque",
    "--local-redundancy-elimination",
    "--loop-invariant-code-motion",
    "--loop-peeling",
    "--loop-unroll",
    "--loop-unswitch",
    "--merge-blocks",
    "--private-to-local",
    "--reduce-load-size",
    "--redundancy-elimination",
    "--remove-duplicates",
    "--remove-unused-interface-variables",
    "--scalar-replacement",
    "--simplify-instructions",
    "--ssa-rewrite",
    "--strength-reduction",
    "--strip-debug",
    "--strip-nonsemantic",
    "--unify-const",
    "--vector-dce",
    "--workaround-1209",
    "--wrap-opkill",
    IN_SSA_FORM("--loop-fission=5"),
    IN_SSA_FORM("--loop-fusion=1000"),
    IN_SSA_FORM("--loop-peeling"),
    IN_SSA_FORM("--loop-unroll-partial=2"),
    nullptr,
};

const char *const *spvmorph_recipe_words(void) { return recipe_words; }

using Flags = std::vector<std::string>;

/* Words that another harness has written may name passes that promise less. */
static std::vector<Flags> recipes_for(const SpvmorphVariant *variant) {
  size_t count = 0;
  const char *const *recipe = spvmorph_recipe(variant, &count);
  Flags flags;
  for (size_t i = 0; i < count; i++) {
    const char *const *end = std::end(recipe_words) - 1;
    if (std::find(recipe_words, end, std::string(recipe[i])) == end) continue;
    std::istringstream word(recipe[i]);
    for (std::string flag; word >> flag;) flags.push_back(flag);
  }
  if (flags.empty()) return {{"-O"}, {"-Os"}};
  return {flags};
}

void spvmorph_test(const SpvmorphVariant *variant) {
  spv_target_env environment;
  if (!spvParseTargetEnv(spvmorph_target_env(variant), &environment)) return;
  size_t word_count = 0;
  const uint32_t *words = spvmorph_words(variant, &word_count);
  std::vector<uint32_t> input(words, words + word_count);
  forget_recent_languages(input.data(), word_count);
  for (const Flags &recipe : recipes_for(variant)) {
    std::vector<uint32_t> output;
    std::string errors;
    if (optimize(environment, recipe, input.data(), word_count, &output, &errors)) {
      spvmorph_check(variant, output.data(), output.size());
    } else if (!admits_a_limit(errors)) {
      spvmorph_fail(("the optimizer refused a valid module: " + errors).c_str());
    }
  }
}
