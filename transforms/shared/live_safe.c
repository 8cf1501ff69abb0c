#include "transforms/shared/live_safe.h"

#include "ir/calls.h"
#include "ir/declarations.h"
#include "transforms/shared/workgroup.h"

static bool is_used_in_call_tree(const Module *module, Id root, Id id) {
  Words tree = call_tree(module, root);
  bool used = false;
  FOR_EACH (const Id, function, tree) {
    FOR_EACH_IN_FUNCTION (handle, module, *function) {
      used |= has_id_operand(module, handle, id) && !is_non_semantic(module, handle);
    }
  }
  ARRAY_FREE(tree);
  return used;
}

bool is_used_by_live_safe_code(const Step *step, Id id) {
  FOR_EACH_IN_SECTION (handle, step->module, SECTION_FUNCTIONS) {
    const Id function = result_at(step->module, handle);
    if (facts_say(step->facts, function, FACT_LIVE_SAFE) &&
        is_used_in_call_tree(step->module, function, id)) {
      return true;
    }
  }
  return false;
}

/* A live-safe function may be called between the store and the load of an inlined copy of it, or of
 * a function that it calls. */
bool may_use_private(const Step *step, Id function) {
  return has_capability(step->module, SpvCapabilityShader) && has_room_for_global(step->variant) &&
         !callers_of(step->module, function)->pure &&
         !facts_say(step->facts, function, FACT_LIVE_SAFE) &&
         !is_used_by_live_safe_code(step, function);
}
