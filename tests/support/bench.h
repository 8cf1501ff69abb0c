/* A fragment shader around a body that a test writes. */
#ifndef SPVMORPH_TESTS_SUPPORT_BENCH_H
#define SPVMORPH_TESTS_SUPPORT_BENCH_H

#include "tests/support/fixture.h"

/* The body has two inputs, %10 and %11, and must compute the output, %99. All three are of type
 * %v4. %12 and %13 are components of %10, and %14 is %12 as a %u. There are also the types %bool,
 * %b4, %i, %f, %v2, %v3, %m2 (two %v4), %m4 and %pair (a %u and two %v4), the constants %zero to
 * %two, and the Function variables %15 (a %v4), %16 (a %pair) and %17 (a %u). Any other part may be
 * null. */
typedef struct {
  const char *body;
  const char *version; /* 1.3 by default. */
  const char *capabilities, *interface, *decorations, *globals;
  const char *facts;
  bool inexact;
} Bench;

Fixture *start_bench(Bench bench);

/* The ordinal of the seed instruction that stands `distance` after the one with this id. */
static inline uint32_t ordinal_after(const Fixture *fixture, Id id, uint32_t distance) {
  return definition_of(fixture->module, id) - 1 + distance;
}

#define RUN_TIME_GUARD "'guard': {'predicate': 'square_mod_4', 'x': {'id': 14}}"

#endif
