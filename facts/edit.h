/* Raw access to what is known of an id. Only facts/ includes this. */
#ifndef SPVMORPH_FACTS_EDIT_H
#define SPVMORPH_FACTS_EDIT_H

#include "facts/facts.h"

/* Holds until the next call. */
IdFacts *facts_edit(Facts *facts, Id id);

#endif
