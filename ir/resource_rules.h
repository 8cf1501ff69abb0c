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
} ResourceRule;

/* Bit i stands for rule i. */
typedef uint32_t ResourceRules;

enum {
  NON_UNIFORM_RULES = 1 << RULE_NON_UNIFORM_KEPT | 1 << RULE_NON_UNIFORM_PLACED,
  ALL_RULES = (1 << RULE_COUNT) - 1,
};

/* There must be one. */
static inline ResourceRule first_rule(ResourceRules rules) {
  return (ResourceRule)__builtin_ctz(rules);
}

/* One line, the same for every violation of the rule. */
const char *violation_phrase(ResourceRule rule);

typedef struct {
  ResourceRules rules;
  Handle first[RULE_COUNT]; /* The first instruction that breaks each of them. */
} Violations;

/* Of a valid module. If it was made from `input`, which may be null, resources do not count that
 * the input may already treat so. Resources are told by their bindings. */
Violations find_violations(const Module *module, const Module *input);

#endif
