/* Raw access to what is known of an id. Only facts/ includes this. */
#ifndef SPVMORPH_FACTS_KNOWLEDGE_H
#define SPVMORPH_FACTS_KNOWLEDGE_H

#include "facts/facts.h"

/* Holds until the next call. */
Knowledge *facts_edit(Facts *facts, Id id);

#endif
