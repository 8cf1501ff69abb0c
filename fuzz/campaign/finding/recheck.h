/* Runs a finding's smallest module again, on today's tool or on another build. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_FINDING_RECHECK_H
#define SPVMORPH_FUZZ_CAMPAIGN_FINDING_RECHECK_H

#include "fuzz/campaign/finding/description.h"

typedef enum {
  STATUS_FAILS,
  STATUS_CHANGED, /* It fails in another way. */
  STATUS_FIXED,
  STATUS_UNTESTED,
  STATUS_COUNT
} FindingStatus;

/* "fails" and so on. */
const char *status_name(FindingStatus status);

typedef struct {
  FindingStatus status;
  /* How it fails now; else RESULT_PASSED. */
  TestStatus type;
  Signature signature;
  Error detail; /* Why it is untested, or how it has changed; else empty. */
  Signature version;
} Recheck;

Recheck recheck_finding(const Description *finding, const Target *target,
                        const Workspace *workspace, Limits limits);

/* The last status lies in the finding's folder, so that no lock on the campaign is needed. It is
 * kept only in a campaign's folder: findings that a team keeps in git stay as they are. */
#define STATUS_NAME "recheck.json"

bool save_status(const char *folder, const Recheck *recheck, Error *error);
/* False if there is none. The type and the signature are not kept. */
bool load_status(const char *folder, Recheck *recheck);

#endif
