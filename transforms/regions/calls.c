/* Gives a call its own copy of the function, or the function's body in its place. */
#include "ir/calls.h"
#include "transforms/core/clone.h"
#include "transforms/regions/kinds.def"
#include "transforms/regions/region.h"
#include "transforms/regions/returns.h"

static bool is_call(SpvOp opcode) { return opcode == SpvOpFunctionCall; }

static Id callee_at(const Module *module, Place place) {
  return operand_at(module, place.before, 0);
}

static bool can_clone_callee(const Step *step, Place place, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Id callee = callee_at(module, place);
  uint32_t size = 0;
  FOR_EACH_IN_FUNCTION (handle, module, callee) {
    if (++size > MAX_REGION || is_tied_to_place(step, handle)) return false;
  }
  return callee != place.function && cfg_of(module, callee)->blocks.count &&
         !has_decoration(module, callee, SpvDecorationLinkageAttributes);
}

/* What is known of the original holds for all its calls, and so for those that the clone gets.
 * A new call must learn which parameters stand for constants. */
static Id clone_callee(Step *step, Id callee, bool own_scopes) {
  Words handles = {0};
  Map ids = {0};
  if (own_scopes) copy_scopes(step->module, callee, &ids);
  FOR_EACH_IN_FUNCTION (handle, step->module, callee) ARRAY_PUSH(handles, handle);
  const Handle first = clone_instructions(step, &handles, 0, &ids);
  FOR_EACH_PARAMETER (handle, step->module, callee) {
    const Id parameter = result_at(step->module, handle);
    const Bits bits = facts_bits_of(step->facts, parameter);
    if (bits.known) facts_mark_bits(step->facts, mapped_id(&ids, parameter), bits.bits);
  }
  ARRAY_FREE(handles);
  map_free(&ids);
  return result_at(step->module, first);
}

/* Decoration groups count as a use, so that no id needs to be taken out of one. */
static bool has_other_uses(const Module *module, Id id, Handle user) {
  FOR_EACH_IN_MODULE (handle, module) {
    if (opcode_at(module, handle) == SpvOpGroupDecorate ||
        (handle != user && !is_name_or_decoration(module, handle) &&
         has_id_operand(module, handle, id))) {
      return true;
    }
  }
  return false;
}

bool clone_function(Step *step, CloneFunction *message) {
  Module *module = step->module;
  Place place;
  if (!pick_instruction(step, &message->call, is_call, can_clone_callee, NULL, &place)) {
    return false;
  }
  const Id callee = callee_at(module, place);
  /* It would be sound to leave the original without callers, but nothing would be gained. */
  if (is_generating(step) && !has_other_uses(module, callee, place.before)) return false;
  const bool whole_caller = pick_flag(step, &message->whole_caller, 15);

  const Id clone = clone_callee(step, callee, true);
  FOR_EACH_IN_FUNCTION (call, module, place.function) {
    if (is_call(opcode_at(module, call)) && (whole_caller || call == place.before)) {
      module_replace_id(module, call, callee, clone);
    }
  }
  return true;
}

/* Inlining. */

static bool ends_only_by_returning(const Module *module, Id function) {
  FOR_EACH (const Block, block, cfg_of(module, function)->blocks) {
    if (!block->successor_count[ORDINARY] &&
        !(is_reachable(block) && is_return_at(module, block->terminator))) {
      return false;
    }
  }
  return true;
}

static bool would_lose(const Module *module, Id parameter, Id argument, SpvDecoration qualifier) {
  return has_decoration(module, parameter, qualifier) &&
         !has_decoration(module, pointer_root(module, argument), qualifier);
}

/* A plain parameter becomes a copy of its argument, and a pointer is replaced by it. */
static bool can_bind(const Module *module, Id parameter, Id argument) {
  if (!is_pointer(module, parameter)) {
    return is_plain_value(module, parameter) &&
           !has_decoration(module, parameter, SpvDecorationFuncParamAttr);
  }
  const bool relaxed = has_decoration(module, parameter, SpvDecorationRelaxedPrecision);
  return relaxed == has_decoration(module, argument, SpvDecorationRelaxedPrecision) &&
         (relaxed || !has_decoration(module, parameter, ANY_DECORATION)) &&
         !would_lose(module, parameter, argument, SpvDecorationVolatile) &&
         !would_lose(module, parameter, argument, SpvDecorationCoherent);
}

static bool calls_itself(const Module *module, Id function) {
  FOR_EACH (const Handle, call, callers_of(module, function)->calls) {
    if (function_at(module, *call) == function) return true;
  }
  return false;
}

static bool can_inline(const Step *step, Place place, const void *context) {
  const Module *module = step->module;
  const Id callee = callee_at(module, place);
  const Id result = result_at(module, place.before);
  if (!can_diverge_at(step, place) || !can_clone_callee(step, place, context) ||
      calls_itself(module, callee) || !can_nest(step, place, NULL)) {
    return false;
  }
  for (uint32_t i = 1; i < operands_at(module, place.before).count; i++) {
    if (!can_bind(module, parameter_of(module, callee, i - 1),
                  operand_at(module, place.before, i))) {
      return false;
    }
  }
  return (is_void(module, result) || is_plain_value(module, result)) &&
         (!is_in_continue_once_split(module, place) || ends_only_by_returning(module, callee)) &&
         (sole_return(module, callee) || can_unify_returns(step, callee, false));
}

/* Makes the callee's body fit to run where the call is. Its variables start anew each time, except
 * those that may not be written, which still hold their initializers. */
static void bind_body(Step *step, Place place, Id callee) {
  Module *module = step->module;
  const Id entry = cfg_of(module, place.function)->blocks.items[0].label;
  Builder start = {module, cfg_of(module, callee)->blocks.items[0].body};
  Words handles = {0};
  ARRAY_COPY(handles, *instructions_of(module, callee));
  uint32_t position = 0;
  FOR_EACH (const Handle, handle, handles) {
    const Instruction instruction = *instruction_at(module, *handle);
    const Id id = instruction.result;
    if (instruction.type) facts_forget_synonyms(step->facts, id);
    if (instruction.opcode == SpvOpLabel && place.dead) facts_mark_dead(step->facts, id);
    if (instruction.opcode == SpvOpVariable) {
      const Id initializer = operand_at(module, *handle, 1);
      if (initializer && !has_decoration(module, id, SpvDecorationNonWritable)) {
        build(&start, SpvOpStore, 0, OPERANDS(ID(id), ID(initializer)));
      }
      module_move(module, *handle, next_of(module, definition_of(module, entry)));
    }
    if (instruction.opcode != SpvOpFunctionParameter) continue;
    const Id argument = operand_at(module, place.before, ++position);
    if (is_pointer(module, id)) {
      FOR_EACH_IN_FUNCTION (user, module, callee) module_replace_id(module, user, id, argument);
    } else {
      module_rewrite(module, *handle, SpvOpCopyObject, instruction.type, OPERANDS(ID(argument)));
      module_move(module, *handle, start.before);
    }
  }
  ARRAY_FREE(handles);
}

/* Moves the callee's blocks to before `tail`, where they go on to, and removes the rest of it. */
static void move_body(Step *step, Id callee, Handle exit, Id tail) {
  Module *module = step->module;
  Words handles = {0};
  FOR_EACH_IN_FUNCTION (handle, module, callee) ARRAY_PUSH(handles, handle);
  module_rewrite(module, exit, SpvOpBranch, 0, OPERANDS(ID(tail)));
  FOR_EACH (const Handle, handle, handles) {
    if (is_return_at(module, *handle)) {
      module_rewrite(module, *handle, SpvOpUnreachable, 0, NO_OPERANDS);
    }
    if (block_at(module, *handle)) module_move(module, *handle, definition_of(module, tail));
  }
  for (uint32_t i = handles.count; i-- > 0;) {
    if (!block_at(module, handles.items[i])) remove_with_names(step, handles.items[i]);
  }
  ARRAY_FREE(handles);
}

/* A function with no other use is itself taken apart, so steps that name its code still find it. */
bool inline_function(Step *step, InlineFunction *message) {
  Module *module = step->module;
  Place place;
  if (!pick_instruction(step, &message->call, is_call, can_inline, NULL, &place)) return false;
  /* A call without a value goes altogether, and debug information may name it. */
  const Id call = result_at(module, place.before);
  if (is_void(module, call) && has_other_uses(module, call, 0)) return refuse(step, &message->call);

  Id callee = callee_at(module, place);
  if (has_other_uses(module, callee, place.before)) callee = clone_callee(step, callee, false);
  const DebugPosition position = debug_position_at(step, place.before);
  mark_as_inlined(step, callee, place.before, position);
  if (!sole_return(module, callee)) unify_returns(step, callee, false);
  const Handle exit = sole_return(module, callee);
  const Id entry = cfg_of(module, callee)->blocks.items[0].label;
  place = leave_loop_header(step, place);
  bind_body(step, place, callee);
  const Id result = operand_at(module, exit, 0);
  Builder builder = builder_at(step, place);
  const Id tail = split_with_facts(step, &builder, place);
  build_branch(&builder, entry);
  if (result) {
    module_rewrite(module, place.before, SpvOpCopyObject, type_of(module, result),
                   OPERANDS(ID(result)));
  } else {
    remove_with_names(step, place.before);
  }
  move_body(step, callee, exit, tail);
  resume_debug_position(module, tail, position);
  return true;
}
