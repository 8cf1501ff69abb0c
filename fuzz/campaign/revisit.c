#include "fuzz/campaign/revisit.h"

#include "fuzz/campaign/diagnosis/wrong_result.h"
#include "fuzz/campaign/finding/description.h"
#include "fuzz/campaign/minimize_failure.h"
#include "fuzz/campaign/record.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/oracle/user_inputs.h"

/* A wrong result that goes by its seed may be any bug. */
static bool awaits_minimizing(const CampaignConfig *config, const LedgerEntry *entry) {
  return config->minimizes && !entry->minimized &&
         (entry->novelty != NOVELTY_KNOWN || starts_with(entry->key, UNREDUCED_SIGNATURE));
}

bool needs_revisit(const CampaignConfig *config, const LedgerEntry *entry) {
  return entry->category == CATEGORY_FINDING && !entry->was_revisited &&
         (!*entry->key || awaits_minimizing(config, entry)) && target_named(config, entry->target);
}

/* The target knows nothing of what a wrong result's or a hang's finding goes by. */
static void pursue(Reproduction *reproduction, StoredFailure failure) {
  const bool is_wrong_result = failure.type == RESULT_WRONG_RESULT;
  reproduction->type = failure.type;
  reproduction->setup.ignores_results = !is_wrong_result;
  reproduction->signature =
      literal_signature(is_wrong_result ? WRONG_RESULT_SIGNATURE : failure.signature);
  char *pass = strstr(reproduction->signature.text, HANGING_PASS);
  if (pass && failure.type == RESULT_HANG) *pass = '\0';
  set_recipe(reproduction, failure.recipe);
}

static Reproduction reproduction_of(const Task *task, const LedgerEntry *entry,
                                    Expectation *expectation) {
  Reproduction reproduction = {{task->workspace, task->config->limits, expectation},
                               target_named(task->config, entry->target)};
  StoredFailure failure = {entry->recipe, .signature = *entry->key ? entry->key : entry->signature};
  result_named(entry->type, &failure.type);
  pursue(&reproduction, failure);
  return reproduction;
}

static const char *file_of(const LedgerEntry *entry, const char *name, Text *path) {
  path->count = 0;
  text_format(path, "%s/%s/%s", entry->campaign, entry->folder, name);
  return path->items;
}

/* Takes up the module that an earlier run has reduced, if it still fails. */
static void load_reduced(FailingVariant *failing, const LedgerEntry *entry) {
  if (entry->instructions >= instruction_count(&failing->growth.variant.module)) return;
  Reproducer *reduced = &failing->reduced;
  Environment environment = failing->sequence->environment;
  Description description;
  Text path = {0};
  Error ignored;
  *reduced = reproducer_of(&failing->reproduction, &(Words){0});
  if (read_description(&description, file_of(entry, ".", &path), &ignored) &&
      !description.is_of_format_1) {
    pursue(&reduced->failure, description.reproducer);
  }
  if (!load_module(file_of(entry, REPRODUCER_NAME, &path), &environment, &reduced->module,
                   &ignored) ||
      !fails_again(failing, &reduced->failure, &reduced->module)) {
    reduced->module.count = 0;
  }
  description_free(&description);
  ARRAY_FREE(path);
}

/* In another version of the tool, another failure on the same module may well be another bug. */
static void learn_signature(FailingVariant *failing) {
  Reproduction *reproduction = &failing->reproduction;
  if (reproduction->type == RESULT_HANG ||
      strcmp(failing->version, reproduction->target->version) != 0) {
    return;
  }
  Result result = {0};
  Error error;
  if (!reproduce(reproduction, &failing->growth.words, &result, &error)) {
    task_fail(failing->task, &error);
  } else if (result.type == reproduction->type) {
    reproduction->signature = result.signature;
  }
  result_free(&result);
}

static void revisit(FailingVariant *failing, const LedgerEntry *entry) {
  const CampaignConfig *config = failing->task->config;
  const bool is_wrong_result = failing->reproduction.type == RESULT_WRONG_RESULT;
  const bool minimizes = awaits_minimizing(config, entry);
  if (!*entry->key) learn_signature(failing);
  failing->signature = failing->reproduction.type == RESULT_HANG && *entry->key
                           ? literal_signature(entry->key)
                           : failing->reproduction.signature;
  if (minimizes || is_wrong_result) {
    load_reduced(failing, entry);
    minimize_failure(failing, config->minimize_seconds);
  }
  if (is_wrong_result) name_wrong_result(failing);
  if (failing->fault_type) {
    report_unsound(failing);
  } else if (minimizes && failing->result.type != RESULT_PASSED) {
    report_case(failing, CATEGORY_FINDING);
  } else if (!*entry->key) {
    LedgerEntry revision = *entry;
    revision.key = failing->signature.text;
    revision.folder = "";
    task_report(failing->task, revision);
  }
}

static void revisit_on(Task *task, const LedgerEntry *entry, const Sequence *sequence,
                       const Variant *seed, const Inputs *inputs) {
  Expectation expectation;
  expectation_init_on(&expectation, seed, inputs, SET_BUDGET);
  Reproduction reproduction = reproduction_of(task, entry, &expectation);
  FailingVariant failing;
  failing_variant_init(&failing, task, sequence, &reproduction, &sequence->steps);
  failing.seed_name = entry->seed;
  failing.version = entry->version;
  revisit(&failing, entry);
  failing_variant_free(&failing);
  ARRAY_FREE(reproduction.recipe);
  expectation_free(&expectation);
}

void revisit_finding(Task *task, const LedgerEntry *entry) {
  Text path = {0};
  Text warnings = {0};
  Sequence sequence = {0};
  Variant seed = {0};
  SeedInputs inputs = {0};
  Error error;
  task_start_activity(task, ACTIVITY_MINIMIZING, NULL);
  /* Someone may have moved the folder away. The next case then makes it again. */
  if (load_sequence(&sequence, file_of(entry, VARIANT_STEM BINARY_SEQUENCE_EXTENSION, &path), NULL,
                    NULL, &error) &&
      sequence_start(&sequence, &seed, &warnings, &error)) {
    if (load_seed_inputs(&inputs, NULL, path.items, &seed, &error)) {
      revisit_on(task, entry, &sequence, &seed, &inputs.inputs);
    } else {
      task_fail(task, &error);
    }
  }
  seed_inputs_free(&inputs);
  variant_free(&seed);
  sequence_free(&sequence);
  ARRAY_FREE(warnings);
  ARRAY_FREE(path);
}
