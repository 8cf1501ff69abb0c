/* The capability analysis against both validators and the interpreter, on every seed. */
#include "fuzz/engine/sequence_files.h"
#include "fuzz/oracle/expectation.h"
#include "ir/capabilities.h"
#include "ir/capability_table.h"
#include "ir/validator.h"
#include "tests/support/fixture.h"
#include "tests/support/seeds.h"

typedef struct {
  const char *path;
  Variant variant;
  bool passes_current;
} Seed;

static bool is_valid(const Seed *seed, const Module *module, Error *error) {
  Words words = {0};
  module_write(module, &words);
  const bool valid =
      is_valid_in(module->environment, &words, error) &&
      (!seed->passes_current || current_validator_accepts(&words, module->environment, error));
  ARRAY_FREE(words);
  return valid;
}

static void for_each_seed(void (*check)(const Seed *seed)) {
  Strings paths = list_seeds();
  FOR_EACH (char *const, path, paths) {
    Sequence sequence = {0};
    Seed seed = {*path};
    Text warnings = {0};
    Error error;
    if (!load_seed(&sequence, *path, NULL, &error) ||
        !sequence_start(&sequence, &seed.variant, &warnings, &error)) {
      fail_msg("%s", error.message);
    }
    seed.passes_current = current_validator() &&
                          current_validator_accepts(&sequence.seed, sequence.environment, &error);
    check(&seed);
    ARRAY_FREE(warnings);
    variant_free(&seed.variant);
    sequence_free(&sequence);
  }
  free_paths(&paths);
}

static uint32_t count_missing(const Module *module) {
  CapabilityReport report = report_capabilities(module);
  const uint32_t count = report.missing.count;
  FOR_EACH (const Need, need, report.missing) assert_int_equal(need->certainty, NEED_UNCHECKED);
  capability_report_free(&report);
  return count;
}

static void assert_same_results(const Seed *seed, const Variant *variant) {
  Expectation expectation = {0};
  Text explanation = {0};
  expectation_init_on(&expectation, &seed->variant, &(Inputs){.dispatch = {1}}, 0);
  for (uint32_t i = 0; i < expectation.run_count; i++) {
    if (expectation.runs[i].outcome.verdict != VERDICT_DEFINED) continue;
    if (check_variant(&expectation, variant, &explanation) == AGREES) break;
    fail_msg("%s: %s", seed->path, text_string(&explanation));
  }
  ARRAY_FREE(explanation);
  expectation_free(&expectation);
}

static void check_trimming(const Seed *seed, bool padded) {
  Variant variant = {0};
  Module *module = &variant.module;
  Error error;
  variant_copy(&variant, &seed->variant);
  for (const Enumerant *name = capability_names; padded && name->name; name++) {
    if (!why_not_declarable(module, name->value)) declare_capability(module, name->value);
  }
  if (padded && !is_valid(seed, module, &error)) fail_msg("%s: %s", seed->path, error.message);
  const uint32_t missing = count_missing(module);
  Trimmed trimmed = trim_module(module);
  if (trimmed.removed.count || trimmed.extensions.count) {
    if (!is_valid(seed, module, &error)) fail_msg("%s: %s", seed->path, error.message);
    assert_int_equal(count_missing(module), missing);
    if (!padded) assert_same_results(seed, &variant);
  }
  trimmed_free(&trimmed);
  trimmed = trim_module(module);
  if (trimmed.removed.count || trimmed.extensions.count) fail_msg("%s: trimmed twice", seed->path);
  variant_free(&variant);
}

static void check_both_trimmings(const Seed *seed) {
  check_trimming(seed, false);
  check_trimming(seed, true);
}

static void trimming_keeps_a_seed_valid_even_after_adding_all_that_can_be(void **state) {
  (void)state;
  for_each_seed(check_both_trimmings);
}

static void check_needed(const Seed *seed) {
  CapabilityReport report = report_capabilities(&seed->variant.module);
  Module module = {0};
  FOR_EACH (CapabilityUse, use, report.uses) {
    if (use->status != CAPABILITY_NEEDED || use->certainty != NEED_CHECKED) continue;
    module_copy(&module, &seed->variant.module);
    FOR_EACH_IN_SECTION (handle, &module, SECTION_CAPABILITIES) module_remove(&module, handle);
    FOR_EACH (const CapabilityUse, other, report.uses) {
      if (other->capability != use->capability) declare_capability(&module, other->capability);
    }
    Error error;
    if (!has_capability(&module, use->capability) && is_valid(seed, &module, &error)) {
      fail_msg("%s is valid without %s, though %s needs it", seed->path,
               enumerant_name(capability_names, use->capability), use->cause);
    }
  }
  module_free(&module);
  capability_report_free(&report);
}

static void a_validator_misses_what_is_called_needed_and_checked(void **state) {
  (void)state;
  for_each_seed(check_needed);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(trimming_keeps_a_seed_valid_even_after_adding_all_that_can_be),
      cmocka_unit_test(a_validator_misses_what_is_called_needed_and_checked),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
