/* Decides by its signature whether a failure ends a fuzzer's run. */
#ifndef SPVMORPH_FUZZ_API_LIBFUZZER_FAILURE_POLICY_H
#define SPVMORPH_FUZZ_API_LIBFUZZER_FAILURE_POLICY_H

#include "base/command_line.h"
#include "fuzz/engine/mutator.h"
#include "fuzz/targets/signature.h"

/* Zeroed, it lets every failure end the run. */
typedef struct {
  Arena arena;
  Strings suppressed;
  const char *folder; /* Where failures are kept, if the run goes on after them all. */
} FailurePolicy;

/* Adds the file's lines, apart from blank ones and those that start with #. */
bool read_suppressions(FailurePolicy *policy, const char *path, Error *error);
/* Makes the folder if it is missing. */
bool keep_failures_in(FailurePolicy *policy, const char *folder, Error *error);

bool is_suppressed(const FailurePolicy *policy, const Signature *signature);
/* Sets `path` to that of the input. Leaves it empty if some process has kept such a failure. */
bool keep_failure(const FailurePolicy *policy, const Signature *signature, FuzzerInput input,
                  Text *path, Error *error);

/* Never 0. */
uint64_t hash_signature(const Signature *signature);

#endif
