#include "fuzz/targets/tool_name.h"

#include "fuzz/targets/tokens.h"

const char *without_tool_folders(const Target *target, const char *text, Arena *arena) {
  FOR_EACH (char *const, word, target->command) {
    const char *name = **word == '/' ? strrchr(*word, '/') + 1 : "";
    if (*name) text = replace_all(text, *word, name, arena);
  }
  return text;
}

static const char *without_name(const char *text, const char *name, Arena *arena) {
  const size_t length = strlen(name);
  Text result = {0};
  const char *rest = text;
  for (const char *found = NULL; (found = strstr(rest, name)); rest = found + length) {
    const bool is_alone = (found == text || strchr(" \t\n([", found[-1])) &&
                          strchr(" \t\n:,)[]", found[length]) && !starts_with(found + length, "::");
    text_format(&result, "%.*s%s", (int)(found - rest), rest, is_alone ? TOOL_PLACEHOLDER : name);
  }
  text_format(&result, "%s", rest);
  text = arena_string(arena, result.items);
  ARRAY_FREE(result);
  return text;
}

const char *without_tool_names(const Target *target, const char *text, Arena *arena) {
  Text clean = {0};
  clean_output(text, &clean);
  text = without_tool_folders(target, arena_string(arena, clean.items), arena);
  ARRAY_FREE(clean);
  FOR_EACH (char *const, word, target->command) {
    const char *name = **word == '/' ? strrchr(*word, '/') + 1 : *word;
    if (*name && (name != *word || word == target->command.items)) {
      text = without_name(text, name, arena);
    }
  }
  return text;
}
