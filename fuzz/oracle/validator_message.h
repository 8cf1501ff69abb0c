/* What can be said of a module that a consumer wrote, in a process of its own or in this one. */
#ifndef SPVMORPH_FUZZ_ORACLE_VALIDATOR_MESSAGE_H
#define SPVMORPH_FUZZ_ORACLE_VALIDATOR_MESSAGE_H

#include "fuzz/oracle/expectation.h"

/* Drops the start that spirv-val or decode_module gives a message, such as "error: line 7: ", which
 * would split one cause into several signatures. */
const char *validator_words(const char *message);
/* Whether those words show only that the consumer is newer than our validator. */
bool is_about_a_newer_extension(const char *message);

#endif
