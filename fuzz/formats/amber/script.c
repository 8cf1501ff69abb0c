#include "fuzz/formats/amber/script.h"

#include <errno.h>

#include "base/file.h"

#define BLANKS " \t\f"

typedef struct {
  AmberScript *script;
  const char *next;
  uint32_t line;
} Reader;

static void skip_line(Reader *reader) {
  reader->next += strcspn(reader->next, "\n");
  reader->next += *reader->next == '\n';
  reader->line++;
}

static bool is_line_end(const char *text) {
  text += strspn(text, BLANKS);
  return !*text || *text == '\n' || *text == '#';
}

static void read_words(Reader *reader, Strings *words) {
  while (!is_line_end(reader->next)) {
    const char *word = reader->next + strspn(reader->next, BLANKS);
    if (*word == '\\' && is_line_end(word + 1)) {
      skip_line(reader);
      continue;
    }
    const bool is_quoted = *word == '"';
    word += is_quoted;
    const size_t length = strcspn(word, is_quoted ? "\"\n" : BLANKS "\n#");
    add_word(words, &reader->script->arena, "%.*s", (int)length, word);
    reader->next = word + length + (is_quoted && word[length] == '"');
  }
  skip_line(reader);
}

static bool has_body(const Statement *statement) {
  return is_word_at(statement, 0, "VIRTUAL_FILE") ||
         (is_word_at(statement, 0, "SHADER") && !is_word_at(statement, 3, "PASSTHROUGH") &&
          !index_after(statement, "FILE") && !index_after(statement, "VIRTUAL_FILE"));
}

static bool read_body(Reader *reader, Statement *statement) {
  for (const char *start = reader->next; *reader->next;) {
    const char *line = reader->next;
    const char *word = line + strspn(line, BLANKS);
    skip_line(reader);
    if (!starts_with(word, "END") || !is_line_end(word + strlen("END"))) continue;
    char *body = arena_allocate(&reader->script->arena, (size_t)(line - start) + 1);
    statement->body = memcpy(body, start, (size_t)(line - start));
    return true;
  }
  return false;
}

static bool has_list(const Statement *statement) {
  return is_word_at(statement, 0, "SHADER_OPTIMIZATION") ||
         ((is_word_at(statement, 0, "BUFFER") || is_word_at(statement, 0, "IMAGE")) &&
          index_after(statement, "DATA"));
}

static bool read_list(Reader *reader, Statement *statement) {
  while (!is_word_at(statement, statement->words.count - 1, "END")) {
    if (!*reader->next) return false;
    read_words(reader, &statement->words);
  }
  statement->words.count--;
  return true;
}

static bool read_statements(AmberScript *script, const char *text, Error *error) {
  for (Reader reader = {script, text, 1}; *reader.next;) {
    Statement statement = {.line = reader.line};
    read_words(&reader, &statement.words);
    if (!statement.words.count) continue;
    const bool is_whole = has_body(&statement)   ? read_body(&reader, &statement)
                          : has_list(&statement) ? read_list(&reader, &statement)
                                                 : true;
    ARRAY_PUSH(script->statements, statement);
    if (!is_whole) return FAIL_AT(&statement, error, "%s has no END", word_at(&statement, 0));
  }
  return true;
}

static bool check_is_script(const Text *text, Error *error) {
  const char *start = text_string(text);
  if (strlen(start) != text->count) {
    return FAIL(error, "it is no AmberScript: byte %zu is a NUL", strlen(start));
  }
  return starts_with(start + strspn(start, BLANKS "\n"), "#!amber") ||
         FAIL(error, "it is no AmberScript, which starts with #!amber");
}

bool script_read(AmberScript *script, const char *path, Error *error) {
  *script = (AmberScript){0};
  script->path = arena_string(&script->arena, path);
  Text text = {0};
  bool read = file_read(path, &text, error);
  text_normalize_lines(&text);
  if (read && !(check_is_script(&text, error) && read_statements(script, text.items, error))) {
    read = FAIL_IN(error, "%s", path);
  }
  ARRAY_FREE(text);
  return read;
}

void script_free(AmberScript *script) {
  FOR_EACH (Statement, statement, script->statements) ARRAY_FREE(statement->words);
  ARRAY_FREE(script->statements);
  arena_free(&script->arena);
}

uint32_t index_after(const Statement *statement, const char *keyword) {
  /* The second word is a name, which may be any. */
  for (uint32_t i = 2; i < statement->words.count; i++) {
    if (is_word_at(statement, i, keyword)) return i + 1;
  }
  return 0;
}

const Statement *find_statement(const AmberScript *script, const char *keyword, uint32_t index,
                                const char *name) {
  FOR_EACH (const Statement, statement, script->statements) {
    if (is_word_at(statement, 0, keyword) && is_word_at(statement, index, name)) return statement;
  }
  return NULL;
}

bool read_integer_at(const Statement *statement, uint32_t index, uint64_t *bits, Error *error) {
  const char *word = word_at(statement, index);
  char *end = NULL;
  errno = 0;
  *bits = strtoull(word, &end, starts_with(word, "0x") ? 16 : 10);
  if (*end == '.') end += 1 + strspn(end + 1, "0");
  return (*word && !*end && !errno) ||
         FAIL_AT(statement, error, "expected a whole number, not '%s'", word);
}

bool read_option(const Statement *statement, const char *keyword, uint32_t skipped,
                 uint32_t *number, Error *error) {
  const uint32_t index = index_after(statement, keyword);
  uint64_t bits = *number;
  if (index && !read_integer_at(statement, index + skipped, &bits, error)) return false;
  *number = (uint32_t)bits;
  /* -1 stands for a whole range. */
  return bits <= UINT32_MAX || bits == UINT64_MAX ||
         FAIL_AT(statement, error, "%s is out of range", keyword);
}

bool read_named_file(const AmberScript *script, const char *name, Text *contents, Error *error) {
  const char *slash = *name == '/' ? NULL : strrchr(script->path, '/');
  Text path = {0};
  text_format(&path, "%.*s%s", slash ? (int)(slash + 1 - script->path) : 0, script->path, name);
  /* Reading a pipe or a device might never end. */
  const bool read = file_exists(path.items) && !is_plain_file(path.items)
                        ? FAIL(error, "%s: it is not a plain file", path.items)
                        : file_read(path.items, contents, error);
  ARRAY_FREE(path);
  return read;
}
