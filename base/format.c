#include "base/format.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The size of the UTF-8 character at `bytes`; 0 if there is none. */
static size_t decode(const unsigned char *bytes, uint32_t *code) {
  static const uint32_t lowest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
  *code = *bytes;
  if (*bytes < 0x80) return 1;
  if (*bytes < 0xC0 || *bytes >= 0xF8) return 0;
  const size_t size = *bytes >= 0xF0 ? 4 : *bytes >= 0xE0 ? 3 : 2;
  *code &= 0x7FU >> size;
  for (size_t i = 1; i < size; i++) {
    if ((bytes[i] & 0xC0) != 0x80) return 0;
    *code = *code << 6 | (bytes[i] & 0x3FU);
  }
  const bool is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
  return *code >= lowest[size] && *code <= 0x10FFFF && !is_surrogate ? size : 0;
}

static bool is_control(uint32_t code) {
  const bool sets_direction =
      (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < ' ' || (code >= 0x7F && code <= 0x9F) || sets_direction || code == 0xFFFE ||
         code == 0xFFFF; /* XML has no way to write these two. */
}

void append_printable(Text *text, const char *raw, bool keep_lines) {
  for (const unsigned char *next = (const unsigned char *)raw; *next;) {
    uint32_t code = 0;
    const size_t size = decode(next, &code);
    if (size && (!is_control(code) || (keep_lines && (code == '\n' || code == '\t')))) {
      text_append(text, next, size);
      next += size;
    } else {
      text_format(text, "\\x%02x", *next++);
    }
  }
}

void append_path(Text *text, const char *folder, const char *name) {
  text_format(text, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
}

Formatted format_count(uint64_t count) {
  char digits[24];
  const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
  Formatted figure = {0};
  char *end = figure.text;
  for (int i = 0; i < length; i++) {
    if (i && (length - i) % 3 == 0) *end++ = ',';
    *end++ = digits[i];
  }
  return figure;
}

Formatted format_duration(double seconds) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"d", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}};
  Formatted figure;
  const double whole = round(seconds);
  for (size_t i = 0; i + 1 < LENGTH(units); i++) {
    if (whole < units[i].seconds) continue;
    const double large = floor(whole / units[i].seconds);
    const double small = floor(fmod(whole, units[i].seconds) / units[i + 1].seconds);
    snprintf(figure.text, sizeof figure.text, small > 0 ? "%.0f %s %.0f %s" : "%.0f %s", large,
             units[i].name, small, units[i + 1].name);
    return figure;
  }
  snprintf(figure.text, sizeof figure.text, "%g s",
           seconds < 10 ? round(seconds * 10) / 10 : whole);
  return figure;
}
