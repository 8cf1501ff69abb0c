#include "fuzz/report/inspect/sheet.h"

#include "base/format.h"
#include "proto/json.h"

void sheet_section(Sheet *sheet, const char *key, const char *heading) {
  sheet->rows = json_array();
  sheet->heading = heading;
  json_object_set_new(sheet->json, key, sheet->rows);
}

void sheet_row(Sheet *sheet, json_t *object, Text *line) {
  if (sheet->heading) text_format(&sheet->text, "\n%s:\n", sheet->heading);
  sheet->heading = NULL;
  text_format(&sheet->text, "  ");
  append_printable(&sheet->text, text_string(line), false);
  text_format(&sheet->text, "\n");
  json_object_set_new(object, "text", json_text(text_string(line)));
  json_array_append_new(sheet->rows, object);
  ARRAY_FREE(*line);
}
