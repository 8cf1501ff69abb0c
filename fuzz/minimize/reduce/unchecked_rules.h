/* Rules of SPIR-V that edits easily break, and that validators, or older ones, do not check. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_UNCHECKED_RULES_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_UNCHECKED_RULES_H

#include "ir/module.h"

/* Whether the edits have broken none that the original kept. The two have the same handles. */
bool keeps_unchecked_rules(const Module *edited, const Module *original);

#endif
