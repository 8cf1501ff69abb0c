#include "fuzz/campaign/finding/local_paths.h"

#include "base/file.h"

#define BEFORE_A_PATH " \t\n'\"`=(<[,:@"
#define AFTER_A_PATH " \t\n'\"`)>],:;"

static bool is_local(const char *path) {
  static const char *const shared[] = {"/usr/bin/", "/usr/include/", "/usr/lib/", "/usr/share/",
                                       "/bin/",     "/lib/",         "/dev/"};
  for (size_t i = 0; i < LENGTH(shared); i++) {
    if (starts_with(path, shared[i])) return false;
  }
  return *path == '/' && path[1] != '/' && path[1] != '*';
}

/* Only of the target's own files is it known where a path with blanks ends. */
static const char *without_folder_of(const char *path, const char *text, Arena *arena) {
  if (!path || !is_local(path) || !strpbrk(path, AFTER_A_PATH)) return text;
  char *folder = arena_string(arena, path);
  strrchr(folder, '/')[1] = '\0';
  if (!folder[1]) return text;
  text = replace_all(text, replace_all(folder, "'", "'\\''", arena), "", arena);
  return replace_all(text, folder, "", arena);
}

static bool names_a_file(const char *path, size_t length, Arena *arena) {
  return file_exists(memcpy(arena_allocate(arena, length + 1), path, length));
}

/* In a command, what looks like a path may be a script for sed. */
static const char *shorten_paths(const Target *target, const char *text, bool must_exist,
                                 Arena *arena) {
  FOR_EACH (char *const, word, target->command) text = without_folder_of(*word, text, arena);
  text = without_folder_of(target->companion, text, arena);
  Text kept = {0};
  for (const char *at = text; *at; at++) {
    const bool may_start = at == text || strchr(BEFORE_A_PATH, at[-1]) ||
                           (at >= text + 2 && at[-2] == '-' && strchr("IL", at[-1]));
    const size_t length = may_start && is_local(at) ? strcspn(at, AFTER_A_PATH) : 0;
    if (length && (!must_exist || names_a_file(at, length, arena))) {
      const char *last = at + length - 1;
      while (last > at && last[-1] != '/') last--;
      if (last > at + 1) at = last;
    }
    text_append(&kept, at, 1);
  }
  const char *result = arena_string(arena, text_string(&kept));
  ARRAY_FREE(kept);
  return result;
}

const char *without_local_paths(const Target *target, const char *text, Arena *arena) {
  return shorten_paths(target, text, false, arena);
}

const char *portable_command(const Target *target, const char *command, Arena *arena) {
  Text kept = {0};
  for (const char *at = command; *at;) {
    const int name = at == command || at[-1] == ' '
                         ? (int)strspn(at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
                         : 0;
    const char *value = name && at[name] == '=' ? at + name + 1 : "";
    const bool is_quoted = *value == '\'';
    if (!is_local(value + is_quoted)) {
      text_append(&kept, at++, 1);
      continue;
    }
    text_format(&kept, "%.*s=\"${%.*s:?}\"", name, at, name, at);
    bool is_in_quotes = false;
    for (at = value; *at && (is_in_quotes || *at != ' '); at++) {
      if (*at == '\'') is_in_quotes = !is_in_quotes;
      if (*at == '\\' && !is_in_quotes && at[1]) at++;
    }
  }
  const char *result = shorten_paths(target, text_string(&kept), true, arena);
  ARRAY_FREE(kept);
  return result;
}
