/* What `inspect` and `normalize` have to say. docs/inspecting.md gives the sections. */
#ifndef SPVMORPH_FUZZ_REPORT_INSPECT_INSPECT_H
#define SPVMORPH_FUZZ_REPORT_INSPECT_INSPECT_H

#include "fuzz/engine/growth.h"
#include "fuzz/report/inspect/description.h"

void inspect_module(const Module *module, Description *description);
/* The sequence's facts and steps. The growth has replayed it. */
void inspect_sequence(const Sequence *sequence, const Growth *growth, Description *description);

/* Merges duplicate built-ins, trims capabilities, and says what it did and could not do. */
void normalize(Module *module, Description *description);

/* Appends an id, with its name if it has one: "%7 (counts)". */
void describe_id(const Module *module, Id id, Text *text);

#endif
