/* A seed written in a test, and steps applied to it. Any surprise fails the running cmocka test.
 *
 * JSON in tests may use ' for ". Ids that a test refers to must be numeric in the assembly. */
#ifndef SPVMORPH_TESTS_SUPPORT_FIXTURE_H
#define SPVMORPH_TESTS_SUPPORT_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "fuzz/engine/sequence.h"

typedef struct {
  const char *assembly;
  const char *target_env; /* Null for the default. */
  const char *facts;      /* The items of the "fact" array, or null. */
  bool scratch_buffer;    /* At set 7, binding 63. */
  bool inexact;
  bool in_application;    /* It gets only the inputs that it needs; else all are supplied. */
  const char *allowed[3]; /* Capabilities, as far as they are not null. */
} Setup;

typedef struct {
  Sequence sequence;
  Variant variant;
  Module *module;
  Facts *facts;
  Text warnings;
} Fixture;

Fixture *fixture_start(Setup setup);
void fixture_free(Fixture *fixture);
/* The set-up is refused, with an error that contains `cause`. */
void assert_setup_fails(Setup setup, const char *cause);

/* The step, such as "{'splitBlock': {'before': {'id': %u}}}", applies, and the module is then
 * valid, also for the current spirv-val where there is one that accepts the seed. The facts keep
 * their invariants. Each entry point that is defined in the seed gives the same results, and
 * finds the facts true. */
void assert_applies(Fixture *fixture, const char *format, ...) PRINTF_LIKE(2, 3);
/* The step is refused on account of that field, and leaves the module as it was. */
void assert_refused(Fixture *fixture, const char *field, const char *format, ...) PRINTF_LIKE(3, 4);
/* Applies the step if its precondition holds, without validating. */
bool try_step(Fixture *fixture, const char *format, ...) PRINTF_LIKE(2, 3);
void assert_valid(Fixture *fixture);
/* Frees the fixture, after the checks of assert_applies. The whole seed must be defined. */
void finish_equivalent(Fixture *fixture);

/* The first instruction with this opcode that the step with this tag made, or 0. */
Handle made_by(const Fixture *fixture, uint32_t tag, SpvOp opcode);
/* The disassembly, with numeric ids and no indentation, contains these lines. A `*` matches any
 * run of characters other than white space. */
void assert_contains(const Fixture *fixture, const char *lines);

#endif
