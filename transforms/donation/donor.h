/* The code that a donation stores: a small, valid module of its own, with the donor's ids. */
#ifndef SPVMORPH_TRANSFORMS_DONATION_DONOR_H
#define SPVMORPH_TRANSFORMS_DONATION_DONOR_H

#include "transforms/core/step.h"

/* Picks the message's function and donor, given whether it is live-safe. On success the caller
 * frees `donor`, and importing the function cannot fail. */
bool pick_donor(Step *step, Spvmorph__DonateFunction *message, Module *donor);

/* Reads the stored module if it is valid. The caller then frees it. */
bool read_donor(Variant *variant, const Spvmorph__DonateFunction *message, Module *donor);
void store_donor(Spvmorph__DonateFunction *message, const Words *donor, Arena *arena);

#endif
