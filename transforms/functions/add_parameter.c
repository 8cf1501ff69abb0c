/* New parameters: irrelevant ones, and ones that bring what the body used to name. */
#include "ir/calls.h"
#include "ir/intern.h"
#include "transforms/functions/change_parameters.h"
#include "transforms/functions/kinds.def"
#include "transforms/shared/operand_rules.h"
#include "transforms/shared/passing.h"

enum { MAX_VALUE_SIZE = 256 };

static bool has_room(const Step *step, Id function) {
  return can_change_signature(step, function) &&
         parameter_count(step->module, function) < MAX_ARGUMENTS;
}

/* Irrelevant parameters. */

typedef struct {
  Value value;
  Id type, pointer_type; /* The second is 0 if the value itself is passed. */
} Filler;

static bool takes_filler(const Step *step, Handle function, const void *by_pointer) {
  const Id id = result_at(step->module, function);
  return has_room(step, id) && !(*(const bool *)by_pointer && callers_of(step->module, id)->pure);
}

/* An irrelevant argument would make the call's result count as irrelevant. */
static bool is_filler(const Step *step, Place place, Value value, const void *context) {
  (void)place;
  (void)context;
  const TypeInfo info = type_info(step->module, value.type);
  return !value.id || (is_steady(step, value) && !info.decorated && info.size <= MAX_VALUE_SIZE);
}

static Id pass_filler(Step *step, Builder *builder, Operands taken, const void *context) {
  (void)taken;
  const Filler *filler = context;
  Place place;
  const bool at_hand = locate_place(step, builder->before, &place) &&
                       is_offered(step, place, (ValueRule){0}, filler->value);
  const Id value =
      at_hand ? value_id(step, filler->value) : intern_null(step->module, filler->type);
  if (!filler->pointer_type) return value;
  const Id variable = build_argument_variable(step, place.function, filler->pointer_type,
                                              intern_null(step->module, filler->type), true);
  build(builder, SpvOpStore, 0, OPERANDS(ID(variable), ID(value)));
  return variable;
}

static bool add_irrelevant(Step *step, AddParameter *message, bool by_pointer) {
  Module *module = step->module;
  Handle function = 0;
  const InstructionRule rule = {is_function_definition, takes_filler, &by_pointer};
  if (!pick_any(step, &message->function, rule, &function)) return false;
  Place place;
  Filler filler = {0};
  const Handle call = callers_of(module, result_at(module, function))->calls.items[0];
  if (!locate_place(step, call, &place)) return refuse(step, &message->function);
  if (!pick_value(step, &message->value, place, (ValueRule){.literal = U32, .accepts = is_filler},
                  &filler.value)) {
    return false;
  }
  if (is_generating(step) && filler.value.id) {
    refer_to_value(step, &message->value, literal_value(U32, 1));
  }

  filler.type = filler.value.id ? filler.value.type : intern_numeric(module, filler.value.numeric);
  if (by_pointer) {
    filler.pointer_type = intern_pointer(module, SpvStorageClassFunction, filler.type);
  }
  const Id parameter = change_signature(
      step, &(SignatureChange){.function = result_at(module, function),
                               .hook = pass_filler,
                               .context = &filler,
                               .new_type = by_pointer ? filler.pointer_type : filler.type,
                               .position = message->position});
  if (by_pointer) {
    facts_mark_pointee_irrelevant(step->facts, parameter);
    facts_mark_holds_defined(step->facts, parameter);
  } else {
    facts_mark_irrelevant(step->facts, parameter);
    facts_mark_defined(step->facts, parameter);
  }
  return true;
}

/* Parameters that matter. */

static Id add_parameter_for(Step *step, Use use, uint32_t position, uint32_t carried) {
  const Id parameter =
      change_signature(step, &(SignatureChange){.function = use.place.function,
                                                .argument = use.id,
                                                .new_type = type_of(step->module, use.id),
                                                .position = position});
  facts_inherit(step->facts, parameter, use.id, carried);
  return parameter;
}

/* A new call of a live-safe function passes the same constant only if its bits are known. */
static bool is_passable_constant(const Step *step, Use use) {
  const Module *module = step->module;
  if (!is_global(module, use.id) || !is_plain_value(module, use.id)) return false;
  const OperandRule rule = operand_rule(module, use.user, use.index);
  return rule.replaceable && !rule.constant_only &&
         !facts_say(step->facts, use.id, FACT_IRRELEVANT | FACTS_THAT_RESERVE) &&
         !has_decoration(module, use.id, SpvDecorationRelaxedPrecision) &&
         (facts_bits_of(step->facts, use.id).known ||
          !facts_say(step->facts, use.place.function, FACT_LIVE_SAFE)) &&
         has_room(step, use.place.function);
}

static bool add_constant(Step *step, AddParameter *message) {
  Use use;
  if (!pick_use(step, &message->use, is_passable_constant, NULL, &use)) return false;

  const Bits bits = facts_bits_of(step->facts, use.id);
  const Id parameter = add_parameter_for(step, use, message->position, FACT_DEFINED);
  if (bits.known) facts_mark_bits(step->facts, parameter, bits.bits);
  /* In a function that calls itself, the arguments may have moved. */
  if (operand_at(step->module, use.user, use.index) == use.id) {
    replace_operand(step->module, use.user, use.index, parameter);
  }
  return true;
}

/* Once it is marked as aliased, no live step names the variable: unless it is irrelevant, or has a
 * synonym. */
static bool is_passable_variable(const Step *step, Use use) {
  const Module *module = step->module;
  if (!is_global_variable(module, use.id) || !is_passable(module, use.id)) return false;
  const TypeInfo info = type_info(module, pointee_of(module, use.id));
  return (info.has_image || (info.plain && !info.has_special_member)) &&
         !facts_say(step->facts, use.id, FACT_ALIASED | FACT_IRRELEVANT_PART) &&
         !facts_about(step->facts, use.id).number && has_room(step, use.place.function);
}

/* Memory that a function has as a parameter must not also be named there, or by a callee. */
static bool can_take_all_uses(const Step *step, Id function, Id variable) {
  const Module *module = step->module;
  Words tree = call_tree(module, function);
  bool can = true;
  FOR_EACH (const Id, member, tree) {
    FOR_EACH_IN_FUNCTION (user, module, *member) {
      if (!has_id_operand(module, user, variable)) continue;
      const SpvOp opcode = opcode_at(module, user);
      can = can && *member == function && (is_access(opcode) || is_access_chain(opcode)) &&
            !facts_say(step->facts, block_at(module, user), FACT_FROZEN);
    }
  }
  ARRAY_FREE(tree);
  return can;
}

static bool add_global(Step *step, AddParameter *message) {
  Module *module = step->module;
  Use use;
  if (!pick_use(step, &message->use, is_passable_variable, NULL, &use)) return false;
  if (!can_take_all_uses(step, use.place.function, use.id)) return refuse(step, &message->use);

  facts_mark_escaped(step->facts, use.id);
  const Id parameter = add_parameter_for(
      step, use, message->position,
      FACT_STORES_DEFINED | FACT_INITIALIZED | FACT_RUN_TIME | FACT_WRITTEN | FACT_ALIASED);
  FOR_EACH_IN_FUNCTION (user, module, use.place.function) {
    module_replace_id(module, user, use.id, parameter);
  }
  return true;
}

bool add_parameter(Step *step, AddParameter *message) {
  enum { VALUE, POINTER, CONSTANT, GLOBAL };
  static const char *const forms[] = {"value", "pointer", "constant", "global"};
  const char *const *form = pick_row(step, &message->form, TABLE(forms), NULL, NULL);
  if (!form) return false;
  if (is_generating(step)) message->position = random_below(step->random, 4);
  switch (form - forms) {
    case CONSTANT: return add_constant(step, message);
    case GLOBAL: return add_global(step, message);
    default: return add_irrelevant(step, message, form == &forms[POINTER]);
  }
}
