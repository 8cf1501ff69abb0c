/* What can be said of a module that a consumer wrote, in a process of its own or in this one. */
#ifndef SPVMORPH_FUZZ_ORACLE_VALIDATOR_MESSAGE_H
#define SPVMORPH_FUZZ_ORACLE_VALIDATOR_MESSAGE_H

#include "fuzz/oracle/expectation.h"

/* Drops the start that spirv-val or decode_module gives a message, such as "error: line 7: ", which
 * would split one cause into several signatures. */
const char *validator_words(const char *message);
/* Whether those words are of a rule by which validators also reject valid modules. */
bool is_misapplied_rule(const char *message);
/* Why those words do not show that a consumer's output is invalid; or null. */
const char *doubt_about_rejection(const char *message);

#endif
