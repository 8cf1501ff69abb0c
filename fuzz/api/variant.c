/* What the public header tells about a variant, whether it is owned or lent. */
#include "fuzz/api/variant.h"

#include "fuzz/api/argument_checks.h"
#include "fuzz/oracle/validator_message.h"
#include "ir/encoding.h"
#include "ir/resource_rules.h"

size_t spvmorph_step_count(const SpvmorphVariant *variant) {
  return variant ? variant->view.growth->steps.count : 0;
}

const uint32_t *spvmorph_words(const SpvmorphVariant *variant, size_t *word_count) {
  if (word_count) *word_count = variant ? variant->view.growth->words.count : 0;
  return variant ? variant->view.growth->words.items : NULL;
}

const char *spvmorph_target_env(const SpvmorphVariant *variant) {
  return variant ? variant->view.prepared->sequence.environment.target->name : NULL;
}

const char *const *spvmorph_recipe(const SpvmorphVariant *variant, size_t *count) {
  const Strings *recipe = variant ? &variant->view.prepared->sequence.recipe : &(Strings){0};
  if (count) *count = recipe->count;
  return (const char *const *)recipe->items;
}

const uint8_t *spvmorph_sequence(const SpvmorphVariant *variant, size_t *size) {
  if (variant && !variant->encoding->count) {
    sequence_encode(&variant->view.prepared->sequence, &variant->view.growth->steps,
                    variant->encoding, NULL);
  }
  if (size) *size = variant ? variant->encoding->count : 0;
  return variant ? (const uint8_t *)variant->encoding->items : NULL;
}

static SpvmorphVerdict compare_results(VariantView view, const Module *output, Error *why) {
  Expectation *expectation = prepared_seed_expectation(view.prepared);
  if (expectation->status != SEED_DEFINED) {
    error_set(why, "the seed has no result to compare with: %s", expectation->reason.message);
    return SPVMORPH_UNKNOWN;
  }
  Text explanation = {0};
  const Agreement agreement =
      check_compilation(expectation, &view.growth->variant.module, output, &explanation);
  if (ends_with(text_string(&explanation), "\n")) {
    text_truncate(&explanation, explanation.count - 1);
  }
  error_set(why, "%s", text_string(&explanation));
  ARRAY_FREE(explanation);
  if (agreement == AGREES) return SPVMORPH_SAME;
  return agreement == DISAGREES ? SPVMORPH_DIFFERENT : SPVMORPH_UNKNOWN;
}

static SpvmorphVerdict judge_valid(VariantView view, const Words *words, Error *why) {
  Module output = {0};
  SpvmorphVerdict verdict = SPVMORPH_UNKNOWN;
  if (module_read(&output, words, view.prepared->sequence.environment, why)) {
    const ResourceRules broken = find_violations(&output, &view.growth->variant.module).rules;
    if (!(broken & NON_UNIFORM_RULES)) verdict = compare_results(view, &output, why);
    if (broken && verdict != SPVMORPH_DIFFERENT) {
      error_set(why, "%s", violation_phrase(first_rule(broken)));
      verdict = SPVMORPH_INVALID;
    }
  }
  module_free(&output);
  return verdict;
}

static SpvmorphVerdict compare(VariantView view, const void *bytes, size_t size, Error *why) {
  if (!bytes || !is_spirv_binary(bytes, size)) {
    error_set(why, bytes && size ? "the output does not start with SPIR-V's magic number"
                                 : "the output is empty");
    return SPVMORPH_INVALID;
  }
  Words output = {0};
  Error problem;
  SpvmorphVerdict verdict = SPVMORPH_INVALID;
  if (decode_module(bytes, size, &view.prepared->sequence.environment, &output, &problem)) {
    verdict = judge_valid(view, &output, why);
  } else {
    error_set(why, "%s", validator_words(problem.message));
    const char *doubt = doubt_about_rejection(why->message);
    if (doubt) {
      error_add_context(why, "%s", doubt);
      verdict = SPVMORPH_UNKNOWN;
    }
  }
  ARRAY_FREE(output);
  return verdict;
}

SpvmorphVerdict spvmorph_compare(const SpvmorphVariant *variant, const uint32_t *output,
                                 size_t word_count, SpvmorphError *why) {
  Error reason = {"the variant is null"};
  const SpvmorphVerdict verdict =
      variant ? compare(variant->view, output, word_count * sizeof *output, &reason)
              : SPVMORPH_UNKNOWN;
  export_error(&reason, why);
  return verdict;
}
