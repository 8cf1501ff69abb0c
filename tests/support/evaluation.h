/* Works out a value of straight-line code with the interpreter's calculators. */
#ifndef SPVMORPH_TESTS_SUPPORT_EVALUATION_H
#define SPVMORPH_TESTS_SUPPORT_EVALUATION_H

#include "run/cell.h"

/* Each of the ids, as far as they are not 0, holds those bits in every component. */
typedef struct {
  Id ids[4];
  uint64_t bits[4];
} Given;

/* The last component of a scalar or vector. It is undefined after undefined behaviour too. A
 * subgroup has one invocation. */
Cell evaluate_value(const Module *module, Id id, const Given *given);

/* Integers at and near the ends of their range, or floats that round no product or quotient. */
enum { EDGE_COUNT = 10 };
uint64_t edge_value(Numeric numeric, size_t index);

#endif
