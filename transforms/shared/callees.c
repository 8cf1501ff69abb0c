/* Which functions may be called where. */
#include "facts/definedness.h"
#include "facts/dependences.h"
#include "facts/divergence.h"
#include "facts/inputs.h"
#include "ir/calls.h"
#include "ir/effects.h"
#include "transforms/shared/call.h"
#include "transforms/shared/split.h"
#include "transforms/shared/workgroup.h"

/* After full inlining: the copies of a function, and the instructions that one more call adds. */
enum { MAX_COPIES = 8, MAX_GROWTH = 400 };

static bool has_body(const Module *module, Id function) {
  return cfg_of(module, function)->blocks.count != 0;
}

bool is_function_definition(const Step *step, Handle handle, const void *context) {
  (void)context;
  return opcode_at(step->module, handle) == SpvOpFunction &&
         has_body(step->module, result_at(step->module, handle));
}

bool may_call_from(const Step *step, Place place, const void *context) {
  (void)context;
  /* The callee's branches may depend on its arguments, and so diverge. */
  return !callers_of(step->module, place.function)->pure && can_diverge_at(step, place);
}

/* Whether a place can take a call that runs a loop. Loops within loops would multiply the time. */
static bool may_call_loops_from(const Step *step, Place place) {
  const Module *module = step->module;
  return place.dead ||
         (is_entry_point(module, place.function) && !is_loop_header(module, place.block) &&
          !constructs_around(module, place.block).loop);
}

static bool is_reached_already(const Module *module, Id caller, Id callee) {
  const Callers *ours = callers_of(module, caller);
  const Callers *theirs = callers_of(module, callee);
  uint32_t shared = 0;
  FOR_EACH (const Handle, entry_point, ours->entry_points) {
    FOR_EACH (const Handle, other, theirs->entry_points) shared += *entry_point == *other;
  }
  return shared && shared == ours->entry_points.count && !(ours->stages & ~theirs->stages);
}

/* Whether the entry points that reach `caller` can bear a new use of a global. */
static bool may_reach_global(const Step *step, Id caller, Id id) {
  const Module *module = step->module;
  if (!is_variable(module, id)) {
    return !facts_say(step->facts, id, FACT_COMPUTE_ONLY) ||
           runs_only_in(module, caller, STAGE_COMPUTE);
  }
  const bool used = is_already_used_in(module, caller, id);
  switch (storage_of(module, id)) {
    case SpvStorageClassPrivate: return true;
    case SpvStorageClassWorkgroup:
      return runs_only_in(module, caller, STAGES_WITH_WORKGROUPS) &&
             (used || !is_from_seed(module, definition_of(module, id)));
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
      return used && !type_info(module, pointee_of(module, id)).has_special_member &&
             runs_only_in(module, caller, stages_that_may_read(module, id));
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer: return used;
    /* A pipeline need only push the members that its own shaders name. */
    case SpvStorageClassPushConstant:
      return used && facts_is_supplied(step->facts, caller, &(Part){.object = id});
    default: return false;
  }
}

static bool may_reach(const Step *step, Id caller, Handle handle) {
  const Module *module = step->module;
  FOR_EACH_ID_OPERAND (id, module, handle) {
    if (is_global(module, id) && !may_reach_global(step, caller, id)) return false;
  }
  return runs_only_in(module, caller, stages_allowing(module, handle));
}

/* A caller may hold an aliased variable as a parameter, and then its callees must not name it. */
static bool may_run(const Step *step, Handle handle, bool loops) {
  const Module *module = step->module;
  const Id first = operand_at(module, handle, 0);
  if (!loops && opcode_at(module, handle) == SpvOpLoopMerge) return false;
  return !(operands_at(module, handle).count && operands_at(module, handle).items[0].is_id &&
           is_global_variable(module, first) && facts_say(step->facts, first, FACT_ALIASED));
}

/* An owned array was sized for the entry points that ran its code then. */
static bool keeps_elements_owned(const Step *step, Id caller, Handle handle) {
  const Module *module = step->module;
  const Operands operands = operands_at(module, handle);
  FOR_EACH (const Operand, operand, operands) {
    if (operand->is_id && facts_say(step->facts, operand->word, FACT_OWNED) &&
        !facts_say(step->facts, block_at(module, handle), FACT_DEAD) &&
        !has_element_for_each(step->variant, caller, operand->word)) {
      return false;
    }
  }
  return true;
}

/* Steps may have counted on an input that only the callee's entry points are sure to get. The user
 * vouches for the seed's own reads, but not that what they give is defined. */
static bool finds_its_input(const Step *step, Id caller, Handle handle) {
  const Module *module = step->module;
  const SpvOp opcode = opcode_at(module, handle);
  if (opcode != SpvOpLoad && opcode != SpvOpAtomicLoad && opcode != SpvOpCopyMemory) return true;
  const Id pointer = operand_at(module, handle, opcode == SpvOpCopyMemory);
  const bool counted_on = !is_from_seed(module, handle) ||
                          (may_be_unwritten(module, pointer_root(module, pointer)) &&
                           facts_say(step->facts, result_at(module, handle), FACT_DEFINED));
  return !counted_on || facts_say(step->facts, block_at(module, handle), FACT_DEAD) ||
         facts_pointee_is_irrelevant(step->facts, pointer, (Path){0}) ||
         facts_pointee_is_supplied(step->facts, caller, pointer);
}

static bool may_join(const Step *step, Place place, Id callee) {
  const Module *module = step->module;
  const bool reached = is_reached_already(module, place.function, callee);
  const bool loops = may_call_loops_from(step, place);
  Words tree = call_tree(module, callee);
  bool allowed = true;
  FOR_EACH (const Id, function, tree) {
    allowed = allowed && *function != place.function && has_body(module, *function);
    if (reached && place.dead) continue;
    FOR_EACH_IN_FUNCTION (handle, module, *function) {
      allowed = allowed && (reached || may_reach(step, place.function, handle)) &&
                (place.dead ||
                 (may_run(step, handle, loops) && finds_its_input(step, place.function, handle) &&
                  keeps_elements_owned(step, place.function, handle)));
    }
  }
  ARRAY_FREE(tree);
  return allowed;
}

static bool multiplies_code(const Module *module, Id caller, Id callee) {
  const uint32_t added = inlined_copies(module, caller, MAX_COPIES);
  if (added == 1 && !callers_of(module, callee)->calls.count) return false;
  return added + inlined_copies(module, callee, MAX_COPIES) > MAX_COPIES ||
         added * inlined_size(module, callee, MAX_GROWTH) > MAX_GROWTH;
}

bool may_call(const Step *step, Place place, Id callee) {
  const Module *module = step->module;
  /* What steps have put into the callee is harmless only in the stages that it had then. */
  if (!place.dead && (!facts_say(step->facts, callee, FACT_LIVE_SAFE) ||
                      !runs_only_in(module, place.function, callers_of(module, callee)->stages) ||
                      reaches_convergent(module, callee) ||
                      relies_on_uniformity(step->facts, instructions_of(module, callee)) ||
                      is_in_independent_loop(step->facts, place.block))) {
    return false;
  }
  return may_call_from(step, place, NULL) && !is_entry_point(module, callee) &&
         !multiplies_code(module, place.function, callee) && may_join(step, place, callee);
}
