/* Words for entry points, verdicts, sites and values. */
#ifndef SPVMORPH_FUZZ_ORACLE_PHRASE_H
#define SPVMORPH_FUZZ_ORACLE_PHRASE_H

#include "run/difference.h"

/* A few words, good until the end of the expression or of the variable that holds them. */
typedef struct {
  char text[320];
} Phrase;

const char *stage_name(const Module *module, Handle entry_point);
/* Such as "main (GLCompute)". */
Phrase entry_point_phrase(const Module *module, Handle entry_point);
/* Such as "main:GLCompute", as --entry-point takes it. */
Phrase entry_point_selector(const Module *module, Handle entry_point);
/* Such as "u32", as in an inputs file. */
Phrase type_phrase(Numeric numeric);
/* A float has the fewest digits that give it back. */
Phrase value_phrase(const Output *output);
/* The value on side 0 or 1, or "nothing". */
Phrase side_phrase(const Difference *difference, size_t side);
Phrase site_phrase(const Site *site);

/* Such as "undefined behaviour". */
const char *verdict_words(Verdict verdict);
/* Such as "undefined-behaviour". */
const char *verdict_key(Verdict verdict);

#endif
