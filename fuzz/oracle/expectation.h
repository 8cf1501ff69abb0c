/* What a seed computes on the interpreter, and whether another module computes the same. */
#ifndef SPVMORPH_FUZZ_ORACLE_EXPECTATION_H
#define SPVMORPH_FUZZ_ORACLE_EXPECTATION_H

#include "fuzz/oracle/entry_run.h"

/* From the best to the worst. A seed stands as its worst entry point does. */
typedef enum {
  SEED_DEFINED,
  SEED_UNKNOWN, /* The interpreter reaches no verdict. */
  SEED_ORDER_DEPENDENT,
  SEED_UNDEFINED, /* Or a fact about it is false. */
} SeedStatus;

/* It points into itself, so it must not be moved. */
typedef struct {
  const Variant *seed;
  SeedStatus status;
  Error reason; /* Why it is not SEED_DEFINED. */
  Inputs inputs;
  RunnableVariant runnable;
  Runner runner;
  EntryPointRun *runs; /* One for each entry point. */
  uint32_t run_count;
  /* The seed's runs on a driver, which the Vulkan target makes when it first needs them. */
  EntryPointRun *device_runs;
  Text device;
} Expectation;

/* Runs the seed, which must outlive the expectation. Its scratch buffer is ignored. */
void expectation_init(Expectation *expectation, const Variant *seed);
/* The same on other inputs than the derived ones, whose overrides must outlive it too, and with a
 * budget of instructions; 0 gives the modest one of expectation_init. */
void expectation_init_on(Expectation *expectation, const Variant *seed, const Inputs *inputs,
                         uint64_t budget);
/* The same, adding to a profile, which must outlive it. */
void expectation_init_profiled(Expectation *expectation, const Variant *seed, const Inputs *inputs,
                               uint64_t budget, Profile *profile);
void expectation_free(Expectation *expectation);

/* Lets a seed count as defined if only some outputs that depend on order stand against it. */
static inline void ignore_order(Expectation *expectation) {
  if (expectation->status == SEED_ORDER_DEPENDENT) expectation->status = SEED_DEFINED;
}

/* From the least to the most. */
typedef enum { AGREES, AGREEMENT_UNKNOWN, AGREES_BUT_FOR_ROUNDING, DISAGREES } Agreement;

/* These compare the entry points that are defined in the seed, and pass over outputs that depend on
 * order. Unless the module agrees, they append to `explanation` how it differs. */

/* For a variant of the seed, whose facts are audited too. */
Agreement check_variant(Expectation *expectation, const Variant *variant, Text *explanation);
/* For what a target made of `input`, which is a variant of the seed. A lost entry point disagrees,
 * and so do a malformed module, one that never ends, and undefined behaviour, unless that is in a
 * load or computation whose result is not used. A tool may freeze specialization constants, so
 * there is no disagreement if the output has lost one that the inputs set. */
Agreement check_compilation(Expectation *expectation, const Module *input, const Module *output,
                            Text *explanation);
/* The same for what was made of the seed itself. */
Agreement check_module(Expectation *expectation, const Module *module, Text *explanation);

/* Appends a line for each of the first few differences, the most severe first, such as
 * "set 0, binding 1, offset 16: u32 7 expected, 9 found". */
void describe_differences(const Differences *differences, Text *text);

#endif
