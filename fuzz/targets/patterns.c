#include "fuzz/targets/patterns.h"

#include <regex.h>

#include "fuzz/targets/tokens.h"
#include "fuzz/targets/tool_name.h"

/* The outermost groups with blanks between them, or else the whole match. */
static void add_match(const char *line, const regmatch_t *matches, size_t groups, Text *text) {
  regoff_t end = 0;
  for (size_t i = 1; i <= groups; i++) {
    if (matches[i].rm_so < end || matches[i].rm_so == matches[i].rm_eo) continue;
    end = matches[i].rm_eo;
    text_format(text, "%s%.*s", text->count ? " " : "", (int)(end - matches[i].rm_so),
                line + matches[i].rm_so);
  }
  if (!text->count) {
    text_append(text, line + matches->rm_so, (size_t)(matches->rm_eo - matches->rm_so));
  }
}

/* The first line that matches, or null. With `match`, only a match that is not empty counts. */
static const char *find_match(const char *pattern, const Strings *lines, Text *match) {
  regex_t compiled;
  if (regcomp(&compiled, pattern, REG_EXTENDED) != 0) return NULL;
  regmatch_t *matches = allocate(compiled.re_nsub + 1, sizeof *matches);
  const char *found = NULL;
  for (uint32_t i = 0; !found && i < lines->count; i++) {
    if (regexec(&compiled, lines->items[i], compiled.re_nsub + 1, matches, 0) != 0) continue;
    if (match) add_match(lines->items[i], matches, compiled.re_nsub, match);
    if (!match || match->count) found = lines->items[i];
  }
  free(matches);
  regfree(&compiled);
  return found;
}

/* Campaigns know hangs, wrong results and broken rules by the signatures that we give them. */
static bool is_named_by_message(const Result *result) {
  return result->type == RESULT_CRASH || result->type == RESULT_REJECTED ||
         (result->type == RESULT_INVALID_OUTPUT && !rule_with_signature(&result->signature));
}

void apply_patterns(const Target *target, const char *message, Result *result) {
  const MessagePatterns *patterns = &target->patterns;
  if (!is_named_by_message(result)) return;
  Arena arena = {0};
  Text clean = {0};
  Text match = {0};
  Strings lines = {0};
  clean_output(message, &clean);
  split_at(clean.items, "\n", &arena, &lines);
  for (uint32_t i = 0; result->type == RESULT_REJECTED && i < patterns->unsupported.count; i++) {
    const char *line = find_match(patterns->unsupported.items[i], &lines, NULL);
    if (!line) continue;
    result->type = RESULT_UNSUPPORTED;
    result->signature = message_signature(without_tool_names(target, line, &arena));
  }
  for (uint32_t i = 0; is_failure(result->type) && i < patterns->signatures.count; i++) {
    if (!find_match(patterns->signatures.items[i], &lines, &match)) continue;
    result->signature = literal_signature(without_tool_folders(target, match.items, &arena));
    break;
  }
  ARRAY_FREE(lines);
  ARRAY_FREE(match);
  ARRAY_FREE(clean);
  arena_free(&arena);
}
