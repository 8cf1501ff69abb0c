/* The pieces of a tool's message. Each match_ function returns how much of the text's start is what
 * it looks for, or 0. */
#ifndef SPVMORPH_FUZZ_TARGETS_TOKENS_H
#define SPVMORPH_FUZZ_TARGETS_TOKENS_H

#include "base/text.h"

/* What stands for the tool's own name, however it was called. */
#define TOOL_PLACEHOLDER "TOOL"

bool is_word_character(char character);
size_t word_length(const char *text);
/* Whether `list`, of words between blanks, has this one, in any case. */
bool is_listed(const char *word, size_t length, const char *list);

/* With folders, or a file's name with a usual extension, or a temporary name. */
size_t match_path(const char *text);
/* Whether a path, with what follows it, is a place in the tool's own source. */
bool is_source_location(const char *path, size_t length);
/* Also a hash, a UUID or a part of a date. */
size_t match_number(const char *text);
/* %name, @name, 12[%name], or a generated one such as _123, m_12, t7 or main_9f86d081. */
size_t match_id(const char *text);
size_t match_flag(const char *text);
size_t match_quotation(const char *text);

/* Appends the output without colours, with plain quotes, and with only \n between lines. */
void clean_output(const char *output, Text *text);

#endif
