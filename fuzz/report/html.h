/* Builds HTML in which whatever comes from outside stays text. */
#ifndef SPVMORPH_FUZZ_REPORT_HTML_H
#define SPVMORPH_FUZZ_REPORT_HTML_H

#include "base/text.h"

/* Appends `markup` as it is, apart from each %s, which takes a string and escapes it for an element
 * or a quoted attribute; each %u, which takes an unsigned; each %f, a double; and %%. */
void html(Text *page, const char *markup, ...) PRINTF_LIKE(2, 3);

/* Appends the relative URL by which a page in the folder `base` reaches `folder`. False if either
 * does not exist. */
bool append_folder_url(Text *url, const char *base, const char *folder);

#endif
