/* Reports a finding, or a fault of ours, with the folder of files that lets a person act on it. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_RECORD_H
#define SPVMORPH_FUZZ_CAMPAIGN_RECORD_H

#include "fuzz/campaign/triage.h"

#define VARIANT_STEM "variant"
#define REPLAY_COMMAND "spvmorph replay " VARIANT_STEM BINARY_SEQUENCE_EXTENSION " -o out.spv"

/* What tells this failure from others, with no files. It points into `failing`. */
LedgerEntry entry_of(const FailingVariant *failing);
void report_finding(FailingVariant *failing, bool minimized);

typedef struct {
  const char *type, *message;
  const Sequence *sequence;
  const char *seed_name;
  const Steps *steps;
  const char *command; /* That shows it, in the fault's folder. */
} InternalFault;

/* The files are written only for a fault that the ledger lacks. */
void report_fault(Task *task, InternalFault fault);
/* For a variant that has a fault_type. */
void report_unsound(FailingVariant *failing);

#endif
