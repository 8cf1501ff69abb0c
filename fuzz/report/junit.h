/* JUnit's XML, which CI systems show as a list of tests. */
#ifndef SPVMORPH_FUZZ_REPORT_JUNIT_H
#define SPVMORPH_FUZZ_REPORT_JUNIT_H

#include "base/error.h"
#include "fuzz/campaign/ledger.h"

typedef enum {
  CASE_PASSED,
  CASE_FAILURE,
  CASE_ERROR,
  CASE_SKIPPED,
  CASE_OUTCOME_COUNT
} CaseOutcome;

/* Zeroed, it has no cases. */
typedef struct {
  Text cases;
  uint32_t counts[CASE_OUTCOME_COUNT];
  double seconds;
} TestSuite;

void add_test_case(TestSuite *suite, const char *group, const char *name, CaseOutcome outcome,
                   const char *message, const char *details);
/* A case for each finding, which fails unless it is known, and one for each target's coverage. */
void add_campaign_cases(TestSuite *suite, const Ledger *ledger);
/* Writes it whole or not at all, and frees it. */
bool write_test_suite(TestSuite *suite, const char *path, Error *error);
/* Writes a suite with one error, so that nothing that stops a run leaves an older, green file. */
bool write_unfinished_suite(const char *path, const char *message, Error *error);

#endif
