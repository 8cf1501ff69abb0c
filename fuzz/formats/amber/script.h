/* An AmberScript file as a list of statements. What they mean is worked out when a seed needs it,
 * so the rest of the language may hold anything. */
#ifndef SPVMORPH_FUZZ_FORMATS_AMBER_SCRIPT_H
#define SPVMORPH_FUZZ_FORMATS_AMBER_SCRIPT_H

#include "base/command_line.h"

/* A line with its continuations. A list that runs to an END, such as DATA, is among its words. */
typedef struct {
  Strings words; /* At least one. */
  uint32_t line;
  const char *body; /* The lines that follow SHADER or VIRTUAL_FILE; or null. */
} Statement;

/* Zeroed, it has nothing to free. */
typedef struct {
  Arena arena;
  const char *path;
  ARRAY(Statement) statements;
} AmberScript;

/* The script needs freeing even on failure. Only this error names its file. */
bool script_read(AmberScript *script, const char *path, Error *error);
void script_free(AmberScript *script);

/* Empty past the end. */
static inline const char *word_at(const Statement *statement, uint32_t index) {
  return index < statement->words.count ? statement->words.items[index] : "";
}

static inline bool is_word_at(const Statement *statement, uint32_t index, const char *word) {
  return strcmp(word_at(statement, index), word) == 0;
}

/* The index of what follows a keyword; 0 if the statement has no such keyword. */
uint32_t index_after(const Statement *statement, const char *keyword);
/* The first one that starts with the keyword and has the name at `index`; or null. */
const Statement *find_statement(const AmberScript *script, const char *keyword, uint32_t index,
                                const char *name);

/* Decimal or hexadecimal. A negative one wraps. */
bool read_integer_at(const Statement *statement, uint32_t index, uint64_t *bits, Error *error);
/* Leaves `number` as it is if there is no such keyword. `skipped` words lie between the two. */
bool read_option(const Statement *statement, const char *keyword, uint32_t skipped,
                 uint32_t *number, Error *error);
/* Reads a file that the script names. */
bool read_named_file(const AmberScript *script, const char *name, Text *contents, Error *error);

/* For `return FAIL_AT(statement, error, ...)`. */
#define FAIL_AT(statement, error, ...) \
  (error_set(error, __VA_ARGS__), FAIL_IN(error, "line %u", (statement)->line))

#endif
