/* Threads that validate snapshots of a module while it goes on changing. */
#ifndef SPVMORPH_FUZZ_ENGINE_VALIDATOR_THREADS_H
#define SPVMORPH_FUZZ_ENGINE_VALIDATOR_THREADS_H

#include "ir/module.h"

typedef struct Checkers Checkers;

/* Null if no thread can be started. */
Checkers *checkers_start(Environment environment, uint32_t thread_count);
/* Takes a snapshot, which it numbers from 1. False once an earlier one is known to be invalid. */
bool checkers_submit(Checkers *checkers, const Module *module);
/* Waits for the verdicts and frees the checkers, which may be null. Returns the number of the first
 * invalid snapshot, or 0. */
uint32_t checkers_finish(Checkers *checkers);

#endif
