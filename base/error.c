#include "base/error.h"

#include <stdio.h>

static void take_message(Error *error, Text *text) {
  snprintf(error->message, sizeof error->message, "%s", text_string(text));
  ARRAY_FREE(*text);
}

void error_set(Error *error, const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  text_format_list(&text, format, arguments);
  va_end(arguments);
  take_message(error, &text);
}

void error_add_context(Error *error, const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  text_format_list(&text, format, arguments);
  va_end(arguments);
  text_format(&text, ": %s", error->message);
  take_message(error, &text);
}
