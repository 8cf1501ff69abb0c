#include "transforms/functions/kinds.def"
#include "transforms/shared/call.h"

static bool is_callee(const Step *step, Handle function, const void *place) {
  return may_call(step, *(const Place *)place, result_at(step->module, function));
}

static bool is_dead_place(const Step *step, Place place, const void *context) {
  return place.dead && may_call_from(step, place, context);
}

static bool has_live_safe_function(const Step *step) {
  FOR_EACH (const IdFacts, by_handle, step->facts->by_handle) {
    if (by_handle->facts & FACT_LIVE_SAFE) return true;
  }
  return false;
}

bool add_call(Step *step, AddCall *message) {
  const bool may_be_live =
      !is_generating(step) || (has_live_safe_function(step) && by_chance(step, 70));
  Place place;
  Handle function = 0;
  Call call;
  if (!may_be_live && !step->facts->dead_blocks.count) return refuse(step, &message->before);
  if (!pick_place(step, &message->before, may_be_live ? may_call_from : is_dead_place, NULL,
                  &place) ||
      !pick_any(step, &message->function,
                (InstructionRule){is_function_definition, is_callee, &place}, &function)) {
    return false;
  }
  const Id callee = result_at(step->module, function);
  pick_call(step, &message->call, place, step->module, callee, &call);
  if (!has_arguments_for(step, &call, callee)) return refuse(step, &message->call);

  build_harmless_call(step, &call, callee);
  return true;
}
