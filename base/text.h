/* A growable run of bytes, always followed by a NUL once anything was added. Zeroed is empty. */
#ifndef SPVMORPH_BASE_TEXT_H
#define SPVMORPH_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

#include "base/array.h"

#define PRINTF_LIKE(format_index, first_index) \
  __attribute__((format(printf, format_index, first_index)))

typedef ARRAY(char) Text;
typedef ARRAY(char *) Strings;

static inline void text_append(Text *text, const void *bytes, size_t size) {
  ARRAY_RESERVE(*text, text->count + size + 1);
  if (size) memcpy(text->items + text->count, bytes, size);
  text->count += (uint32_t)size;
  text->items[text->count] = '\0';
}

/* In decimal. Much cheaper than text_format. */
void text_append_number(Text *text, uint64_t number);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_format_list(Text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void text_truncate(Text *text, size_t size);
/* Never null. */
const char *text_string(const Text *text);

/* Drops a byte-order mark and turns UTF-16 into UTF-8. Other bytes stay as they are. */
void text_normalize_encoding(Text *text);
/* The same, and then every line ends in a line feed alone. */
void text_normalize_lines(Text *text);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* Reads a decimal number of at most `limit`, and nothing else. */
bool parse_unsigned(const char *text, uint64_t limit, uint64_t *number);

#endif
