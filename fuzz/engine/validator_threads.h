/* Threads that validate snapshots of a module while it goes on changing. */
#ifndef SPVMORPH_FUZZ_ENGINE_VALIDATOR_THREADS_H
#define SPVMORPH_FUZZ_ENGINE_VALIDATOR_THREADS_H

#include "ir/module.h"

typedef struct ValidatorThreads ValidatorThreads;

/* Null if no thread can be started. */
ValidatorThreads *validator_threads_start(Environment environment, uint32_t thread_count);
/* Takes a snapshot, which it numbers from 1. False once an earlier one is known to be invalid. */
bool validator_threads_submit(ValidatorThreads *validators, const Module *module);
/* Waits for the verdicts and frees `validators`, which may be null. Returns the number of the first
 * invalid snapshot, or 0. */
uint32_t validator_threads_finish(ValidatorThreads *validators);

#endif
