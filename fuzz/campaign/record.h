/* Reports a case, or a fault of ours, with the folder of files that lets a person act on it. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_RECORD_H
#define SPVMORPH_FUZZ_CAMPAIGN_RECORD_H

#include "fuzz/campaign/failing_variant.h"

#define VARIANT_STEM "variant"
#define REPLAY_COMMAND "spvmorph replay " VARIANT_STEM BINARY_SEQUENCE_EXTENSION " -o out.spv"

/* Whether a case should replace the one that an entry has kept: that one's files are gone, or it is
 * a finding that needed steps or a reproducer, and this one is a bare seed of the corpus. */
bool supersedes(const LedgerEntry *entry, const LedgerEntry *known);
/* Counts a case that needs no files of its own. False if it does need them. */
bool count_case(Task *task, LedgerEntry entry);
void report_case(FailingVariant *failing, Category category);

typedef struct {
  const char *type, *message;
  const Sequence *sequence;
  const char *seed_name;
  const Steps *steps;
  const char *command;  /* That shows it, in the fault's folder. */
  const Inputs *inputs; /* Those that show it; may be null. */
} InternalFault;

/* The files are written only if they are needed. */
void report_fault(Task *task, InternalFault fault);
/* For a variant that has a fault_type. */
void report_unsound(FailingVariant *failing);

#endif
