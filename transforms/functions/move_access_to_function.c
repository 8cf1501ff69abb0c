/* Moves a load, a store or an atomic, with its access chains, into a new function. */
#include "facts/definedness.h"
#include "ir/calls.h"
#include "ir/declarations.h"
#include "transforms/functions/kinds.def"
#include "transforms/shared/passing.h"
#include "transforms/shared/varying_pointer.h"

enum { MAX_ACCESS_OPERANDS = 8, MAX_DEPTH = 3 };

typedef struct {
  Place place;
  bool by_pointer; /* The root is the access's own pointer, and its chains stay where they are. */
  Id root;
  /* The indices of all the chains from the root, and then the access's operands but its pointer. */
  Operand operands[MAX_PATH + MAX_ACCESS_OPERANDS];
  uint32_t index_count, count;
} Access;

static bool gather_indices(const Step *step, Id pointer, Access *access) {
  const Module *module = step->module;
  const Id source = pointer_source(module, pointer);
  access->root = pointer;
  if (!source || access->by_pointer) return true;
  const Operands chain = operands_at(module, definition_of(module, pointer));
  if (has_decoration(module, pointer, ANY_DECORATION) || !gather_indices(step, source, access)) {
    return false;
  }
  for (uint32_t i = 1; i < chain.count; i++) {
    /* An irrelevant argument may be replaced by any value. */
    if (facts_say(step->facts, chain.items[i].word, FACT_IRRELEVANT)) return false;
    access->operands[access->count++] = chain.items[i];
  }
  return true;
}

static bool is_passed(const Module *module, Operand operand) {
  return operand.is_id && !is_global(module, operand.word);
}

/* What is computed from an irrelevant value counts as irrelevant, which the result must bear. In a
 * shader, only a store may use a value that has a rounding mode. */
static bool can_pass_operands(const Step *step, const Access *access, Id result) {
  const Module *module = step->module;
  const bool matters = result && !facts_say(step->facts, result, FACT_IRRELEVANT);
  for (uint32_t i = 0; i < access->count; i++) {
    if (!access->operands[i].is_id) continue;
    const Id id = access->operands[i].word;
    if (!is_plain_value(module, id) || (matters && facts_say(step->facts, id, FACT_IRRELEVANT)) ||
        (has_decoration(module, id, SpvDecorationFPRoundingMode) &&
         has_capability(module, SpvCapabilityShader))) {
      return false;
    }
  }
  return true;
}

static bool can_pass_root(const Module *module, Id root) {
  return !has_memory_qualifier(module, root) &&
         (is_passable_storage(storage_of(module, root)) ||
          (storage_of(module, root) == SpvStorageClassStorageBuffer &&
           has_capability(module, SpvCapabilityVariablePointersStorageBuffer)));
}

static bool can_leave_root(const Step *step, const Access *access) {
  const Module *module = step->module;
  const Id root = access->root;
  if (access->by_pointer) {
    return may_vary(step, access->place.function, root) && !has_memory_qualifier(module, root);
  }
  return is_memory_object(module, root) &&
         (is_passable_storage(storage_of(module, root)) || is_storage_buffer(module, root)) &&
         (is_global(module, root) || can_pass_root(module, root)) &&
         !is_descriptor_array(module, root);
}

static bool describe_access(const Step *step, Place place, bool by_pointer, Access *access) {
  const Module *module = step->module;
  const Operands operands = operands_at(module, place.before);
  const Id pointer = operands.items[0].word;
  const Id result = result_at(module, place.before);
  Part part;
  *access = (Access){place, by_pointer};
  if (!is_pointer(module, pointer) || !facts_trace(step->facts, pointer, &part) ||
      !gather_indices(step, pointer, access) || operands.count > MAX_ACCESS_OPERANDS) {
    return false;
  }
  access->index_count = access->count;
  for (uint32_t i = 1; i < operands.count; i++) {
    access->operands[access->count++] = operands.items[i];
  }
  return can_leave_root(step, access) && can_pass_operands(step, access, result) &&
         (!result ||
          (is_plain_value(module, result) && !has_decoration(module, result, ANY_DECORATION))) &&
         !callers_of(module, place.function)->pure;
}

static bool is_movable(const Step *step, Place place, const void *by_pointer) {
  Access access;
  return describe_access(step, place, *(const bool *)by_pointer, &access);
}

static bool is_movable_and_shared(const Step *step, Place place, const void *context) {
  const SpvStorageClass storage =
      storage_of(step->module, operand_at(step->module, place.before, 0));
  return storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate &&
         is_movable(step, place, context);
}

/* Favours what makes a consumer trace pointers: atomics, and the memory that they can reach. */
static bool pick_access(Step *step, Reference **field, bool by_pointer, Access *access) {
  Place place;
  return ((by_chance(step, 50) &&
           pick_instruction(step, field, is_atomic, is_movable, &by_pointer, &place)) ||
          (by_chance(step, 70) &&
           pick_instruction(step, field, is_access, is_movable_and_shared, &by_pointer, &place)) ||
          pick_instruction(step, field, is_access, is_movable, &by_pointer, &place)) &&
         describe_access(step, place, by_pointer, access);
}

/* The function has one call, so a parameter is all that its argument is. */
static void carry_facts(Step *step, Id argument, Id parameter, Handle call) {
  Facts *facts = step->facts;
  facts_inherit(facts, parameter, argument, ~(uint32_t)FACT_INITIALIZED);
  if (!is_pointer(step->module, argument)) return;
  if (facts_memory_is_defined(facts, argument, call)) facts_mark_initialized(facts, parameter);
  if (facts_pointee_is_irrelevant(facts, argument, (Path){0})) {
    facts_mark_pointee_irrelevant(facts, parameter);
  }
}

static Id rebuild_access(Step *step, Builder *body, const Access *access, bool passes_root) {
  const Module *module = step->module;
  const Id function = function_at(module, body->before);
  uint32_t used = 0;
  const Instruction original = *instruction_at(module, access->place.before);
  const Id old_pointer = operand_at(module, access->place.before, 0);
  Operand operands[1 + LENGTH(access->operands)] = {
      ID(passes_root ? parameter_of(module, function, used++) : access->root)};
  for (uint32_t i = 0; i < access->count; i++) {
    const Operand operand = access->operands[i];
    operands[i + 1] =
        is_passed(module, operand) ? ID(parameter_of(module, function, used++)) : operand;
  }
  Operand *rest = operands + access->index_count;
  if (access->index_count) {
    rest[0] = ID(build(body, SpvOpAccessChain, type_of(module, old_pointer),
                       (Operands){operands, access->index_count + 1}));
  }
  if (facts_pointee_is_irrelevant(step->facts, old_pointer, (Path){0}) &&
      !facts_pointee_is_irrelevant(step->facts, rest[0].word, (Path){0})) {
    facts_mark_pointee_irrelevant(step->facts, rest[0].word);
  }
  return build(body, original.opcode, original.type, (Operands){rest, original.operand_count});
}

/* Builds `depth` functions, each of which calls the next, and returns the outermost. */
static Id build_helpers(Step *step, const Access *access, bool passes_root, uint32_t depth,
                        const Words *arguments) {
  const Instruction original = *instruction_at(step->module, access->place.before);
  Builder body;
  const Id function = build_callee(step, original.type, arguments, access->place.dead, &body);
  facts_inherit(step->facts, function, original.result, FACT_DEFINED);
  Words parameters = {0};
  FOR_EACH (const Id, argument, *arguments) {
    const Id parameter = parameter_of(step->module, function, parameters.count);
    carry_facts(step, *argument, parameter, access->place.before);
    ARRAY_PUSH(parameters, parameter);
  }
  const Id result =
      depth > 1
          ? build_call(&body, build_helpers(step, access, passes_root, depth - 1, &parameters),
                       &parameters)
          : rebuild_access(step, &body, access, passes_root);
  if (original.result) {
    facts_inherit(step->facts, result, original.result, FACT_IRRELEVANT | FACTS_THAT_RESERVE);
  }
  build_return(&body, original.result ? result : 0);
  ARRAY_FREE(parameters);
  return function;
}

/* A result keeps its id, and with it its facts and the steps that name it. */
static void replace_with_call(Step *step, const Access *access, Id function,
                              const Words *arguments) {
  Module *module = step->module;
  const Handle original = access->place.before;
  if (result_at(module, original)) {
    rewrite_as_call(module, original, function, arguments);
    return;
  }
  Builder builder = builder_at(step, access->place);
  const Handle call = definition_of(module, build_call(&builder, function, arguments));
  facts_move_store(step->facts, access->root, original, call);
  facts_forget_instruction(step->facts, original);
  module_remove(module, original);
}

bool move_access_to_function(Step *step, MoveAccessToFunction *message) {
  const Module *module = step->module;
  Access access;
  if (is_generating(step)) {
    message->by_pointer = may_have_varying_pointers(module) && by_chance(step, 40);
  }
  if (!pick_access(step, &message->access, message->by_pointer, &access)) return false;
  const bool may_pass = access.by_pointer || can_pass_root(module, access.root);
  const bool must_pass = access.by_pointer || !is_global(module, access.root);
  const uint32_t percent = may_pass ? 75 : 0;
  const bool passes_root = pick_flag(step, &message->as_parameter, must_pass ? 100 : percent);
  if (passes_root ? !may_pass : must_pass) return refuse(step, &message->as_parameter);
  if (is_generating(step)) message->extra_calls = by_chance(step, 30);
  if (message->extra_calls >= MAX_DEPTH) return refuse(step, &message->extra_calls);

  Words arguments = {0};
  if (passes_root) {
    ARRAY_PUSH(arguments, access.root);
    facts_mark_escaped(step->facts, access.root);
    if (access.by_pointer) mark_as_varying(step, access.root);
  }
  for (uint32_t i = 0; i < access.count; i++) {
    if (is_passed(module, access.operands[i])) ARRAY_PUSH(arguments, access.operands[i].word);
  }
  const Id function =
      build_helpers(step, &access, passes_root, message->extra_calls + 1, &arguments);
  replace_with_call(step, &access, function, &arguments);
  ARRAY_FREE(arguments);
  return true;
}
