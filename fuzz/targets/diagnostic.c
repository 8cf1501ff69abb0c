#include "fuzz/targets/diagnostic.h"

#include <ctype.h>

#include "base/command_line.h"
#include "fuzz/targets/tokens.h"

enum { LONGEST_LINE = 2000 };

static const char *unindented(const char *line) { return line + strspn(line, " \t"); }

static bool is_indented(const char *line) { return unindented(line) != line; }

/* Empty after the last. */
static const char *line_at(const Strings *lines, uint32_t index) {
  return index < lines->count ? lines->items[index] : "";
}

static bool is_caret_line(const char *line) {
  return strchr(line, '^') && !line[strspn(line, " \t^~")];
}

/* Quoted source, with a caret below it or a gutter beside it, or a frame of a stack. */
static bool is_excerpt(const Strings *lines, uint32_t index) {
  const char *line = unindented(line_at(lines, index));
  const char *gutter = unindented(line + strspn(line, "0123456789"));
  const bool has_number = gutter != line;
  return is_caret_line(line_at(lines, index + 1)) || *gutter == '|' ||
         starts_with(gutter, "\u2502") || starts_with(line, "\u250c") || starts_with(line, "-->") ||
         (*line == '#' && isdigit((unsigned char)line[1])) ||
         (has_number && (starts_with(gutter, ".\t") || strstr(gutter, " 0x0000"))) ||
         (strstr(line, "+0x") && strstr(line, "[0x"));
}

static void add_line(Diagnostic *diagnostic, const char *line) {
  if (diagnostic->line.count) text_format(&diagnostic->line, " ");
  unquote_message(unindented(line), &diagnostic->line);
  text_truncate(&diagnostic->prose, 0);
  add_prose(diagnostic->line.items, &diagnostic->prose);
  diagnostic->role = role_of(diagnostic->prose.items);
}

static LineRole role_of_line(const char *line) {
  Diagnostic alone = {0};
  add_line(&alone, line);
  const LineRole role = alone.role;
  diagnostic_free(&alone);
  return role;
}

/* A heading takes what it introduces. Moves `index` past the lines that it has used. */
static Diagnostic read_diagnostic(const Strings *lines, uint32_t *index) {
  Diagnostic diagnostic = {0};
  const bool is_quoted = is_excerpt(lines, *index);
  add_line(&diagnostic, line_at(lines, (*index)++));
  if (is_quoted) diagnostic.role = ROLE_ASIDE;
  if (is_quoted || !ends_with(diagnostic.line.items, ":")) return diagnostic;
  if (diagnostic.role == ROLE_ASIDE) {
    while (is_indented(line_at(lines, *index))) ++*index;
    return diagnostic;
  }
  /* Mesa names its own source first. */
  if (starts_with(unindented(line_at(lines, *index)), "In file ")) {
    add_line(&diagnostic, line_at(lines, (*index)++));
  }
  const char *next = line_at(lines, *index);
  if ((is_indented(next) || complains(diagnostic.prose.items)) && !is_excerpt(lines, *index) &&
      role_of_line(next) > ROLE_ASIDE) {
    add_line(&diagnostic, line_at(lines, (*index)++));
  }
  return diagnostic;
}

/* Rust's tools list causes below an error, and the last is the root. */
static void add_root_cause(const Strings *lines, uint32_t *index, Diagnostic *diagnostic) {
  if (diagnostic->role < ROLE_SUMMARY || strcmp(line_at(lines, *index), "Caused by:") != 0 ||
      !is_indented(line_at(lines, *index + 1))) {
    return;
  }
  while (is_indented(line_at(lines, ++*index))) continue;
  const char *cause = unindented(line_at(lines, *index - 1));
  const size_t digits = strspn(cause, "0123456789");
  text_format(&diagnostic->line, ":");
  add_line(diagnostic, digits && cause[digits] == ':' ? cause + digits + 1 : cause);
}

/* If the line at `index` ends a traceback, its innermost frame is just above. */
static void add_place(const Strings *lines, uint32_t index, Diagnostic *diagnostic) {
  static const char frame[] = "  File \"";
  static const char separator[] = "\", line ";
  if (is_indented(lines->items[index])) return;
  while (index && is_indented(lines->items[--index])) {
    const char *line = lines->items[index];
    const char *end = starts_with(line, frame) ? strstr(line, separator) : NULL;
    if (!end) continue;
    const char *file = end;
    while (file > line + strlen(frame) && file[-1] != '/') file--;
    const char *number = end + strlen(separator);
    text_format(&diagnostic->place, "%.*s:%.*s", (int)(end - file), file, (int)word_length(number),
                number);
    if (diagnostic->role != ROLE_SUMMARY) diagnostic->role = MAX(diagnostic->role, ROLE_ERROR);
    return;
  }
}

/* Later errors tend to follow from the first. Without any sign of one, a tool's last words are the
 * likeliest. Of Python's chained exceptions, the last is the one that nothing caught. */
static bool is_better(const Diagnostic *later, const Diagnostic *best) {
  if (later->place.count && best->place.count && later->role >= ROLE_ERROR) return true;
  return later->role > best->role ||
         (later->role == best->role && later->role != ROLE_SUMMARY && later->role <= ROLE_PLAIN);
}

static bool asks_for_a_bug_report(const Diagnostic *diagnostic) {
  return has_phrase(diagnostic->prose.items,
                    "submit a bug report|submit a full bug report|file a bug|report this bug|"
                    "report this as a bug|report a bug|this is a bug|is a compiler bug|"
                    "appreciate a bug report|stack dump:");
}

static Diagnostic choose(const Strings *lines) {
  Diagnostic best = {0};
  LineRole above = ROLE_NONE; /* Of the last line that was not indented. */
  bool is_bug = false;
  for (uint32_t index = 0; index < lines->count;) {
    const uint32_t first = index;
    Diagnostic next = read_diagnostic(lines, &index);
    add_root_cause(lines, &index, &next);
    add_place(lines, first, &next);
    if (!is_indented(lines->items[first])) {
      above = next.role;
    } else if (next.role == ROLE_PLAIN && above && above != ROLE_SUMMARY) {
      next.role = MIN(above, ROLE_PROGRESS);
    }
    const bool asks = asks_for_a_bug_report(&next);
    /* The request is the same for every bug, so the line before it says more. */
    if (is_better(&next, &best) && !(asks && best.role >= ROLE_PLAIN)) {
      diagnostic_free(&best);
      best = next;
      is_bug = false;
    } else {
      diagnostic_free(&next);
    }
    is_bug = is_bug || asks;
  }
  if (is_bug && best.role > ROLE_ASIDE) best.role = ROLE_INTERNAL_ERROR;
  return best;
}

/* Those that are not blank. */
static Strings lines_of(const char *output, Arena *arena) {
  Text clean = {0};
  Strings all = {0};
  Strings lines = {0};
  clean_output(output, &clean);
  split_at(clean.items, "\n", arena, &all);
  FOR_EACH (char *const, line, all) {
    size_t length = MIN(strlen(*line), (size_t)LONGEST_LINE);
    while (length && isspace((unsigned char)(*line)[length - 1])) length--;
    (*line)[length] = '\0';
    if (length) ARRAY_PUSH(lines, *line);
  }
  ARRAY_FREE(all);
  ARRAY_FREE(clean);
  return lines;
}

Diagnostic find_diagnostic(const char *output) {
  Arena arena = {0};
  Strings lines = lines_of(output, &arena);
  const Diagnostic diagnostic = choose(&lines);
  ARRAY_FREE(lines);
  arena_free(&arena);
  return diagnostic;
}

bool has_statement(const char *output, bool (*matches)(const char *line)) {
  Arena arena = {0};
  Strings lines = lines_of(output, &arena);
  bool found = false;
  for (uint32_t i = 0; !found && i < lines.count; i++) {
    found = matches(lines.items[i]) && !is_excerpt(&lines, i) &&
            role_of_line(lines.items[i]) > ROLE_ASIDE;
  }
  ARRAY_FREE(lines);
  arena_free(&arena);
  return found;
}

void diagnostic_free(Diagnostic *diagnostic) {
  ARRAY_FREE(diagnostic->line);
  ARRAY_FREE(diagnostic->prose);
  ARRAY_FREE(diagnostic->place);
}

bool may_admit_a_limit(const Diagnostic *diagnostic) {
  return diagnostic->role > ROLE_ASIDE && diagnostic->role != ROLE_INTERNAL_ERROR;
}

bool admits_a_limit(const Diagnostic *diagnostic, const char *phrases) {
  const char *prose = text_string(&diagnostic->prose);
  return may_admit_a_limit(diagnostic) && (names_a_limit(prose) || has_phrase(prose, phrases));
}
