/* How a target did on a module. */
#ifndef SPVMORPH_FUZZ_TARGETS_RESULT_H
#define SPVMORPH_FUZZ_TARGETS_RESULT_H

#include "fuzz/oracle/pictures.h"
#include "fuzz/targets/signature.h"
#include "ir/resource_rules.h"

typedef enum {
  RESULT_PASSED,
  RESULT_FLOAT_ONLY,   /* It differs, but rounding can explain that. */
  RESULT_NOT_COMPARED, /* The seed has results, but we cannot tell whether the output does. */
  RESULT_UNSUPPORTED,  /* The target says that it lacks a feature. */
  RESULT_CRASH,
  RESULT_HANG, /* Or it ran out of memory. */
  RESULT_REJECTED,
  RESULT_INVALID_OUTPUT,
  RESULT_WRONG_RESULT,
} TestStatus;

static inline bool is_failure(TestStatus type) { return type >= RESULT_CRASH; }
/* Such as "invalid-output". */
const char *result_name(TestStatus type);
bool result_named(const char *name, TestStatus *type);

/* The rule whose violation is an invalid output with this signature; none for any other. */
ResourceRules rule_with_signature(const Signature *signature);

#define WRONG_RESULT_SIGNATURE "wrong result"
/* A hang's signature starts with one of these. */
#define OUT_OF_TIME_SIGNATURE "out of time"
#define OUT_OF_MEMORY_SIGNATURE "out of memory"
/* In a finding's, this and the pass follow. */
#define HANGING_PASS " in --"
#define BAD_RESULTS_SIGNATURE "bad results: "
/* Starts that of a result that is not compared, since only a fresh process confirms a failure. */
/* The start of a signature for what is not compared, if a runner has declined to run it. */
#define DECLINED_SIGNATURE "only compiled, as the runner does not run it: "
#define ONLY_WHEN_USED_SIGNATURE "fails only in a process that has had other modules"

bool is_out_of_time(TestStatus type, const Signature *signature);

/* The name by which `Result.command` knows the module. */
#define REPRODUCER_NAME "bug.spv"

typedef enum { FAILED_WITHOUT_INPUTS, FAILED_TO_COMPILE, FAILED_IN_RUN } FailurePhase;

/* The run on a device that a result is about. Zeroed, there is none. */
typedef struct {
  uint32_t entry_point; /* Its place among the module's, from 1. */
  FailurePhase phase;
  DeviceLimits limits;
} DeviceCase;

/* Zeroed, it has passed. */
typedef struct {
  TestStatus type;
  /* All wrong results have the same, since nothing in one tells of its cause. */
  Signature signature;
  Signature symptom; /* Of a wrong result in a module that a tool wrote; else empty. */
  /* For a person: how the tool ended and what it printed, or the outputs that differ. */
  Text actual;
  /* One line for a shell, which shows the failure on REPRODUCER_NAME in its working folder. It uses
   * spvmorph only if something must be run. */
  Text command;
  Text output;       /* The file that the tool wrote, if the setup keeps that. */
  Pictures pictures; /* Of a driver's wrong result. */
  DeviceCase on_device;
  /* The target turned the module away, and this is what came of hide_recent_languages' copy. */
  bool hides_languages;
  bool is_internal_error; /* Of a rejection: the tool says that the fault is its own. */
  bool was_compared;      /* What came of the module was held against the seed's results. */
  /* Those that the output breaks and the module does not, ignored or not. */
  ResourceRules violations;
  uint32_t input_set; /* The index of the one that it is about, if the setup has several. */
} Result;

Result result_copy(const Result *result);
void result_free(Result *result);

#endif
