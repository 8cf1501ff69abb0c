#include "fuzz/report/html.h"

#include <ctype.h>
#include <string.h>

#include "base/format.h"

static void append_escaped(Text *page, const char *raw) {
  Text printable = {0};
  append_printable(&printable, raw, true);
  FOR_EACH (const char, next, printable) {
    if (strchr("<>&\"'", *next)) {
      text_format(page, "&#%d;", *next);
    } else {
      text_append(page, next, 1);
    }
  }
  ARRAY_FREE(printable);
}

void html(Text *page, const char *markup, ...) {
  va_list values;
  va_start(values, markup);
  for (const char *mark = strchr(markup, '%'); mark; mark = strchr(markup, '%')) {
    text_append(page, markup, (size_t)(mark - markup));
    switch (mark[1]) {
      case 's': append_escaped(page, va_arg(values, const char *)); break;
      case 'u': text_format(page, "%u", va_arg(values, unsigned)); break;
      case 'f': text_format(page, "%.1f", va_arg(values, double)); break;
      case '%': text_append(page, mark, 1); break;
      default: abort();
    }
    markup = mark + 2;
  }
  va_end(values);
  text_append(page, markup, strlen(markup));
}

/* Absolute, and ending in one slash. Empty if the folder does not exist. */
static Text resolve(const char *folder) {
  Text path = {0};
  char *absolute = realpath(folder, NULL);
  if (absolute) text_format(&path, "%s%s", absolute, absolute[1] ? "/" : "");
  free(absolute);
  return path;
}

bool append_folder_url(Text *url, const char *base, const char *folder) {
  Text from = resolve(base);
  Text to = resolve(folder);
  const bool exist = from.count && to.count;
  uint32_t shared = 0;
  for (uint32_t i = 0; i < MIN(from.count, to.count) && from.items[i] == to.items[i]; i++) {
    if (from.items[i] == '/') shared = i + 1;
  }
  for (uint32_t i = shared; exist && i < from.count; i++) {
    if (from.items[i] == '/') text_format(url, "../");
  }
  for (uint32_t i = shared; exist && i < to.count; i++) {
    const unsigned char byte = (unsigned char)to.items[i];
    text_format(url, isalnum(byte) || strchr("/-._~", byte) ? "%c" : "%%%02X", byte);
  }
  ARRAY_FREE(from);
  ARRAY_FREE(to);
  return exist;
}
