#include "ir/disassembly.h"

#include <string.h>

#include "ir/encoding.h"

/* A string may hold line breaks. */
static const char *end_of_instruction(const char *at) {
  for (bool quoted = false; *at && (quoted || *at != '\n'); at++) {
    if (*at == '"') quoted = !quoted;
    if (quoted && *at == '\\' && at[1]) at++;
  }
  return at;
}

Disassembly disassemble_module(const Module *module) {
  Disassembly disassembly = {0};
  Words words = {0};
  Text assembly = {0};
  Error error;
  module_write(module, &words);
  text_append(&disassembly.text, "", 1);
  ARRAY_RESIZE(disassembly.starts, module->instructions.count);
  const char *at = encode_assembly(&words, &assembly, &error) ? text_string(&assembly) : "";
  FOR_EACH_IN_MODULE (handle, module) {
    for (at += strspn(at, " \n"); *at == ';'; at += strspn(at, " \n")) at += strcspn(at, "\n");
    disassembly.starts.items[handle] = disassembly.text.count;
    text_append(&disassembly.text, at, strcspn(at, "\n"));
    text_append(&disassembly.text, "", 1);
    at = end_of_instruction(at);
  }
  ARRAY_FREE(words);
  ARRAY_FREE(assembly);
  return disassembly;
}

void disassembly_free(Disassembly *disassembly) {
  ARRAY_FREE(disassembly->text);
  ARRAY_FREE(disassembly->starts);
}

typedef struct {
  char mark;
  const char *text;
} DiffLine;

typedef ARRAY(DiffLine) DiffLines;

/* Both modules share their handles, so no search for a common subsequence is needed: an instruction
 * that comes too early in `edited` has been moved there. */
static DiffLines align(const Module *original, const Module *edited, const Disassembly *before,
                       const Disassembly *after) {
  DiffLines lines = {0};
  Handle old = next_of(original, 0);
  Handle now = next_of(edited, 0);
  bool *moved = allocate(edited->instructions.count, sizeof *moved);
  while (old || now) {
    if (old && (moved[old] || instruction_at(edited, old)->removed)) {
      ARRAY_PUSH(lines, (DiffLine){'-', line_of(before, old)});
      old = next_of(original, old);
      continue;
    }
    const bool same = old == now && strcmp(line_of(before, old), line_of(after, now)) == 0;
    if (old == now && !same) ARRAY_PUSH(lines, (DiffLine){'-', line_of(before, old)});
    ARRAY_PUSH(lines, (DiffLine){same ? ' ' : '+', line_of(after, now)});
    moved[now] = true;
    if (old == now) old = next_of(original, old);
    now = next_of(edited, now);
  }
  free(moved);
  return lines;
}

void describe_edits(const Module *original, const Module *edited, Text *diff) {
  Disassembly before = disassemble_module(original);
  Disassembly after = disassemble_module(edited);
  DiffLines lines = align(original, edited, &before, &after);
  uint32_t shown_up_to = 0;
  for (uint32_t i = 0; i < lines.count; i++) {
    const DiffLine *line = &lines.items[i];
    if (line->mark == ' ' && (i == 0 || line[-1].mark == ' ') &&
        (i + 1 == lines.count || line[1].mark == ' ')) {
      continue;
    }
    text_format(diff, "%s%c %s\n", shown_up_to && shown_up_to != i ? "...\n" : "", line->mark,
                line->text);
    shown_up_to = i + 1;
  }
  ARRAY_FREE(lines);
  disassembly_free(&before);
  disassembly_free(&after);
}
