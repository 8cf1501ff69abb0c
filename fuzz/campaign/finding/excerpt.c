#include "fuzz/campaign/finding/excerpt.h"

#include <ctype.h>

#include "base/command_line.h"
#include "ir/encoding.h"

enum { LINES_SHOWN = 20, LINES_ROUND_AN_ERROR = 7, LONGEST_LINE = 160, MOST_PAIRS = 4 << 20 };

/* Appends as many as there is room for, with line `focus` among them. */
static void append_window(const Strings *lines, uint32_t focus, uint32_t size, Text *excerpt) {
  const uint32_t end = MIN(lines->count, MAX(focus + size / 2 + 1, size));
  const uint32_t start = end - MIN(end, size);
  if (start) text_format(excerpt, "...\n");
  for (uint32_t i = start; i < end; i++) {
    text_format(excerpt, "%.*s\n", LONGEST_LINE, lines->items[i]);
  }
  if (end < lines->count) text_format(excerpt, "...\n");
}

/* A module. */

static Strings lines_of_module(const Words *module, Arena *arena) {
  Text assembly = {0};
  Strings all = {0};
  Strings lines = {0};
  Error ignored;
  if (encode_assembly(module, &assembly, &ignored)) split_at(assembly.items, "\n", arena, &all);
  FOR_EACH (char *const, line, all) {
    if (**line != ';') ARRAY_PUSH(lines, *line + strspn(*line, " "));
  }
  ARRAY_FREE(all);
  ARRAY_FREE(assembly);
  return lines;
}

/* By a longest common subsequence, whose length from each pair of lines on is in `common`. */
static Strings align(const Strings *old, const Strings *new, Arena *arena) {
  const size_t width = new->count + 1;
  uint32_t *common = allocate((old->count + 1) * width, sizeof *common);
  for (size_t i = old->count; i--;) {
    for (size_t j = new->count; j--;) {
      uint32_t *at = &common[i * width + j];
      *at = strcmp(old->items[i], new->items[j]) == 0 ? at[width + 1] + 1 : MAX(at[width], at[1]);
    }
  }
  Strings lines = {0};
  for (size_t i = 0, j = 0; i < old->count || j < new->count;) {
    const uint32_t *at = &common[i * width + j];
    if (i < old->count && j < new->count &&strcmp(old->items[i], new->items[j]) == 0) {
      add_word(&lines, arena, "  %s", new->items[j++]);
      i++;
    } else if (j == new->count || (i < old->count && at[width] >= at[1])) {
      add_word(&lines, arena, "- %s", old->items[i++]);
    } else {
      add_word(&lines, arena, "+ %s", new->items[j++]);
    }
  }
  free(common);
  return lines;
}

static Strings keep_changes(const Strings *lines, Arena *arena) {
  Strings kept = {0};
  uint32_t shown_up_to = 0;
  for (uint32_t i = 0; i < lines->count; i++) {
    if (*lines->items[i] == ' ' && (!i || *lines->items[i - 1] == ' ') &&
        (i + 1 == lines->count || *lines->items[i + 1] == ' ')) {
      continue;
    }
    if (shown_up_to && shown_up_to != i) add_word(&kept, arena, "...");
    ARRAY_PUSH(kept, lines->items[i]);
    shown_up_to = i + 1;
  }
  return kept;
}

/* The validator's last line quotes an instruction. Without that, code tells more than types do. */
static uint32_t find_focus(const Strings *lines, const char *message) {
  const char *quoted = strstr(message, "\n  %");
  const size_t length = quoted ? strcspn(quoted + 3, "=") : 0;
  uint32_t focus = lines->count;
  for (uint32_t i = 0; length && i < lines->count; i++) {
    const char *line = lines->items[i];
    if (*line != '-' && strncmp(line + 2, quoted + 3, length + 1) == 0) focus = i;
  }
  return focus;
}

static void excerpt_module(const Words *input, const Text *output, const char *message,
                           Text *excerpt) {
  Arena arena = {0};
  Words words = {0};
  ARRAY_RESIZE(words, output->count / sizeof(uint32_t));
  memcpy(words.items, output->items, words.count * sizeof(uint32_t));
  Strings old = lines_of_module(input, &arena);
  Strings new = lines_of_module(&words, &arena);
  if (new.count && (uint64_t)old.count *new.count <= MOST_PAIRS) {
    Strings all = align(&old, &new, &arena);
    Strings changes = keep_changes(&all, &arena);
    append_window(&changes, find_focus(&changes, message), LINES_SHOWN, excerpt);
    ARRAY_FREE(all);
    ARRAY_FREE(changes);
  }
  ARRAY_FREE(old);
  ARRAY_FREE(new);
  ARRAY_FREE(words);
  arena_free(&arena);
}

/* Source text. */

/* The number in the first ":NUMBER:", as compilers name a line; else 0. */
static uint32_t line_named_in(const char *message) {
  for (const char *colon = message; (colon = strchr(colon, ':')); colon++) {
    char *end = NULL;
    const unsigned long number =
        isdigit((unsigned char)colon[1]) ? strtoul(colon + 1, &end, 10) : 0;
    if (number && *end == ':') return (uint32_t)MIN(number, UINT32_MAX / 2);
  }
  return 0;
}

static void excerpt_source(const char *source, const char *message, Text *excerpt) {
  Arena arena = {0};
  Strings lines = {0};
  const uint32_t named = line_named_in(message);
  while (*source) {
    const size_t length = strcspn(source, "\n");
    const uint32_t number = lines.count + 1;
    add_word(&lines, &arena, "%c%4u  %.*s", number == named ? '>' : ' ', number, (int)length,
             source);
    source += length + (source[length] != '\0');
  }
  append_window(&lines, named ? named - 1 : lines.count, named ? LINES_ROUND_AN_ERROR : LINES_SHOWN,
                excerpt);
  ARRAY_FREE(lines);
  arena_free(&arena);
}

const char *excerpt_output(const Words *input, const Text *output, const char *message,
                           Text *excerpt) {
  const bool is_module = is_spirv_binary(output->items, output->count);
  if (is_module) {
    excerpt_module(input, output, message, excerpt);
  } else if (strlen(text_string(output)) == output->count) {
    excerpt_source(text_string(output), message, excerpt);
  }
  return !excerpt->count ? NULL : is_module ? "diff" : "text";
}
