/* A module's assembly, instruction by instruction, and the difference between two modules. */
#ifndef SPVMORPH_IR_LISTING_H
#define SPVMORPH_IR_LISTING_H

#include "ir/module.h"

typedef struct {
  Text text;
  Words starts; /* By handle. */
} Listing;

Listing list_module(const Module *module);
void listing_free(Listing *listing);

/* With numeric ids, and cut at the first line break of a string. Empty for a
 * removed instruction. */
static inline const char *line_of(const Listing *listing, Handle handle) {
  return listing->text.items + (handle < listing->starts.count ? listing->starts.items[handle] : 0);
}

/* Appends what `edited`, a copy of `original`, has lost and gained, as lines that start with "-"
 * and "+". Each change has one unchanged line on either side, and "..." stands for the others. */
void describe_edits(const Module *original, const Module *edited, Text *diff);

#endif
