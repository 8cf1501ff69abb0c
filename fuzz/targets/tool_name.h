/* Takes the tool's own path out of what it printed, so that no signature depends on that. */
#ifndef SPVMORPH_FUZZ_TARGETS_TOOL_NAME_H
#define SPVMORPH_FUZZ_TARGETS_TOOL_NAME_H

#include "fuzz/targets/target.h"

/* The text without the folders of the files in the target's command. */
const char *without_tool_folders(const Target *target, const char *text, Arena *arena);
/* The same, with TOOL_PLACEHOLDER wherever the name of such a file stands by itself. */
const char *without_tool_names(const Target *target, const char *text, Arena *arena);

#endif
