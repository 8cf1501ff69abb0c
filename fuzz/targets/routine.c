#include "fuzz/targets/routine.h"

#include "fuzz/targets/message.h"

/* Returns the start of the next line. */
static const char *generalize(const char *line, Text *general) {
  text_truncate(general, 0);
  generalize_line(line, general);
  line += strcspn(line, "\n");
  return line + (*line == '\n');
}

void routine_learn(Routine *routine, const char *output) {
  Text general = {0};
  while (*output) {
    output = generalize(output, &general);
    if (general.count && !has_word(&routine->lines, general.items)) {
      add_word(&routine->lines, &routine->arena, "%s", general.items);
    }
  }
  ARRAY_FREE(general);
  routine->is_known = true;
}

void routine_free(Routine *routine) {
  ARRAY_FREE(routine->lines);
  arena_free(&routine->arena);
}

const char *without_routine(const Routine *routine, const char *output, Arena *arena) {
  if (!routine || !routine->lines.count) return output;
  Text general = {0};
  Text kept = {0};
  bool is_routine = true;
  while (*output) {
    const char *line = output;
    output = generalize(line, &general);
    is_routine =
        (is_routine || !strchr(" \t", *line)) && has_word(&routine->lines, text_string(&general));
    if (!is_routine) text_append(&kept, line, (size_t)(output - line));
  }
  output = arena_string(arena, text_string(&kept));
  ARRAY_FREE(general);
  ARRAY_FREE(kept);
  return output;
}
