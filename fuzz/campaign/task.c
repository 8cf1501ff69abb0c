#include "fuzz/campaign/task.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>

enum { LONGEST_TEXT = 16 * 1024, LONGEST_ACTIVITY_SECONDS = 600 };

const char *activity_name(Activity activity) {
  static const char *const names[] = {[ACTIVITY_PREPARING] = "preparing seeds",
                                      [ACTIVITY_GROWING] = "generating and validating",
                                      [ACTIVITY_JUDGING] = "judging targets' outputs",
                                      [ACTIVITY_CONFIRMING] = "confirming failures",
                                      [ACTIVITY_SORTING] = "sorting wrong results",
                                      [ACTIVITY_MINIMIZING] = "minimizing findings"};
  return activity < ACTIVITY_COUNT ? names[activity] : "working";
}

static double cpu_seconds_since(int who, double *mark) {
  struct rusage usage;
  getrusage(who, &usage);
  const double earlier = *mark;
  *mark = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
          (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
  return *mark - earlier;
}

void task_turn_to(Task *task, Activity activity, const Target *target) {
  Outbox *outbox = task->outbox;
  double *current = &outbox->seconds[outbox->activity];
  *current += cpu_seconds_since(RUSAGE_SELF, &task->own_seconds);
  if (target) current = &outbox->targets[target - task->plan->targets.items].seconds;
  *current += cpu_seconds_since(RUSAGE_CHILDREN, &task->child_seconds);
  outbox->activity = activity;
  /* An endless loop of our own ends the task, as a crash would. */
  const double patience = MIN(LONGEST_ACTIVITY_SECONDS + task->plan->minimize_seconds, 1e9);
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = (time_t)patience}, NULL);
}

bool task_fail(Task *task, const Error *error) {
  if (!task->outbox->failed) task->outbox->error = *error;
  task->outbox->failed = true;
  return false;
}

const char *task_keep(Task *task, const char *text, size_t limit) {
  static const char cut[] = "\n[cut short]\n";
  Outbox *outbox = task->outbox;
  const size_t room = TASK_TEXT_SIZE - outbox->text_size;
  if (!text || room <= sizeof cut) return "";
  size_t size = strnlen(text, MIN(limit, room - sizeof cut));
  const bool is_whole = !text[size];
  for (size_t end = size; !is_whole && end; end--) {
    if (text[end] != '\n') continue;
    size = end;
    break;
  }
  char *kept = memcpy(outbox->text + outbox->text_size, text, size);
  memcpy(kept + size, is_whole ? "" : cut, is_whole ? 1 : sizeof cut);
  outbox->text_size += strlen(kept) + 1;
  return kept;
}

void task_report(Task *task, Entry entry) {
  const char **const whole[] = {&entry.target, &entry.type,   &entry.signature, &entry.seed,
                                &entry.recipe, &entry.folder, &entry.kinds,     &entry.campaign};
  for (size_t i = 0; i < LENGTH(whole); i++) *whole[i] = task_keep(task, *whole[i], SIZE_MAX);
  entry.actual = task_keep(task, entry.actual, LONGEST_TEXT);
  entry.diff = task_keep(task, entry.diff, LONGEST_TEXT);
  entry.count = 1;
  Outbox *outbox = task->outbox;
  if (outbox->entry_count < MAX_TASK_ENTRIES) outbox->entries[outbox->entry_count++] = entry;
}

void entry_files(const Task *task, uint32_t index, Text *path) {
  path->count = 0;
  text_format(path, "%s/%u", task->folder.items, index);
}
