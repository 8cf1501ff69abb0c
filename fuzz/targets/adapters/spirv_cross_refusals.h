/* Tells where SPIRV-Cross says that a language, or its own support for it, has a limit. The target
 * and the libFuzzer harness share this. */
#ifndef SPVMORPH_FUZZ_TARGETS_ADAPTERS_SPIRV_CROSS_REFUSALS_H
#define SPVMORPH_FUZZ_TARGETS_ADAPTERS_SPIRV_CROSS_REFUSALS_H

#include <stdbool.h>
#include <string.h>

/* The list ends with null. A phrase starts where a word does, but may end within one. */
static inline bool spirv_cross_says(const char *message, const char *const *phrases) {
  for (; *phrases; phrases++) {
    for (const char *at = message; (at = strstr(at, *phrases)); at++) {
      if (at == message || at[-1] == ' ') return true;
    }
  }
  return false;
}

/* `message` is that of one exception. */
static inline bool spirv_cross_states_a_limit(const char *message) {
  static const char *const limits[] = {"support",
                                       "unsupported",
                                       "Unsupported",
                                       "implemented",
                                       "unimplemented",
                                       "Unimplemented",
                                       "require",
                                       "Need ",
                                       "Only ",
                                       "can only",
                                       "Can only",
                                       "only available",
                                       "only works",
                                       "not available",
                                       "unavailable",
                                       "not allowed in",
                                       "not allowed on",
                                       "not possible",
                                       "will not work",
                                       "until MSL",
                                       "are exhausted",
                                       "must be",
                                       "must not be unsized",
                                       "must point",
                                       "must come",
                                       "does not exist in",
                                       "MSL cannot",
                                       "cannot express",
                                       "Cannot express",
                                       "cannot be expressed",
                                       "cannot be used with",
                                       "cannot represent",
                                       "Cannot represent",
                                       "be flattened",
                                       "Cannot flatten",
                                       "Cannot apply",
                                       "Cannot declare",
                                       "Cannot deduce",
                                       "Cannot do atomics on Cube",
                                       "Cannot emit",
                                       "Cannot emulate",
                                       "Cannot implement",
                                       "Cannot load",
                                       "Cannot pack",
                                       "Cannot perform",
                                       "Cannot query",
                                       "Cannot trivially",
                                       "Cannot unroll",
                                       "Cannot use",
                                       "Invalid group operation", /* HLSL lacks most scans. */
                                       NULL};
  /* These sound the same, but say that the module is invalid, which ours never is. */
  static const char *const faults[] = {"must be declared for matrices",
                                       "must be pointers",
                                       "must be used for PhysicalStorageBuffer",
                                       "must point to a block type",
                                       "shader linking interface",
                                       "requires cooperative matrix type",
                                       "requires an outOfBoundsValue",
                                       "SPIRV-Cross bug",
                                       NULL};
  return spirv_cross_says(message, limits) && !spirv_cross_says(message, faults);
}

#endif
