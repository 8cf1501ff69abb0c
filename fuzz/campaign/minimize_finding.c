#include "fuzz/campaign/minimize_finding.h"

#include <stdio.h>
#include <string.h>

#include "fuzz/campaign/record.h"
#include "fuzz/engine/sequence_files.h"

static Reproduction reproduction_of(const Task *task, const LedgerEntry *entry,
                                    Expectation *expectation) {
  Reproduction reproduction = {{task->workspace, task->config->limits, expectation},
                               target_named(task->config, entry->target),
                               .type = RESULT_CRASH};
  while (reproduction.type < RESULT_WRONG_RESULT &&
         strcmp(result_name(reproduction.type), entry->type) != 0) {
    reproduction.type++;
  }
  reproduction.setup.ignores_results = reproduction.type != RESULT_WRONG_RESULT;
  /* A wrong result's finding goes by its kinds, which the target knows nothing of. */
  snprintf(reproduction.signature.text, sizeof reproduction.signature.text, "%s",
           reproduction.type == RESULT_WRONG_RESULT ? WRONG_RESULT_SIGNATURE : entry->signature);
  text_format(&reproduction.recipe, "%s", entry->recipe);
  return reproduction;
}

static void minimize_from(Task *task, const LedgerEntry *entry, const Sequence *sequence,
                          const Variant *seed) {
  Expectation expectation;
  expectation_init(&expectation, seed);
  Reproduction reproduction = reproduction_of(task, entry, &expectation);

  FailingVariant failing;
  failing_variant_init(&failing, task, sequence, &reproduction, &sequence->steps);
  failing.seed_name = entry->seed;
  failing.signature.count = 0;
  text_format(&failing.signature, "%s", entry->signature);
  failing.essential_kinds = entry->essential_kinds;
  minimize(&failing);
  if (failing.fault_type) {
    report_unsound(&failing);
  } else if (failing.result.type != RESULT_PASSED) {
    report_finding(&failing, true);
  }
  failing_variant_free(&failing);
  ARRAY_FREE(reproduction.recipe);
  expectation_free(&expectation);
}

void minimize_finding(Task *task, const LedgerEntry *entry) {
  Text path = {0};
  Text warnings = {0};
  Sequence sequence = {0};
  Variant seed = {0};
  Error error;
  task_start_activity(task, ACTIVITY_MINIMIZING, NULL);
  text_format(&path, "%s/%s/" VARIANT_STEM BINARY_SEQUENCE_EXTENSION, task->config->folder,
              entry->folder);
  /* Someone may have moved the folder away. The finding then stays as it is. */
  if (load_sequence(&sequence, path.items, NULL, NULL, &error) &&
      sequence_start(&sequence, &seed, &warnings, &error)) {
    minimize_from(task, entry, &sequence, &seed);
  }
  variant_free(&seed);
  sequence_free(&sequence);
  ARRAY_FREE(warnings);
  ARRAY_FREE(path);
}
