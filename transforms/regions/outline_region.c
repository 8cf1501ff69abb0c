/* Moves a region into a function of its own. What it uses from outside becomes parameters, and
 * what is used after it is returned, in a struct if that is several values. */
#include "facts/definedness.h"
#include "ir/ssa.h"
#include "transforms/core/clone.h"
#include "transforms/functions/passing.h"
#include "transforms/kinds.h"
#include "transforms/regions/region.h"

enum { MAX_CROSSING = 24 };

typedef struct {
  Id ids[MAX_CROSSING];
  uint32_t count;
} Crossing;

typedef struct {
  Crossing inputs, outputs;
} Border;

static bool note_crossing(Crossing *crossing, Id id) {
  for (uint32_t i = 0; i < crossing->count; i++) {
    if (crossing->ids[i] == id) return true;
  }
  if (crossing->count == MAX_CROSSING) return false;
  crossing->ids[crossing->count++] = id;
  return true;
}

/* The new parameter gets the RelaxedPrecision of a pointer, but no qualifier of its accesses. */
static bool can_pass(const Module *module, Id id) {
  if (!is_pointer(module, id)) return can_carry(module, id);
  return is_memory_object(module, id) && is_passable_storage(storage_of(module, id)) &&
         type_info(module, pointee_of(module, id)).plain && !has_access_qualifier(module, id) &&
         (has_decoration(module, id, SpvDecorationRelaxedPrecision) ||
          !has_decoration(module, id, ANY_DECORATION));
}

static bool can_outline(const Step *step, Region region, const Code *code, void *context) {
  const Module *module = step->module;
  Border *border = context;
  *border = (Border){0};
  if (code_has(module, code, is_return_at) || code_has(module, code, is_debug_info) ||
      !may_regroup(step, region.start, code)) {
    return false;
  }
  FOR_EACH_IN_FUNCTION (user, module, region.start.function) {
    const bool inside = code_holds(code, user);
    const Operands operands = operands_at(module, user);
    FOR_EACH (const Operand, operand, operands) {
      const Id id = operand->is_id ? operand->word : 0;
      if (!type_of(module, id) || is_global(module, id) || opcode_of(module, id) == SpvOpFunction ||
          code_holds(code, definition_of(module, id)) == inside) {
        continue;
      }
      if (inside ? !can_pass(module, id) || !note_crossing(&border->inputs, id)
                 : !is_available(module, id, region.end.before) ||
                       !note_crossing(&border->outputs, id)) {
        return false;
      }
    }
  }
  for (uint32_t i = 0; border->outputs.count > 1 && i < border->outputs.count; i++) {
    if (!may_be_packed(module, type_of(module, border->outputs.ids[i]))) return false;
  }
  return true;
}

static Id result_type(Module *module, const Crossing *outputs) {
  if (outputs->count < 2) return type_of(module, outputs->ids[0]);
  Operand members[MAX_CROSSING];
  for (uint32_t i = 0; i < outputs->count; i++) members[i] = ID(type_of(module, outputs->ids[i]));
  return intern_type(module, SpvOpTypeStruct, (Operands){members, outputs->count});
}

/* The function has one call, so a parameter is all that its argument is there. */
static void bind_parameter(Step *step, Id parameter, Id argument, Handle call) {
  const bool pointer = is_pointer(step->module, argument);
  if (pointer) facts_edit(step->facts, argument)->facts |= FACT_WRITTEN | FACT_ALIASED;
  stand_in_for(step, parameter, argument);
  if (pointer && facts_memory_is_defined(step->facts, argument, call)) {
    facts_edit(step->facts, parameter)->facts |= FACT_INITIALIZED;
  }
}

/* A struct may mix irrelevant values with others, so no step may use it. */
static void build_exit(Step *step, Builder *builder, Id type, const Crossing *outputs) {
  Id result = outputs->ids[0];
  if (outputs->count > 1) {
    Operand members[MAX_CROSSING];
    for (uint32_t i = 0; i < outputs->count; i++) members[i] = ID(outputs->ids[i]);
    result = build(builder, SpvOpCompositeConstruct, type, (Operands){members, outputs->count});
    facts_edit(step->facts, result)->facts |= FACT_SEALED;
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

static void take_results(Step *step, Builder *builder, Id call, const Crossing *outputs) {
  Map ids = {0};
  if (outputs->count > 1) facts_edit(step->facts, call)->facts |= FACT_SEALED;
  for (uint32_t i = 0; i < outputs->count; i++) {
    const Id output = outputs->ids[i];
    const Id result = outputs->count == 1
                          ? call
                          : build(builder, SpvOpCompositeExtract, type_of(step->module, output),
                                  OPERANDS(ID(call), LITERAL(i)));
    stand_in_for(step, result, output);
    map_put(&ids, output, result);
  }
  rename_in_function(step->module, instruction_at(step->module, builder->before)->function, &ids);
  map_free(&ids);
}

bool outline_region(Step *step, OutlineRegion *message) {
  Module *module = step->module;
  Region region;
  Border border;
  if (!pick_region(step, &message->region, can_outline, &border, &region)) return false;

  const Enclosure blocks = enclose(step, region.start.before, region.end.before);
  const Words arguments = {border.inputs.ids, border.inputs.count};
  const Id type = result_type(module, &border.outputs);
  Builder body;
  const Id function = build_callee(step, type, &arguments, blocks.dead, &body);
  build_jump(&body, blocks.entry);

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
  body = reopen(module, blocks.last);
  build_exit(step, &body, type, &border.outputs);
  take_results(step, &builder, build_call(&builder, function, &arguments), &border.outputs);
  code_free(&code);
  map_free(&parameters);
  return true;
}
