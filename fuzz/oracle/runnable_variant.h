/* A variant, made ready to run: its facts become claims to audit and inputs to honour. */
#ifndef SPVMORPH_FUZZ_ORACLE_RUNNABLE_VARIANT_H
#define SPVMORPH_FUZZ_ORACLE_RUNNABLE_VARIANT_H

#include "run/reference/reference.h"
#include "transforms/core/variant.h"

typedef struct {
  const Module *module;
  Claims claims;
} RunnableVariant;

/* The variant must outlive the result. Its known uniforms are added to `inputs`, which fails if
 * they say otherwise. It needs freeing even on failure. */
bool runnable_variant_init(RunnableVariant *runnable, const Variant *variant, Inputs *inputs,
                           Error *error);
void runnable_variant_free(RunnableVariant *runnable);

static inline RunRequest request_for(const RunnableVariant *runnable, Handle entry_point,
                                     const Inputs *inputs, uint64_t budget) {
  return (RunRequest){runnable->module, entry_point, inputs, &runnable->claims, budget};
}

#endif
