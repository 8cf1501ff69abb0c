#include "fuzz/campaign/task.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "base/process/resident.h"

enum { LONGEST_TEXT = 16 * 1024, LONGEST_ACTIVITY_SECONDS = 600 };

const char *activity_name(Activity activity) {
  static const char *const names[] = {[ACTIVITY_PREPARING] = "preparing seeds",
                                      [ACTIVITY_GROWING] = "generating and validating",
                                      [ACTIVITY_JUDGING] = "judging targets' outputs",
                                      [ACTIVITY_CONFIRMING] = "confirming failures",
                                      [ACTIVITY_CLASSIFYING] = "sorting wrong results",
                                      [ACTIVITY_MINIMIZING] = "minimizing findings"};
  return activity < ACTIVITY_COUNT ? names[activity] : "working";
}

static double cpu_seconds_since(int who, double *mark) {
  struct rusage usage;
  getrusage(who, &usage);
  const double earlier = *mark;
  *mark = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
          (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6 +
          (who == RUSAGE_CHILDREN ? resident_seconds() : 0);
  return *mark - earlier;
}

void task_start_activity(Task *task, Activity activity, const Target *target) {
  TaskOutput *output = task->output;
  double *current = &output->seconds[output->activity];
  *current += cpu_seconds_since(RUSAGE_SELF, &task->own_seconds);
  if (target) current = &output->targets[target - task->config->targets.items].seconds;
  *current += cpu_seconds_since(RUSAGE_CHILDREN, &task->child_seconds);
  output->activity = activity;
  /* An endless loop of our own ends the task, as a crash would. */
  const double patience = MIN(LONGEST_ACTIVITY_SECONDS + task->config->minimize_seconds, 1e9);
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = (time_t)patience}, NULL);
}

bool task_fail(Task *task, const Error *error) {
  if (!task->output->failed) task->output->error = *error;
  task->output->failed = true;
  return false;
}

void task_remember(Task *task, uint64_t key, uint32_t value) {
  TaskOutput *output = task->output;
  uint32_t place = 0;
  while (place < output->seed_result_count && output->seed_results[place].key != key) place++;
  if (place == MAX_SEED_RESULTS) return;
  output->seed_results[place] = (MapSlot){key, value};
  output->seed_result_count = MAX(output->seed_result_count, place + 1);
}

bool task_recall(const Task *task, uint64_t key, uint32_t *value) {
  const TaskOutput *output = task->output;
  for (uint32_t i = 0; i < output->seed_result_count; i++) {
    if (output->seed_results[i].key != key) continue;
    *value = output->seed_results[i].value;
    return true;
  }
  return map_find(task->seed_results, key, value);
}

const char *task_keep(Task *task, const char *text, size_t limit) {
  static const char cut[] = "\n[cut short]\n";
  TaskOutput *output = task->output;
  const size_t room = TASK_TEXT_SIZE - output->text_size;
  if (!text || room <= sizeof cut) return "";
  size_t size = strnlen(text, MIN(limit, room - sizeof cut));
  const bool is_whole = !text[size];
  for (size_t end = size; !is_whole && end; end--) {
    if (text[end] != '\n') continue;
    size = end;
    break;
  }
  char *kept = memcpy(output->text + output->text_size, text, size);
  memcpy(kept + size, is_whole ? "" : cut, is_whole ? 1 : sizeof cut);
  output->text_size += strlen(kept) + 1;
  return kept;
}

void task_report(Task *task, LedgerEntry entry) {
  if (!entry.key) entry.key = entry.signature;
  const char **const whole[] = {&entry.target, &entry.type,     &entry.signature, &entry.seed,
                                &entry.recipe, &entry.folder,   &entry.kinds,     &entry.version,
                                &entry.key,    &entry.campaign, &entry.title,     &entry.cause,
                                &entry.pass,   &entry.known_as};
  for (size_t i = 0; i < LENGTH(whole); i++) *whole[i] = task_keep(task, *whole[i], SIZE_MAX);
  entry.actual = task_keep(task, entry.actual, LONGEST_TEXT);
  entry.diff = task_keep(task, entry.diff, LONGEST_TEXT);
  entry.count = 1;
  TaskOutput *output = task->output;
  if (output->entry_count < MAX_TASK_ENTRIES) {
    output->entries[output->entry_count++] = entry;
  } else {
    task_fail(task, &(Error){"one round has more distinct results than it can report"});
  }
}

void entry_files(const Task *task, uint32_t index, Text *path) {
  path->count = 0;
  text_format(path, "%s/%u", task->folder, index);
}
