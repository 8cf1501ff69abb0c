#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>

void text_append_number(Text *text, uint64_t number) {
  char digits[sizeof "18446744073709551615"];
  char *first = digits + sizeof digits;
  do {
    *--first = (char)('0' + number % 10);
    number /= 10;
  } while (number);
  text_append(text, first, (size_t)(digits + sizeof digits - first));
}

void text_format_list(Text *text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const int size = vsnprintf(NULL, 0, format, arguments);
  if (size >= 0) {
    ARRAY_RESERVE(*text, text->count + (size_t)size + 1);
    text->count += (uint32_t)vsnprintf(text->items + text->count, (size_t)size + 1, format, again);
  }
  va_end(again);
}

void text_format(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_format_list(text, format, arguments);
  va_end(arguments);
}

void text_truncate(Text *text, size_t size) {
  if (size >= text->count) return;
  text->count = (uint32_t)size;
  text->items[size] = '\0';
}

const char *text_string(const Text *text) { return text->count ? text->items : ""; }

static void convert_utf16(Text *text) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1) return;
  size_t unread = text->count;
  size_t room = unread * 2;
  char *converted = allocate(room, 1);
  char *from = text->items;
  char *to = converted;
  if (iconv(converter, &from, &unread, &to, &room) != (size_t)-1) {
    text->count = 0;
    text_append(text, converted, (size_t)(to - converted));
  }
  free(converted);
  iconv_close(converter);
}

void text_normalize_encoding(Text *text) {
  const char *start = text_string(text);
  if (starts_with(start, "\xFF\xFE") || starts_with(start, "\xFE\xFF")) {
    convert_utf16(text);
  } else if (starts_with(start, "\xEF\xBB\xBF")) {
    text->count -= 3;
    memmove(text->items, start + 3, (size_t)text->count + 1);
  }
}

void text_normalize_lines(Text *text) {
  text_normalize_encoding(text);
  size_t kept = 0;
  FOR_EACH (const char, next, *text) {
    if (*next != '\r' || next[1] != '\n') {
      text->items[kept++] = (char)(*next == '\r' ? '\n' : *next);
    }
  }
  text_truncate(text, kept);
}

bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix) {
  const size_t length = strlen(text);
  return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

bool parse_unsigned(const char *text, uint64_t limit, uint64_t *number) {
  if (!isdigit((unsigned char)*text)) return false;
  char *end = NULL;
  errno = 0;
  *number = strtoull(text, &end, 10);
  return errno == 0 && *end == '\0' && *number <= limit;
}
