/* Takes out of a line what differs between modules, runs and machines, and keeps what tells causes
 * apart: opcodes, types, codes of errors, and places in the tool's source. */
#ifndef SPVMORPH_FUZZ_TARGETS_MESSAGE_H
#define SPVMORPH_FUZZ_TARGETS_MESSAGE_H

#include "base/text.h"

/* Appends the first line of `message`, with N for a number, ID for a name and PATH for a file. */
void generalize_line(const char *message, Text *text);

/* Whether a generalized line has a word that may have been drawn at random. */
bool may_hold_random_name(const char *line);
/* Appends `line` with ID for each such word that `other` has otherwise. Both are generalized, and
 * from runs on the same module. If they differ in more than that, `line` is appended as it is. */
void mask_random_names(const char *line, const char *other, Text *text);

#endif
