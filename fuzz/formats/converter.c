#include "fuzz/formats/converter.h"

#include "base/file.h"
#include "base/process/workspace.h"

enum { CONVERTER_SECONDS = 60, CONVERTER_MEGABYTES = 4096 };

static bool fail_with_output(const char *program, const ChildExit *ending, const char *input,
                             const char *name, Arena *arena, Error *error) {
  Strings lines = {0};
  Text message = {0};
  split_at(text_string(&ending->output), "\n", arena, &lines);
  FOR_EACH (char *const, line, lines) {
    if (strcmp(*line, input) != 0) {
      text_format(&message, "\n%s", replace_all(*line, input, name, arena));
    }
  }
  error_set(error, "%s %s:%s", program,
            ending->out_of_time || ending->out_of_memory ? "ran out of time or memory"
            : ending->signal                             ? "crashed"
                                                         : "refuses it",
            text_string(&message));
  ARRAY_FREE(lines);
  ARRAY_FREE(message);
  return false;
}

static bool convert_in(const Workspace *workspace, const Strings *command, const char *name,
                       Text *contents, Error *error) {
  Arena arena = {0};
  Strings words = {0};
  ARRAY_COPY(words, *command);
  add_word(&words, &arena, "%s/input", workspace->folder.items);
  add_word(&words, &arena, "-o");
  add_word(&words, &arena, "%s/output", workspace->folder.items);
  ARRAY_PUSH(words, NULL);
  const OutputFile input = {words.items[command->count], *contents};
  Child child;
  bool converted = files_write(&input, 1, error) && start_program(&child, words.items, error);
  if (converted) {
    ChildExit ending =
        workspace_finish_child(workspace, &child, (Limits){CONVERTER_SECONDS, CONVERTER_MEGABYTES});
    converted = ending.signal || ending.status
                    ? fail_with_output(words.items[0], &ending, input.path, name, &arena, error)
                    : file_read(words.items[command->count + 2], contents, error);
    ARRAY_FREE(ending.output);
  }
  ARRAY_FREE(words);
  arena_free(&arena);
  return converted;
}

bool run_converter(const Strings *command, const char *name, Text *contents, Error *error) {
  Workspace workspace;
  if (!workspace_open(&workspace, error)) return false;
  const bool converted = convert_in(&workspace, command, name, contents, error);
  workspace_close(&workspace);
  return converted;
}
