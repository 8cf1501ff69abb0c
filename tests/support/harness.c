#include "tests/support/harness.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static bool parse_flag(char ***arguments, const Flag *flag) {
  const char *name = *(*arguments)++;
  while (flag->name && strcmp(flag->name, name) != 0) flag++;
  if (flag->present) return *flag->present = true;
  if (!flag->name || !**arguments) return false;
  const char *value = *(*arguments)++;
  if (flag->text) *flag->text = value;
  return flag->text || parse_unsigned(value, UINT32_MAX, flag->number);
}

void parse_flags(char **arguments, const Flag *flags) {
  for (char **next = arguments + 1; *next;) {
    if (parse_flag(&next, flags)) continue;
    fprintf(stderr, "Usage: %s", arguments[0]);
    for (; flags->name; flags++) {
      fprintf(stderr, " [%s%s]", flags->name, flags->number ? " N" : flags->text ? " TEXT" : "");
    }
    fprintf(stderr, "\n");
    exit(2);
  }
}

void exclude_all_but(const char *list, bool excluded[KIND_COUNT]) {
  for (size_t i = 0; i < KIND_COUNT; i++) excluded[i] = list != NULL;
  while (list && *list) {
    Text name = {0};
    text_append(&name, list, strcspn(list, ","));
    const Kind *kind = kind_named(text_string(&name));
    if (!kind) {
      fprintf(stderr, "unknown kind '%s'\n", text_string(&name));
      exit(2);
    }
    excluded[kind - kinds] = false;
    list += name.count + (list[name.count] == ',');
    ARRAY_FREE(name);
  }
}

void run_threads(void *(*work)(void *), void *contexts, size_t context_size, size_t jobs) {
  pthread_t *threads = allocate(jobs, sizeof *threads);
  for (size_t i = 0; i < jobs; i++) {
    if (pthread_create(&threads[i], NULL, work, (char *)contexts + i * context_size) != 0) abort();
  }
  for (size_t i = 0; i < jobs; i++) pthread_join(threads[i], NULL);
  free(threads);
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count) {
  if (!count) return 0;
  qsort(values, count, sizeof *values, compare_doubles);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
