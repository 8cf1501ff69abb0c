/* Watches which inputs the interpreter reads, to check facts/inputs.h against real runs. A program
 * that uses this links with --wrap for translate_access and translate_atomic. */
#ifndef SPVMORPH_TESTS_PROPERTY_INPUT_READS_H
#define SPVMORPH_TESTS_PROPERTY_INPUT_READS_H

#include "fuzz/oracle/expectation.h"

/* Whether check_variant finds that the variant agrees. Unless all inputs are supplied, it must also
 * read no scalar of an input that the seed does not, apart from variables that facts speak of. */
bool agrees_with_seed(Expectation *expectation, const Variant *variant, Text *explanation);

#endif
