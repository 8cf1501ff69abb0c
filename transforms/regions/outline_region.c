/* Moves a region into a function of its own. What it uses from outside becomes parameters, and
 * what is used after it is returned, in a struct if that is several values. */
#include "facts/definedness.h"
#include "ir/ssa.h"
#include "transforms/core/clone.h"
#include "transforms/regions/kinds.def"
#include "transforms/regions/region.h"
#include "transforms/shared/passing.h"
#include "transforms/shared/varying_pointer.h"

enum { MAX_CROSSING = 24 };

typedef struct {
  Words inputs, outputs;
  bool passes_addresses;
} RegionValues;

/* The new parameter gets the RelaxedPrecision of a pointer, but no qualifier of its accesses. */
static bool can_pass(const Step *step, Id id) {
  const Module *module = step->module;
  if (!is_pointer(module, id)) return can_pass_through_phi(module, id);
  return is_memory_object(module, id) && is_passable_storage(storage_of(module, id)) &&
         type_info(module, pointee_of(module, id)).plain && !has_access_qualifier(module, id) &&
         (has_decoration(module, id, SpvDecorationRelaxedPrecision) ||
          !has_decoration(module, id, ANY_DECORATION));
}

/* A physical pointer, or a variable that holds one. */
static bool can_pass_address(const Step *step, Id function, Id id) {
  const Module *module = step->module;
  if (is_physical(module, id)) return may_vary(step, function, id);
  return is_pointer(module, id) && is_memory_object(module, id) &&
         storage_of(module, id) == SpvStorageClassFunction &&
         is_physical_type(module, pointee_of(module, id)) && !has_memory_qualifier(module, id) &&
         has_decoration(module, id, SpvDecorationAliasedPointer);
}

/* Fills the border only if it accepts. */
static bool can_outline(const Step *step, Region region, const Code *code, void *context) {
  const Module *module = step->module;
  RegionValues *crossing = context;
  if (MAX(code->inputs.count, code->outputs.count) > MAX_CROSSING ||
      code_has(module, code, is_return_at) || !may_change_convergence(step, region.start, code)) {
    return false;
  }
  FOR_EACH (const Handle, handle, code->handles) {
    if (is_tied_to_place(step, *handle)) return false;
  }
  FOR_EACH (const Id, input, code->inputs) {
    if (!can_pass(step, *input) &&
        !(crossing->passes_addresses && can_pass_address(step, region.start.function, *input))) {
      return false;
    }
  }
  FOR_EACH (const Id, output, code->outputs) {
    if (!is_available(module, *output, region.end.before) ||
        (code->outputs.count > 1 && !may_be_packed(module, type_of(module, *output)))) {
      return false;
    }
  }
  ARRAY_COPY(crossing->inputs, code->inputs);
  ARRAY_COPY(crossing->outputs, code->outputs);
  return true;
}

static Id result_type(Module *module, const Words *outputs) {
  if (outputs->count < 2) return outputs->count ? type_of(module, outputs->items[0]) : 0;
  Operand members[MAX_CROSSING];
  for (uint32_t i = 0; i < outputs->count; i++) members[i] = ID(type_of(module, outputs->items[i]));
  return intern_type(module, SpvOpTypeStruct, (Operands){members, outputs->count});
}

/* The function has one call, so a parameter is all that its argument is there. */
static void bind_parameter(Step *step, Id parameter, Id argument, Handle call) {
  const bool pointer = is_pointer(step->module, argument);
  if (pointer) facts_mark_escaped(step->facts, argument);
  stand_in_for(step, parameter, argument);
  if (pointer && facts_memory_is_defined(step->facts, argument, call)) {
    facts_mark_initialized(step->facts, parameter);
  }
}

/* A struct may mix irrelevant values with others, so no step may use it. */
static void build_exit(Step *step, Builder *builder, Id type, const Words *outputs) {
  Id result = outputs->count ? outputs->items[0] : 0;
  if (outputs->count > 1) {
    Operand members[MAX_CROSSING];
    for (uint32_t i = 0; i < outputs->count; i++) members[i] = ID(outputs->items[i]);
    result = build(builder, SpvOpCompositeConstruct, type, (Operands){members, outputs->count});
    facts_mark_internal(step->facts, result);
  }
  build_return(builder, result);
}

static void rename_in_function(Module *module, Id function, const Map *ids) {
  FOR_EACH_IN_FUNCTION (user, module, function) {
    for (uint32_t i = 0; i < operands_at(module, user).count; i++) {
      const Operand operand = operands_at(module, user).items[i];
      if (operand.is_id && mapped_id(ids, operand.word) != operand.word) {
        module_set_operand(module, user, i, mapped_id(ids, operand.word));
      }
    }
  }
}

static void take_results(Step *step, Builder *builder, Id call, const Words *outputs) {
  Map ids = {0};
  if (outputs->count > 1) facts_mark_internal(step->facts, call);
  for (uint32_t i = 0; i < outputs->count; i++) {
    const Id output = outputs->items[i];
    const Id result = outputs->count == 1
                          ? call
                          : build(builder, SpvOpCompositeExtract, type_of(step->module, output),
                                  OPERANDS(ID(call), LITERAL(i)));
    stand_in_for(step, result, output);
    map_put(&ids, output, result);
  }
  rename_in_function(step->module, function_at(step->module, builder->before), &ids);
  map_free(&ids);
}

bool outline_region(Step *step, OutlineRegion *message) {
  Module *module = step->module;
  Region region;
  const bool has_addresses = has_capability(module, SpvCapabilityPhysicalStorageBufferAddresses);
  RegionValues crossing = {.passes_addresses =
                               has_addresses && pick_flag(step, &message->passes_addresses, 100)};
  if (!pick_region(step, &message->region, can_outline, &crossing, &region)) return false;

  const DebugPosition position = debug_position_at(step, region.end.before);
  const RegionBlocks blocks = isolate_region(step, region.start.before, region.end.before);
  const Words arguments = crossing.inputs;
  const Id type = result_type(module, &crossing.outputs);
  Builder body;
  const Id function = build_callee(step, type, &arguments, blocks.dead, &body);
  build_branch(&body, blocks.entry);

  Builder builder = builder_at_end(module, blocks.before);
  Map parameters = {0};
  for (uint32_t i = 0; i < arguments.count; i++) {
    map_put(&parameters, arguments.items[i], parameter_of(module, function, i));
    bind_parameter(step, parameter_of(module, function, i), arguments.items[i], builder.before);
  }
  Code code = code_of(module, blocks);
  FOR_EACH (const Handle, handle, code.handles) module_move(module, *handle, body.before);
  module_set_operand(module, builder.before, 0, blocks.after);
  rename_in_function(module, function, &parameters);
  body = remove_terminator(module, blocks.last);
  build_exit(step, &body, type, &crossing.outputs);
  take_results(step, &builder, build_call(&builder, function, &arguments), &crossing.outputs);
  drop_scopes(step, function);
  resume_debug_position(module, blocks.after, position);
  code_free(&code);
  map_free(&parameters);
  ARRAY_FREE(crossing.inputs);
  ARRAY_FREE(crossing.outputs);
  return true;
}
