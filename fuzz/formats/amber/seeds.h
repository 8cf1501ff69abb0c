/* The shaders of an Amber script as seeds. One is named SCRIPT.amber:SHADER, or by the path alone
 * if the script has no other. Its inputs are those of the first RUN that uses it. */
#ifndef SPVMORPH_FUZZ_FORMATS_AMBER_SEEDS_H
#define SPVMORPH_FUZZ_FORMATS_AMBER_SEEDS_H

#include "ir/environment.h"
#include "run/inputs.h"

#define AMBER_EXTENSION ".amber"

/* The length of the script's path within such a name; 0 if it is no such name. */
size_t script_path_length(const char *name);

/* Appends the names of a script's seeds; or its path, if loading that has an error to give. */
void list_amber_seeds(const char *path, Arena *arena, Strings *names);

/* Every error names the script. */

/* Replaces `contents` with a binary module. `target` is null, or serves where the
 * script states none. */
bool read_amber_shader(const char *name, const TargetEnv *target, Text *contents, Error *error);
/* Adds all that the pipeline has, whether or not this shader uses it. */
bool read_amber_inputs(const char *name, Inputs *inputs, Error *error);

#endif
