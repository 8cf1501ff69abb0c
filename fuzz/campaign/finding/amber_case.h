/* The Amber script by which a driver's maintainer can see a finding without spvmorph. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_FINDING_AMBER_CASE_H
#define SPVMORPH_FUZZ_CAMPAIGN_FINDING_AMBER_CASE_H

#include "fuzz/campaign/failing_variant.h"
#include "fuzz/export/amber.h"

/* All are empty if the failure is not on a device. */
typedef struct {
  Text script;  /* Empty if there is none that would show the failure. */
  Text command; /* Runs it as AMBER_SCRIPT_NAME. */
  Text remark;  /* A sentence or two: why there is none, or what to know about it. */
} AmberCase;

/* Of the smallest module. It may run the target again. */
AmberCase make_amber_case(FailingVariant *failing);
void amber_case_free(AmberCase *amber);

#endif
