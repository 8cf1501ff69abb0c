/* Command lines as lists of words. Words live in an arena; a list is freed with ARRAY_FREE. */
#ifndef SPVMORPH_BASE_COMMAND_LINE_H
#define SPVMORPH_BASE_COMMAND_LINE_H

#include "base/error.h"

void add_word(Strings *words, Arena *arena, const char *format, ...) PRINTF_LIKE(3, 4);
bool has_word(const Strings *words, const char *word);
bool contains_any(const char *text, const char *const *phrases, size_t count);
/* Appends the parts of `text` that lie between any of the separators, and are not empty. */
void split_at(const char *text, const char *separators, Arena *arena, Strings *words);
/* Appends words as a shell would, by its quotes and backslashes, but expands nothing. */
bool split_command(const char *text, Arena *arena, Strings *words, Error *error);
/* Appends a word, in quotes if a shell needs them. */
void quote_word(const char *word, Text *text);
char *replace_all(const char *text, const char *old, const char *replacement, Arena *arena);

/* The absolute path of a file. Links stay as they are, since a program may go by its name. */
char *absolute_path(const char *path, Arena *arena);
/* The absolute path of a program, which is sought on $PATH unless it has a slash. Null if there is
 * no such program. */
char *find_program(const char *name, Arena *arena);

#endif
