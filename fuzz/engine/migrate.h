/* Brings a sequence of format 1, or one that states no format, to format 2.
 *
 * Steps of format 1 read any input that the module declares, so its sequences gain the option
 * `inputs_supplied`. Two of its kinds had a field `corrected`, which changed no bytes. */
#ifndef SPVMORPH_FUZZ_ENGINE_MIGRATE_H
#define SPVMORPH_FUZZ_ENGINE_MIGRATE_H

#include <jansson.h>

#include "proto/message.h"

/* Drops the keys that the schema no longer has, so that the JSON can be read. */
void migrate_json(json_t *sequence);
/* Does the rest, for either encoding. What it adds lives in `arena`. */
void migrate_sequence(SequenceMessage *sequence, Arena *arena);

#endif
