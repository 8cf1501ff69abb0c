/* Minimizing starts from a finding's folder, so it is the same at once and after a restart. */
#include <stdio.h>
#include <string.h>

#include "fuzz/campaign/record.h"
#include "fuzz/campaign/work.h"
#include "fuzz/engine/sequence_files.h"

static Pursuit pursuit_of(const Task *task, const Entry *entry, Expectation *expectation) {
  Pursuit pursuit = {{task->workspace, task->plan->limits, expectation},
                     target_named(task->plan, entry->target),
                     .type = RESULT_CRASH};
  while (pursuit.type < RESULT_WRONG_RESULT &&
         strcmp(result_name(pursuit.type), entry->type) != 0) {
    pursuit.type++;
  }
  pursuit.exam.ignores_results = pursuit.type != RESULT_WRONG_RESULT;
  /* A wrong result's finding goes by its kinds, which the target knows nothing of. */
  snprintf(pursuit.signature.text, sizeof pursuit.signature.text, "%s",
           pursuit.type == RESULT_WRONG_RESULT ? WRONG_RESULT_SIGNATURE : entry->signature);
  text_format(&pursuit.recipe, "%s", entry->recipe);
  return pursuit;
}

static void minimize_from(Task *task, const Entry *entry, const Sequence *sequence,
                          const Variant *seed) {
  Expectation expectation;
  expectation_init(&expectation, seed);
  Pursuit pursuit = pursuit_of(task, entry, &expectation);

  Sighting sighting;
  sighting_init(&sighting, task, sequence, &pursuit, &sequence->steps);
  sighting.seed_name = entry->seed;
  sighting.signature.count = 0;
  text_format(&sighting.signature, "%s", entry->signature);
  minimize(&sighting);
  if (sighting.fault_type) {
    report_unsound(&sighting);
  } else if (sighting.result.type != RESULT_PASSED) {
    report_finding(&sighting, true);
  }
  sighting_free(&sighting);
  ARRAY_FREE(pursuit.recipe);
  expectation_free(&expectation);
}

void minimize_finding(Task *task, const Entry *entry) {
  Text path = {0};
  Text warnings = {0};
  Sequence sequence = {0};
  Variant seed = {0};
  Error error;
  task_turn_to(task, ACTIVITY_MINIMIZING, NULL);
  text_format(&path, "%s/%s/" VARIANT_STEM BINARY_SEQUENCE_EXTENSION, task->plan->folder,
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
