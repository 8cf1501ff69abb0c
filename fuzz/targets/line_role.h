/* Tells what one line of a tool's output is for, by its own words: not by the names, paths and
 * flags in it. */
#ifndef SPVMORPH_FUZZ_TARGETS_LINE_ROLE_H
#define SPVMORPH_FUZZ_TARGETS_LINE_ROLE_H

#include "base/text.h"

/* The later, the likelier it is to report the failure. */
typedef enum {
  ROLE_NONE,
  ROLE_ASIDE,    /* A note, a warning, a banner, an echoed command, an excerpt or a frame. */
  ROLE_PROGRESS, /* What the tool was doing. */
  ROLE_SUMMARY,  /* That it failed, but not why. */
  ROLE_PLAIN,
  ROLE_COMPLAINT, /* It has a word such as "cannot" or "failed". */
  ROLE_ERROR,     /* It is labelled as one. */
  ROLE_INTERNAL_ERROR,
} LineRole;

/* Appends a line with ID for each quotation, PATH for each path and FLAG for each flag. */
void add_prose(const char *line, Text *prose);
/* Appends a line, without the quotes round what is a message rather than a name. */
void unquote_message(const char *line, Text *text);

/* These take prose. */

LineRole role_of(const char *prose);
/* Whether it has one of the phrases, which have | between them, as whole words in any case. */
bool has_phrase(const char *prose, const char *phrases);
/* Whether it has a word such as "cannot" or "failed". */
bool complains(const char *prose);
/* Whether it says that the tool lacks a feature, before any note that it goes on to. */
bool names_a_limit(const char *prose);

#endif
