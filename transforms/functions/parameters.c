/* Other ways for a function to get the arguments that it has. */
#include "ir/calls.h"
#include "ir/intern.h"
#include "transforms/functions/change_parameters.h"
#include "transforms/functions/kinds.def"
#include "transforms/shared/live_safe.h"
#include "transforms/shared/passing.h"
#include "transforms/shared/workgroup.h"

enum { MAX_MOVED = 8, MAX_PACKED = 4, MAX_MEMBER_SIZE = 1024 };

static bool has_parameters(const Step *step, Handle function, const void *least) {
  const Id id = result_at(step->module, function);
  return parameter_count(step->module, id) >= *(const uint32_t *)least &&
         can_change_signature(step, id);
}

/* Of the function that the context names, or of any if there is none. */
static bool is_parameter(const Step *step, Handle handle, const void *function) {
  const Instruction *instruction = instruction_at(step->module, handle);
  return instruction->opcode == SpvOpFunctionParameter &&
         (!function || instruction->function == *(const Id *)function);
}

static bool pick_function(Step *step, Reference **field, uint32_t least, SignatureChange *change) {
  Handle handle = 0;
  const InstructionRule rule = {is_function_definition, has_parameters, &least};
  if (!pick_any(step, field, rule, &handle)) return false;
  change->function = result_at(step->module, handle);
  return true;
}

bool permute_parameters(Step *step, PermuteParameters *message) {
  SignatureChange change = {0};
  if (!pick_function(step, &message->function, 2, &change)) return false;
  const InstructionRule rule = {is_parameter, NULL, &change.function};
  change.taken_count =
      pick_several(step, &message->parameter, &message->n_parameter, rule, MAX_MOVED, change.taken);
  uint32_t in_place = 0;
  FOR_EACH_PARAMETER (parameter, step->module, change.function) {
    if (in_place == change.taken_count || change.taken[in_place] != parameter) break;
    in_place++;
  }
  if (in_place == change.taken_count) return refuse(step, &message->parameter);

  change_signature(step, &change);
  return true;
}

/* Whether a parameter can become an instruction of the body. Known bits could not be kept true by
 * later calls, and debug information may declare a parameter where it could not declare a value. */
static bool can_leave(const Step *step, Handle parameter) {
  const Module *module = step->module;
  const Id id = result_at(module, parameter);
  const Id function = function_at(module, parameter);
  if (!is_plain_value(module, id) || has_decoration(module, id, ANY_DECORATION) ||
      type_info(module, type_of(module, id)).size > MAX_MEMBER_SIZE ||
      facts_is_reserved(step->facts, id) || facts_bits_of(step->facts, id).known) {
    return false;
  }
  FOR_EACH_IN_FUNCTION (user, module, function) {
    if (has_id_operand(module, user, id) && is_non_semantic(module, user)) return false;
  }
  return true;
}

/* Packing. */

/* One irrelevant member would make the whole count as irrelevant. */
static bool is_packable(const Step *step, Handle parameter, const void *function) {
  const Words calls = callers_of(step->module, *(const Id *)function)->calls;
  FOR_EACH (const Handle, call, calls) {
    const Id argument = argument_for(step->module, *call, parameter);
    if (facts_say(step->facts, argument, FACT_IRRELEVANT | FACTS_THAT_RESERVE)) return false;
  }
  return can_leave(step, parameter);
}

typedef struct {
  const char *name;
  SpvOp opcode;
} PackShape;

static const PackShape shapes[] = {
    {"struct", SpvOpTypeStruct}, {"array", SpvOpTypeArray}, {"vector", SpvOpTypeVector}};

static bool fits_shape(const Step *step, const void *row, const void *context) {
  const SignatureChange *change = context;
  const SpvOp shape = ((const PackShape *)row)->opcode;
  const Id first = type_at(step->module, change->taken[0]);
  for (uint32_t i = 0; i < change->taken_count; i++) {
    const Id type = type_at(step->module, change->taken[i]);
    if (!may_be_packed(step->module, type) || (shape != SpvOpTypeStruct && type != first)) {
      return false;
    }
  }
  return shape != SpvOpTypeVector ||
         (change->taken_count > 1 && type_info(step->module, first).numeric.components == 1);
}

static Id intern_shape(Module *module, SpvOp shape, const SignatureChange *change) {
  Operand members[MAX_PACKED] = {{0}};
  const uint32_t count = change->taken_count;
  for (uint32_t i = 0; i < count; i++) {
    members[i] = ID(type_at(module, change->taken[i]));
  }
  if (shape == SpvOpTypeArray) return intern_array(module, members[0].word, count);
  return intern_type(
      module, shape,
      shape == SpvOpTypeStruct ? (Operands){members, count} : OPERANDS(members[0], LITERAL(count)));
}

static Id pass_packed(Step *step, Builder *builder, Operands taken, const void *type) {
  (void)step;
  return build(builder, SpvOpCompositeConstruct, *(const Id *)type, taken);
}

bool pack_parameters(Step *step, PackParameters *message) {
  Module *module = step->module;
  SignatureChange change = {.hook = pass_packed, .context = &change.new_type};
  if (!pick_function(step, &message->function, 1, &change)) return false;
  const InstructionRule rule = {is_parameter, is_packable, &change.function};
  change.taken_count = pick_several(step, &message->parameter, &message->n_parameter, rule,
                                    MAX_PACKED, change.taken);
  if (!change.taken_count) return false;
  const PackShape *shape = pick_row(step, &message->shape, TABLE(shapes), fits_shape, &change);
  if (!shape) return false;
  if (is_generating(step)) message->position = random_below(step->random, 3);

  change.position = message->position;
  change.new_type = intern_shape(module, shape->opcode, &change);
  const Id packed = change_signature(step, &change);
  facts_mark_defined(step->facts, packed);
  for (uint32_t i = 0; i < change.taken_count; i++) {
    const Id member = result_at(module, change.taken[i]);
    module_rewrite(module, change.taken[i], SpvOpCompositeExtract, type_of(module, member),
                   OPERANDS(ID(packed), LITERAL(i)));
    if (!facts_say(step->facts, member, FACT_DEFINED)) facts_forget_defined(step->facts, packed);
    facts_inherit(step->facts, packed, member, FACT_RUN_TIME);
  }
  return true;
}

/* Globals. */

/* A step may call a live-safe function anywhere: even between the store and the call. */
static bool can_become_global(const Step *step, Handle parameter, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Instruction *instruction = instruction_at(module, parameter);
  const Id function = instruction->function;
  return can_change_signature(step, function) && !callers_of(module, function)->pure &&
         !type_info(module, instruction->type).decorated &&
         is_packable(step, parameter, &function) && !is_used_by_live_safe_code(step, function);
}

static Id store_argument(Step *step, Builder *builder, Operands taken, const void *variable) {
  (void)step;
  return build(builder, SpvOpStore, 0, OPERANDS(ID(*(const Id *)variable), taken.items[0]));
}

bool parameter_to_global(Step *step, ParameterToGlobal *message) {
  Module *module = step->module;
  Id variable = 0;
  SignatureChange change = {.taken_count = 1, .hook = store_argument, .context = &variable};
  if (!has_capability(module, SpvCapabilityShader) || !has_room_for_global(step->variant)) {
    return refuse(step, &message->parameter);
  }
  const InstructionRule rule = {is_parameter, can_become_global};
  if (!pick_any(step, &message->parameter, rule, change.taken)) return false;

  const Instruction parameter = *instruction_at(module, change.taken[0]);
  change.function = parameter.function;
  variable = build_variable(module, 0, SpvStorageClassPrivate, parameter.type,
                            intern_null(module, parameter.type));
  change_signature(step, &change);
  module_rewrite(module, change.taken[0], SpvOpLoad, parameter.type, OPERANDS(ID(variable)));
  add_to_interfaces(module, parameter.function, variable);
  const bool defined = facts_say(step->facts, parameter.result, FACT_DEFINED);
  (defined ? facts_mark_holds_defined : facts_mark_initialized)(step->facts, variable);
  facts_mark_written(step->facts, variable);
  facts_inherit(step->facts, variable, parameter.result, FACT_RUN_TIME);
  return true;
}
