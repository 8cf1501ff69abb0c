/* A description in sections, kept both as text and as JSON. */
#ifndef SPVMORPH_FUZZ_REPORT_INSPECT_DESCRIPTION_H
#define SPVMORPH_FUZZ_REPORT_INSPECT_DESCRIPTION_H

#include <jansson.h>

#include "base/text.h"

typedef struct {
  json_t *json; /* An object, with an array for each section. */
  Text text;
  json_t *rows;
  const char *heading; /* Until the section has a row. */
} Description;

void add_section(Description *description, const char *key, const char *heading);
/* Takes the object, adds the line to it as "text", and empties the line. */
void add_row(Description *description, json_t *object, Text *line);

#endif
