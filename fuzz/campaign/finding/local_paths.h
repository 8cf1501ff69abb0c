/* A report that leaves the machine should not tell of its folders. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_FINDING_LOCAL_PATHS_H
#define SPVMORPH_FUZZ_CAMPAIGN_FINDING_LOCAL_PATHS_H

#include "fuzz/targets/target.h"

/* The text with the last name of each absolute path in place of that path. Those in the system's
 * own folders stay, since they are the same elsewhere. */
const char *without_local_paths(const Target *target, const char *text, Arena *arena);
/* The same for a shell's command. A variable that it sets to a local path is left to the reader's
 * environment, and the shell says so if it is not there. */
const char *portable_command(const Target *target, const char *command, Arena *arena);

#endif
