/* Says what a finding probably comes from: in a name that findings of one cause share, and in a
 * title for a person. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_DIAGNOSIS_CAUSE_H
#define SPVMORPH_FUZZ_CAMPAIGN_DIAGNOSIS_CAUSE_H

#include "fuzz/campaign/failing_variant.h"
#include "fuzz/campaign/finding/name.h"

/* It follows from the finding alone, so it is the same in every campaign. Empty unless the module
 * is reduced in full and needs something in particular. */
Name cause_of(const FailingVariant *failing);
/* The same for any reduced module. */
Name name_cause(const Reproducer *reproducer, const Needs *needs);

/* One line that names the tool, the pass and the symptom. */
const char *title_of(const FailingVariant *failing, Arena *arena);

#endif
