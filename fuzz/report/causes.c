#include "fuzz/report/causes.h"

#include "base/format.h"
#include "fuzz/targets/result.h"

const char *title_or_signature(const LedgerEntry *entry) {
  return *entry->title ? entry->title : entry->signature;
}

const char *short_title(const LedgerEntry *entry) {
  const size_t length = strlen(entry->target);
  return starts_with(entry->title, entry->target) && entry->title[length] == ' '
             ? entry->title + length + 1
             : title_or_signature(entry);
}

/* A target without passes has no recipe but those that its users have too. */
static uint32_t severity(const LedgerEntry *finding) {
  static const uint32_t of_type[] = {[RESULT_INVALID_OUTPUT] = 3,
                                     [RESULT_CRASH] = 2,
                                     [RESULT_HANG] = 1,
                                     [RESULT_WRONG_RESULT] = 8};
  TestStatus type = RESULT_PASSED;
  const bool is_named = result_named(finding->type, &type);
  const bool is_by_default = finding->default_recipe == DEFAULT_RECIPE_UNTRIED
                                 ? !strstr(finding->recipe, "--")
                                 : finding->default_recipe != DEFAULT_RECIPE_HIDES;
  return (is_named ? of_type[type] : 0) + (is_by_default ? 4 : 0);
}

static int compare_findings(const void *first_item, const void *second_item) {
  const LedgerEntry *first = *(const LedgerEntry *const *)first_item;
  const LedgerEntry *second = *(const LedgerEntry *const *)second_item;
  int order = ORDER(has_files(second), has_files(first));
  if (!order) order = ORDER(second->minimized, first->minimized);
  if (!order) order = ORDER(severity(second), severity(first));
  if (!order) order = ORDER(second->default_recipe, first->default_recipe);
  if (!order) order = ORDER(first->instructions, second->instructions);
  return order ? order : ORDER(first, second);
}

static uint32_t worst_severity(const Cause *cause) {
  uint32_t worst = 0;
  FOR_EACH (const LedgerEntry *const, finding, cause->findings)
    worst = MAX(worst, severity(*finding));
  return worst;
}

static int compare_causes(const void *first_item, const void *second_item) {
  const Cause *first = first_item;
  const Cause *second = second_item;
  int order = ORDER(first->novelty, second->novelty);
  if (!order) order = ORDER(worst_severity(second), worst_severity(first));
  if (!order) order = ORDER(second->cases, first->cases);
  return order ? order : ORDER(first->findings.items[0], second->findings.items[0]);
}

Causes ranked_causes(const Ledger *ledger) {
  Causes causes = {0};
  FOR_EACH (const LedgerEntry, entry, ledger->entries) {
    if (entry->category != CATEGORY_FINDING) continue;
    const Name name = cause_name(entry);
    uint32_t index = 0;
    while (index < causes.count && strcmp(causes.items[index].name.text, name.text) != 0) index++;
    if (index == causes.count) ARRAY_PUSH(causes, (Cause){name, .novelty = entry->novelty});
    Cause *cause = &causes.items[index];
    ARRAY_PUSH(cause->findings, entry);
    cause->cases += entry->count;
    cause->novelty = MIN(cause->novelty, entry->novelty);
  }
  FOR_EACH (Cause, cause, causes) {
    qsort(cause->findings.items, cause->findings.count, sizeof(LedgerEntry *), compare_findings);
  }
  if (causes.count) qsort(causes.items, causes.count, sizeof(Cause), compare_causes);
  return causes;
}

void causes_free(Causes *causes) {
  FOR_EACH (Cause, cause, *causes) ARRAY_FREE(cause->findings);
  ARRAY_FREE(*causes);
}

void list_names(const Ledger *ledger, Text *list) {
  Causes causes = ranked_causes(ledger);
  FOR_EACH (const Cause, cause, causes) {
    FOR_EACH (const LedgerEntry *const, item, cause->findings) {
      const LedgerEntry *finding = *item;
      const Name name = present_name(finding);
      /* A second name for a crash that has moved would excuse a second crash. */
      const bool has_moved = finding->novelty == NOVELTY_KNOWN &&
                             are_alike_but_for_build(finding->known_as, name.text);
      text_format(list, "%s%s%s  # ", has_moved ? finding->known_as : name.text,
                  is_name_of_cause(finding->cause) ? " " : "",
                  is_name_of_cause(finding->cause) ? finding->cause : "");
      append_printable(list, title_or_signature(finding), false);
      text_format(list, "\n");
    }
  }
  causes_free(&causes);
}
