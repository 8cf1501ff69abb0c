/* Saying what an input is, when it is no module that the linked SPIRV-Tools can read. */
#ifndef SPVMORPH_IR_INPUT_DIAGNOSIS_H
#define SPVMORPH_IR_INPUT_DIAGNOSIS_H

#include "base/error.h"

/* For what is neither a binary module nor assembly. Always false. */
bool fail_as_not_spirv(const Text *contents, Error *error);
/* Whether an error says that a file is nothing like a shader. */
bool is_no_shader(const char *message);

/* Adds to a message of SPIRV-Tools, if it may mean only that the module is newer than that. */
void hint_at_newer_module(Error *error);

#endif
