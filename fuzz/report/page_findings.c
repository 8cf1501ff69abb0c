/* A row for each cause, under filters that need no script. */
#include "base/command_line.h"
#include "base/format.h"
#include "fuzz/report/causes.h"
#include "fuzz/report/html.h"
#include "fuzz/report/page_sections.h"

enum { LONGEST_CHOICE = 90 };

/* The elements that a choice lets through have its class, which is the letter and its index. */
typedef struct {
  const char *letter, *label;
  Strings choices;
} Filter;

enum { BY_TARGET, BY_TYPE, BY_CAUSE, FILTER_COUNT };

typedef struct {
  Arena arena;
  Filter each[FILTER_COUNT];
} Filters;

static uint32_t choice_for(Filters *filters, uint32_t which, const char *text) {
  Strings *choices = &filters->each[which].choices;
  for (uint32_t i = 0; i < choices->count; i++) {
    if (strcmp(choices->items[i], text) == 0) return i;
  }
  add_word(choices, &filters->arena, "%s", text);
  return choices->count - 1;
}

static void append_classes(Text *classes, Filters *filters, const LedgerEntry *finding) {
  text_format(classes, " t%u y%u", choice_for(filters, BY_TARGET, finding->target),
              choice_for(filters, BY_TYPE, finding->type));
}

static void append_cause(Text *page, Filters *filters, const Cause *cause, uint32_t *number,
                         const char *base) {
  const LedgerEntry *best = cause->findings.items[0];
  Strings *causes = &filters->each[BY_CAUSE].choices;
  Text classes = {0};
  text_format(&classes, "cause c%u", causes->count);
  const size_t shared = classes.count;
  add_word(causes, &filters->arena, "%u. %.*s", causes->count + 1, LONGEST_CHOICE,
           title_or_signature(best));
  FOR_EACH (const LedgerEntry *const, each, cause->findings)
    append_classes(&classes, filters, *each);
  html(page, "<details class=\"%s\" id=\"%s\"%s><summary>", classes.items, cause->name.text,
       *number ? "" : " open");
  append_heading(page, best);
  append_badges(page, &cause->findings);
  html(page, "<small>%s finding%s, %s case%s</small></summary>\n",
       format_count(cause->findings.count).text, plural(cause->findings.count),
       format_count(cause->cases).text, plural(cause->cases));
  FOR_EACH (const LedgerEntry *const, each, cause->findings) {
    text_truncate(&classes, shared);
    append_classes(&classes, filters, *each);
    append_entry(page, *each,
                 (EntryPlace){++*number, base, classes.items + strlen("cause"), *each == best});
  }
  html(page, "</details>\n");
  ARRAY_FREE(classes);
}

static void append_filter(Text *page, const Filter *filter) {
  html(page, "<label>%s <select id=\"by-%s\"><option>all</option>\n", filter->label, filter->label);
  for (uint32_t i = 0; i < filter->choices.count; i++) {
    html(page, "<option id=\"%s%u\">%s</option>\n", filter->letter, i, filter->choices.items[i]);
  }
  html(page, "</select></label>\n");
}

static void append_rules(Text *page, const Filter *filter) {
  for (uint32_t i = 0; i < filter->choices.count; i++) {
    html(page, "form:has(#%s%u:checked)+div details:not(.%s%u){display:none}\n", filter->letter, i,
         filter->letter, i);
  }
}

void append_findings(Text *page, const Ledger *ledger, const char *base) {
  const Heading *heading = category_heading(CATEGORY_FINDING);
  Causes causes = ranked_causes(ledger);
  Filters filters = {
      .each = {
          [BY_TARGET] = {"t", "target"}, [BY_TYPE] = {"y", "type"}, [BY_CAUSE] = {"c", "cause"}}};
  Text rows = {0};
  uint32_t number = 0;
  FOR_EACH (const Cause, cause, causes) append_cause(&rows, &filters, cause, &number, base);
  html(page, "<h2 id=\"findings\">%s <small>%s</small></h2>\n", heading->title, heading->meaning);
  if (causes.count) {
    html(page, "<style>\n");
    for (size_t i = 0; i < FILTER_COUNT; i++) append_rules(page, &filters.each[i]);
    html(page, "</style>\n<form class=\"filters\">\n");
    for (size_t i = 0; i < FILTER_COUNT; i++) append_filter(page, &filters.each[i]);
    html(page, "<button type=\"reset\">Show all</button></form>\n");
  }
  html(page, "<div class=\"card list\">\n");
  text_append(page, rows.items, rows.count);
  if (!causes.count) html(page, "<p class=\"none\">None so far.</p>\n");
  html(page, "</div>\n");
  for (size_t i = 0; i < FILTER_COUNT; i++) ARRAY_FREE(filters.each[i].choices);
  arena_free(&filters.arena);
  ARRAY_FREE(rows);
  causes_free(&causes);
}
