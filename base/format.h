/* Text and numbers as a person reads them. */
#ifndef SPVMORPH_BASE_FORMAT_H
#define SPVMORPH_BASE_FORMAT_H

#include "base/text.h"

/* Appends `raw` with \xNN in place of each byte that is not UTF-8, or that steers a terminal or the
 * direction of text. Tabs and line breaks stay only with `keep_lines`. */
void append_printable(Text *text, const char *raw, bool keep_lines);

/* Appends "FOLDER/NAME", with one slash even if the folder ends in one. */
void append_path(Text *text, const char *folder, const char *name);

typedef struct {
  char text[32];
} Formatted;

/* Such as "12,345". */
Formatted format_count(uint64_t count);
/* Such as "4.2 s", "3 min 20 s" or "2 d 5 h". */
Formatted format_duration(double seconds);

static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

#endif
