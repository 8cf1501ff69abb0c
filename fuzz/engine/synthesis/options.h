/* The capabilities that programs have a use for. */
#ifndef SPVMORPH_FUZZ_ENGINE_SYNTHESIS_OPTIONS_H
#define SPVMORPH_FUZZ_ENGINE_SYNTHESIS_OPTIONS_H

#include "base/random.h"
#include "fuzz/engine/synthesis/synthesize.h"

/* A bit for each policy. */
enum {
  FOLDING = 1 << POLICY_FOLDING,
  ARITHMETIC = 1 << POLICY_ARITHMETIC,
  SPECIALIZATION = 1 << POLICY_SPECIALIZATION,
  LOOPS = 1 << POLICY_LOOPS,
  AGGREGATES = 1 << POLICY_AGGREGATES,
  POINTERS = 1 << POLICY_POINTERS,
  CONTROL_FLOW = 1 << POLICY_CONTROL_FLOW,
  ATOMICS = 1 << POLICY_ATOMICS,
  SUBGROUPS = 1 << POLICY_SUBGROUPS,
  IMAGES = 1 << POLICY_IMAGES,
  EXPRESSIONS = FOLDING | ARITHMETIC | SPECIALIZATION,
};

typedef struct {
  SpvCapability capability;
  uint32_t percent, favoured_percent; /* Of the programs that may use it, those that want to. */
  uint32_t policies;                  /* That favour it. */
  uint32_t minor_version;             /* The first that programs use it in. */
  const char *extension;              /* If declare_capability does not know it. */
} OptionalCapability;

/* Null unless the options permit it. */
const OptionalCapability *permitted_capability(SynthesisOptions options, uint32_t capability);

/* Random numbers that depend on the seed and the purpose alone. */
static inline Random random_for(SynthesisOptions options, uint64_t purpose) {
  return (Random){mix_bits(mix_bits(options.seed + 1) + purpose)};
}

#endif
