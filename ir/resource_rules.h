/* Rules about images and descriptors that a compiler easily breaks, and that no
 * validator checks. */
#ifndef SPVMORPH_IR_RESOURCE_RULES_H
#define SPVMORPH_IR_RESOURCE_RULES_H

#include "ir/module.h"

typedef enum {
  /* Vulkan: the pointer or image through which an instruction accesses a resource must be
   * NonUniform if the resource varies. For the first, nothing on the way to it is, either. */
  RULE_NON_UNIFORM_KEPT,
  RULE_NON_UNIFORM_PLACED,
  /* SPIR-V: a loaded image or sampler must be consumed in the block that loads it. */
  RULE_IMAGE_IN_BLOCK,
  RULE_COUNT
} Rule;

/* Bit i stands for rule i. */
typedef uint32_t Rules;

enum {
  NON_UNIFORM_RULES = 1 << RULE_NON_UNIFORM_KEPT | 1 << RULE_NON_UNIFORM_PLACED,
  ALL_RULES = (1 << RULE_COUNT) - 1,
};

/* There must be one. */
static inline Rule first_rule(Rules rules) { return (Rule)__builtin_ctz(rules); }

/* One line, the same for every breach of the rule. */
const char *breach_phrase(Rule rule);

typedef struct {
  Rules rules;
  Handle first[RULE_COUNT]; /* The first instruction that breaks each of them. */
} Breaches;

/* Of a valid module. If it was made from `input`, which may be null, resources do not count that
 * the input may already treat so. Resources are told by their bindings. */
Breaches find_breaches(const Module *module, const Module *input);

#endif
