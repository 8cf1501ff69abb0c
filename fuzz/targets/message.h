/* Finds the error in a tool's output, tells whether it only names a limit, and takes out of it what
 * differs between modules. */
#ifndef SPVMORPH_FUZZ_TARGETS_MESSAGE_H
#define SPVMORPH_FUZZ_TARGETS_MESSAGE_H

#include "base/text.h"

/* Appends the first line of `message`, with N for a number, ID for a name and PATH for a file. */
void generalize_line(const char *message, Text *text);
/* Appends the line that names the error, in the same way. */
void generalize_error(const char *output, Text *text);

/* Whether a message says that the tool lacks a feature. */
bool admits_a_limit(const char *message);
/* The same for the line of an output that names the error. */
bool error_admits_a_limit(const char *output);

#endif
