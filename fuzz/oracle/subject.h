/* A variant, made ready to run: its facts become claims to audit and inputs to honour. */
#ifndef SPVMORPH_FUZZ_ORACLE_SUBJECT_H
#define SPVMORPH_FUZZ_ORACLE_SUBJECT_H

#include "run/reference/reference.h"
#include "transforms/core/variant.h"

typedef struct {
  const Module *module;
  Claims claims;
} Subject;

/* The variant must outlive the subject. Its known uniforms are added to `inputs`, which fails if
 * they say otherwise. The subject needs freeing even on failure. */
bool subject_init(Subject *subject, const Variant *variant, Inputs *inputs, Error *error);
void subject_free(Subject *subject);

static inline Job job_for(const Subject *subject, Handle entry_point, const Inputs *inputs,
                          uint64_t budget) {
  return (Job){subject->module, entry_point, inputs, &subject->claims, budget};
}

#endif
