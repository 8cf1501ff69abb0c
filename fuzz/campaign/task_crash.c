#include "fuzz/campaign/task_crash.h"

#include <stdio.h>

#include "base/command_line.h"
#include "fuzz/campaign/record.h"

static void report_without_files(Task *task, const char *seed, const char *cause,
                                 const char *subject) {
  Text message = {0};
  text_format(&message, "%s while %s\n%s", cause, activity_name(task->output->activity), subject);
  const Signature signature = message_signature(message.items);
  task_report(task, (LedgerEntry){CATEGORY_OUR_FAULT, "spvmorph", "crash", signature.text,
                                  .seed = seed, .actual = message.items});
  ARRAY_FREE(message);
}

static void report_with_files(Task *task, const RoundPlan *plan, const Sequence *sequence,
                              const char *cause) {
  Text message = {0};
  Text command = {0};
  text_format(&message, "%s while %s", cause, activity_name(task->output->activity));
  text_format(&command, "spvmorph fuzz seed.spv -o out.spv --seed %llu --steps %u ",
              (unsigned long long)sequence->random_seed, task->output->steps);
  describe_environment(sequence->environment, &command);
  for (size_t i = 0; i < KIND_COUNT; i++) {
    if (plan->generation.excluded[i]) text_format(&command, " --except %s", kinds[i].name);
  }
  FOR_EACH (char *const, name, sequence->allowed_capabilities) {
    text_format(&command, " --allow-capability %s", *name);
  }
  FOR_EACH (char *const, path, task->config->donors.sources) {
    /* The command is for the fault's own folder. */
    char *absolute = realpath(*path, NULL);
    text_format(&command, " --donors ");
    quote_word(absolute ? absolute : *path, &command);
    free(absolute);
  }
  if (sequence->inexact) text_format(&command, " --inexact");
  if (sequence->inputs_supplied) text_format(&command, " --inputs-supplied");
  if (sequence->has_scratch_buffer) {
    text_format(&command, " --scratch-buffer %u:%u", sequence->scratch_buffer.set,
                sequence->scratch_buffer.binding);
  }
  report_fault(task, (InternalFault){"crash", message.items, sequence, sequence->seed_source,
                                     &(Steps){0}, command.items});
  ARRAY_FREE(message);
  ARRAY_FREE(command);
}

/* Loading the seed again is safe only if the task got past that. */
void report_round_crash(Task *task, const RoundPlan *plan, const char *cause) {
  Sequence spare = {0};
  Text warnings = {0};
  Error error;
  const Sequence *loaded =
      task->output->has_loaded_seed
          ? sequence_of(&task->config->seeds, &plan->seed, &spare, &warnings, &error)
          : NULL;
  if (loaded) {
    const Sequence sequence = plan_sequence(task->config, plan, loaded);
    report_with_files(task, plan, &sequence, cause);
  } else {
    Text name = {0};
    append_seed_name(&plan->seed, &name);
    report_without_files(task, name.items, cause, name.items);
    ARRAY_FREE(name);
  }
  for (uint32_t i = 0; i < MAX_TARGETS; i++) {
    TargetTally *tally = &task->output->targets[i];
    if (tally->depth > DEPTH_LOADED) continue;
    tally->depth = DEPTH_LOADED;
    snprintf(tally->cause, sizeof tally->cause, "spvmorph itself failed: %s", cause);
  }
  sequence_free(&spare);
  ARRAY_FREE(warnings);
}

void report_revisit_crash(Task *task, const LedgerEntry *entry, const char *cause) {
  report_without_files(task, entry->seed, cause, entry->folder);
}
