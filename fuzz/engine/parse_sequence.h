/* From a file's bytes to a Sequence message, or to the reason why they are none that can
 * be read. */
#ifndef SPVMORPH_FUZZ_ENGINE_PARSE_SEQUENCE_H
#define SPVMORPH_FUZZ_ENGINE_PARSE_SEQUENCE_H

#include "fuzz/engine/sequence.h"

/* Either encoding, told by content. Null on failure. */
SequenceMessage *parse_sequence(const Text *contents, Arena *arena, Error *error);

/* Fails if the format is a later one. */
bool check_format_version(uint64_t version, Error *error);

#endif
