#include "fuzz/report/inspect/description.h"

#include "base/format.h"
#include "proto/json.h"

void add_section(Description *description, const char *key, const char *heading) {
  description->rows = json_array();
  description->heading = heading;
  json_object_set_new(description->json, key, description->rows);
}

void add_row(Description *description, json_t *object, Text *line) {
  if (description->heading) text_format(&description->text, "\n%s:\n", description->heading);
  description->heading = NULL;
  text_format(&description->text, "  ");
  append_printable(&description->text, text_string(line), false);
  text_format(&description->text, "\n");
  json_object_set_new(object, "text", json_text(text_string(line)));
  json_array_append_new(description->rows, object);
  ARRAY_FREE(*line);
}
