/* Runs an installed program that makes one file of another. */
#ifndef SPVMORPH_FUZZ_FORMATS_CONVERTER_H
#define SPVMORPH_FUZZ_FORMATS_CONVERTER_H

#include "base/command_line.h"

/* Runs `COMMAND.. IN -o OUT`, and replaces the contents, which were IN's, with OUT's. The error
 * holds what it printed, with `name` in place of IN. */
bool run_converter(const Strings *command, const char *name, Text *contents, Error *error);

#endif
