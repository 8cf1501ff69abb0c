#include "base/command_line.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

static char *move_to_arena(Text *text, Arena *arena) {
  char *copy = arena_string(arena, text_string(text));
  ARRAY_FREE(*text);
  return copy;
}

void add_word(Strings *words, Arena *arena, const char *format, ...) {
  Text word = {0};
  va_list arguments;
  va_start(arguments, format);
  text_format_list(&word, format, arguments);
  va_end(arguments);
  ARRAY_PUSH(*words, move_to_arena(&word, arena));
}

bool has_word(const Strings *words, const char *word) {
  FOR_EACH (char *const, other, *words) {
    if (strcmp(*other, word) == 0) return true;
  }
  return false;
}

bool contains_any(const char *text, const char *const *phrases, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (strstr(text, phrases[i])) return true;
  }
  return false;
}

void split_at(const char *text, const char *separators, Arena *arena, Strings *words) {
  while (*(text += strspn(text, separators))) {
    const size_t length = strcspn(text, separators);
    add_word(words, arena, "%.*s", (int)length, text);
    text += length;
  }
}

static bool read_word(const char **cursor, Text *word, Error *error) {
  const char *at = *cursor;
  char quote = 0;
  for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
    if (quote ? *at == quote : *at == '\'' || *at == '"') {
      quote = (char)(quote ? 0 : *at);
      continue;
    }
    if (*at == '\\' && quote != '\'') {
      if (!at[1]) return FAIL(error, "it ends in a backslash");
      if (!quote || strchr("\"\\$`", at[1])) at++;
    }
    text_append(word, at, 1);
  }
  *cursor = at;
  return !quote || FAIL(error, "a quote (%c) is not closed", quote);
}

bool split_command(const char *text, Arena *arena, Strings *words, Error *error) {
  for (;;) {
    while (isspace((unsigned char)*text)) text++;
    if (!*text) return true;
    Text word = {0};
    const bool read = read_word(&text, &word, error);
    ARRAY_PUSH(*words, move_to_arena(&word, arena));
    if (!read) return false;
  }
}

void quote_word(const char *word, Text *text) {
  bool plain = *word;
  for (const char *at = word; *at; at++) {
    plain = plain && (isalnum((unsigned char)*at) || strchr("_-+=.,/:@%", *at));
  }
  if (!plain) text_format(text, "'");
  for (const char *at = word; *at; at++) text_format(text, *at == '\'' ? "'\\%c'" : "%c", *at);
  if (!plain) text_format(text, "'");
}

char *replace_all(const char *text, const char *old, const char *replacement, Arena *arena) {
  Text result = {0};
  for (const char *found = NULL; (found = strstr(text, old)); text = found + strlen(old)) {
    text_format(&result, "%.*s%s", (int)(found - text), text, replacement);
  }
  text_format(&result, "%s", text);
  return move_to_arena(&result, arena);
}

char *absolute_path(const char *path, Arena *arena) {
  Text absolute = {0};
  char *folder = *path == '/' ? NULL : realpath(".", NULL);
  if (folder) text_format(&absolute, "%s/", folder);
  text_format(&absolute, "%s", folder && starts_with(path, "./") ? path + 2 : path);
  free(folder);
  return move_to_arena(&absolute, arena);
}

static char *program_at(const char *path, Arena *arena) {
  return access(path, X_OK) == 0 && !is_folder(path) ? absolute_path(path, arena) : NULL;
}

char *find_program(const char *name, Arena *arena) {
  if (strchr(name, '/')) return program_at(name, arena);
  const char *path = getenv("PATH");
  Strings folders = {0};
  split_at(path ? path : "/usr/bin:/bin", ":", arena, &folders);
  char *found = NULL;
  for (uint32_t i = 0; !found && i < folders.count; i++) {
    Text candidate = {0};
    text_format(&candidate, "%s/%s", folders.items[i], name);
    found = program_at(candidate.items, arena);
    ARRAY_FREE(candidate);
  }
  ARRAY_FREE(folders);
  return found;
}
