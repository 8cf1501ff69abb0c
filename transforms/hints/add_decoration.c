/* Decorations that change how precisely a value is computed, where that cannot matter, or that
 * export a function. */
#include "ir/calls.h"
#include "ir/effects.h"
#include "transforms/core/pick_any.h"
#include "transforms/hints/kinds.def"

static bool is_contractible(const Step *step, Handle handle, const void *context) {
  (void)context;
  const SpvOp opcode = opcode_at(step->module, handle);
  const Id id = result_at(step->module, handle);
  return has_trait(opcode, TRAIT_CONTRACTIBLE) &&
         !has_decoration(step->module, id, SpvDecorationNoContraction);
}

/* SPV_KHR_float_controls2 forbids NoContraction beside its own controls. */
static bool lacks_fast_math_mode(const Step *step, Handle handle, const void *context) {
  (void)context;
  const Module *module = step->module;
  return !has_fast_math_default(module) &&
         !has_decoration(module, result_at(module, handle), SpvDecorationFPFastMathMode);
}

/* A relaxed instruction may also cut its operands, such as a divisor. */
static bool is_relaxable(const Step *step, Handle handle, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Instruction *instruction = instruction_at(module, handle);
  const Id id = instruction->result;
  const SpvOp opcode = instruction->opcode;
  return facts_say(step->facts, id, FACT_IRRELEVANT) && instruction->block &&
         numeric_of(module, id).width == 32 && !facts_is_reserved(step->facts, id) &&
         !facts_about(step->facts, id).number && !has_decoration(module, id, ANY_DECORATION) &&
         (opcode == SpvOpLoad || opcode == SpvOpPhi || opcode == SpvOpFunctionCall ||
          effect_of(module, handle) == EFFECT_NONE);
}

/* Live code may count on a defined value to stay so. */
static bool may_lose_precision(const Step *step, Handle handle, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Id id = result_at(module, handle);
  if (!facts_say(step->facts, id, FACT_DEFINED)) return true;
  FOR_EACH_IN_FUNCTION (user, module, function_at(module, handle)) {
    if (has_id_operand(module, user, id) &&
        !facts_say(step->facts, block_at(module, user), FACT_DEAD)) {
      return false;
    }
  }
  return true;
}

static bool is_exportable(const Step *step, Handle handle, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Id id = result_at(module, handle);
  return opcode_at(module, handle) == SpvOpFunction && !is_entry_point(module, id) &&
         !has_decoration(module, id, SpvDecorationLinkageAttributes);
}

static void export_function(Module *module, Id function) {
  Text name = {0};
  text_format(&name, "exported_%u", function);
  const Handle decoration =
      module_append(module, SECTION_ANNOTATIONS, SpvOpDecorate, 0, 0,
                    OPERANDS(ID(function), LITERAL(SpvDecorationLinkageAttributes)));
  module_add_string(module, decoration, name.items);
  module_add_operands(module, decoration, OPERANDS(LITERAL(SpvLinkageTypeExport)));
  ARRAY_FREE(name);
}

typedef struct {
  const char *name;
  SpvDecoration decoration;
  InstructionRule rule;
} Row;

static const Row rows[] = {
    {"NoContraction", SpvDecorationNoContraction, {is_contractible, lacks_fast_math_mode}},
    {"RelaxedPrecision", SpvDecorationRelaxedPrecision, {is_relaxable, may_lose_precision}},
    {"Export", SpvDecorationLinkageAttributes, {is_exportable}},
};

static bool has_its_capability(const Step *step, const void *row, const void *context) {
  (void)context;
  const bool links = ((const Row *)row)->decoration == SpvDecorationLinkageAttributes;
  return has_capability(step->module, links ? SpvCapabilityLinkage : SpvCapabilityShader);
}

bool add_decoration(Step *step, AddDecoration *message) {
  const Row *row = pick_row(step, &message->decoration, TABLE(rows), has_its_capability, NULL);
  Handle handle = 0;
  if (!row || !pick_any(step, &message->value, row->rule, &handle)) return false;

  const Id id = result_at(step->module, handle);
  if (row->decoration == SpvDecorationLinkageAttributes) {
    export_function(step->module, id);
  } else {
    decorate(step->module, id, row->decoration, NO_OPERANDS);
  }
  if (row->decoration == SpvDecorationRelaxedPrecision) facts_forget_defined(step->facts, id);
  return true;
}
