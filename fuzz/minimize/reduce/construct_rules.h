/* The rules for structured constructs, which validators check only in a module with Shader. A
 * kernel need not declare any construct, but one that it declares must keep them. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_CONSTRUCT_RULES_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_CONSTRUCT_RULES_H

#include "ir/module.h"

/* Of a module that the validator accepts. The order of a switch's cases is not looked at. */
uint32_t count_malformed_constructs(const Module *module);

#endif
