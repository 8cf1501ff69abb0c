/* A sequence: all that is needed to make a variant again. */
#ifndef SPVMORPH_FUZZ_ENGINE_SEQUENCE_H
#define SPVMORPH_FUZZ_ENGINE_SEQUENCE_H

#include "transforms/kinds.h"

enum { FORMAT_VERSION = 2, MAX_SEQUENCE_STEPS = 10000000 };

typedef ARRAY(StepMessage *) Steps;

/* A zeroed Sequence is empty. Its messages live in its arena. */
typedef struct {
  Arena arena;
  Words seed;
  Environment environment;
  ARRAY(FactMessage *) facts;
  bool has_scratch_buffer;
  Binding scratch_buffer;
  Strings allowed_capabilities;
  bool inexact, inputs_supplied, is_synthesized;
  uint64_t random_seed;
  Steps steps;
  Strings recipe;
  /* Not stored: what to name in messages about the seed and about the facts. */
  const char *seed_source, *facts_source;
  bool *misfits; /* Not stored either. As in StatedFacts. */
} Sequence;

void sequence_free(Sequence *sequence);

/* Makes the variant that the steps start from. Appends a line to `warnings` for each doubt.
 * The variant needs freeing even on failure. */
bool sequence_start(const Sequence *sequence, Variant *variant, Text *warnings, Error *error);

/* Appends both encodings of the sequence, with `steps` in place of its own. Either may be null. */
void sequence_encode(const Sequence *sequence, const Steps *steps, Text *binary, Text *json);

/* Fills an empty sequence from either encoding, told by content. The seed may be left empty;
 * `seed_hash` is then what the file says about it, or 0. The sequence's environment, as far as it
 * is already set, overrides the file's. */
bool sequence_decode(Sequence *sequence, const Text *contents, uint64_t *seed_hash, Error *error);

/* The cheap part of that: brings the message to the current format, and checks that it is known,
 * and that each step has a kind and its own tag. What it adds lives in `arena`. */
bool sequence_accept(SequenceMessage *message, Arena *arena, Error *error);

uint64_t hash_module(const Words *module);

#endif
