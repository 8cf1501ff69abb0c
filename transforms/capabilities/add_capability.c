#include "ir/capability_table.h"
#include "ir/grammar.h"
#include "transforms/capabilities/kinds.def"

static bool pick_capability(Step *step, char **field, uint32_t *capability) {
  const Words *allowed = &step->variant->allowed_capabilities;
  if (is_generating(step)) {
    Permutation permutation = permutation_start(step->random, allowed->count);
    for (uint32_t i = 0; permutation_next(&permutation, &i);) {
      *capability = allowed->items[i];
      if (has_capability(step->module, *capability)) continue;
      *field = arena_string(step->arena, enumerant_name(capability_names, *capability));
      return true;
    }
  } else if (enumerant_value(capability_names, *field, capability) &&
             !has_capability(step->module, *capability) && words_contain(allowed, *capability)) {
    return true;
  }
  return refuse(step, field);
}

/* No step changes what could be an obstacle, so allow_capability has checked for all of them. */
bool add_capability(Step *step, AddCapability *message) {
  uint32_t capability = 0;
  if (!pick_capability(step, &message->capability, &capability)) return false;
  declare_capability(step->module, capability);
  return true;
}
