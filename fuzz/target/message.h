/* Finds the error in a tool's output, and takes out of it what differs between modules. */
#ifndef SPVMORPH_FUZZ_TARGET_MESSAGE_H
#define SPVMORPH_FUZZ_TARGET_MESSAGE_H

#include "base/text.h"

/* Appends the first line of `message`, with N for a number, ID for a name and PATH for a file. */
void generalize_line(const char *message, Text *text);
/* Appends the line that names the error, in the same way. */
void generalize_error(const char *output, Text *text);

#endif
