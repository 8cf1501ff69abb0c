#include "transforms/functions/change_parameters.h"

#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/intern.h"

enum { MAX_CALLS = 32 };

bool can_change_signature(const Step *step, Id function) {
  const Module *module = step->module;
  const Words calls = callers_of(module, function)->calls;
  const Cfg *cfg = cfg_of(module, function);
  /* With these capabilities, other instructions than calls can name a function. */
  if (!calls.count || calls.count > MAX_CALLS || !cfg->blocks.count ||
      has_decoration(module, function, SpvDecorationLinkageAttributes) ||
      has_capability(module, SpvCapabilityDeviceEnqueue) ||
      has_capability(module, SpvCapabilityFunctionPointersINTEL)) {
    return false;
  }
  FOR_EACH (const Handle, call, calls) {
    if (facts_say(step->facts, block_at(module, *call), FACT_FROZEN)) return false;
  }
  return !facts_say(step->facts, cfg->blocks.items[0].label, FACT_FROZEN);
}

static uint32_t count_parameters_before(const Module *module, Id function, Handle end) {
  uint32_t count = 0;
  FOR_EACH_PARAMETER (parameter, module, function) {
    if (parameter == end) break;
    count++;
  }
  return count;
}

uint32_t parameter_count(const Module *module, Id function) {
  return count_parameters_before(module, function, 0);
}

Id argument_for(const Module *module, Handle call, Handle parameter) {
  return operand_at(module, call,
                    1 + count_parameters_before(module, operand_at(module, call, 0), parameter));
}

/* The parameters in their new order, with 0 for the new one. The caller frees. */
static Words new_order(const Module *module, const SignatureChange *change) {
  Words kept = {0};
  FOR_EACH_PARAMETER (parameter, module, change->function) {
    bool taken = false;
    for (uint32_t i = 0; i < change->taken_count; i++) taken |= change->taken[i] == parameter;
    if (!taken) ARRAY_PUSH(kept, parameter);
  }
  Words order = {0};
  for (uint32_t i = 0; i <= kept.count; i++) {
    if (i == MIN(change->position, kept.count)) {
      if (change->new_type) ARRAY_PUSH(order, 0);
      if (!change->hook) ARRAY_APPEND(order, change->taken, change->taken_count);
    }
    if (i < kept.count) ARRAY_PUSH(order, kept.items[i]);
  }
  ARRAY_FREE(kept);
  return order;
}

static void rewrite_call(Step *step, const SignatureChange *change, const Words *order,
                         Handle call) {
  Module *module = step->module;
  Operand taken[MAX_ARGUMENTS] = {{0}};
  for (uint32_t i = 0; i < change->taken_count; i++) {
    taken[i] = ID(argument_for(module, call, change->taken[i]));
  }
  Builder builder = {module, call};
  const Operands passed = {taken, change->taken_count};
  const Id added =
      change->hook ? change->hook(step, &builder, passed, change->context) : change->argument;
  Words arguments = {0};
  FOR_EACH (const Handle, parameter, *order) {
    ARRAY_PUSH(arguments, *parameter ? argument_for(module, call, *parameter) : added);
  }
  rewrite_as_call(module, call, change->function, &arguments);
  ARRAY_FREE(arguments);
}

static Id rewrite_definition(Module *module, const SignatureChange *change, const Words *order) {
  const Block entry = cfg_of(module, change->function)->blocks.items[0];
  for (uint32_t i = 0; change->hook && i < change->taken_count; i++) {
    module_move(module, change->taken[i], entry.body);
  }
  Builder builder = {module, definition_of(module, entry.label)};
  OperandList types = {0};
  Id added = 0;
  ARRAY_PUSH(types, ID(type_of(module, change->function)));
  FOR_EACH (const Handle, parameter, *order) {
    if (*parameter) {
      module_move(module, *parameter, builder.before);
    } else {
      added = build(&builder, SpvOpFunctionParameter, change->new_type, NO_OPERANDS);
    }
    ARRAY_PUSH(types, ID(*parameter ? type_at(module, *parameter) : change->new_type));
  }
  const Id type = intern_type(module, SpvOpTypeFunction, (Operands){types.items, types.count});
  module_set_operand(module, definition_of(module, change->function), 1, type);
  ARRAY_FREE(types);
  return added;
}

Id change_signature(Step *step, const SignatureChange *change) {
  Words order = new_order(step->module, change);
  Words calls = {0};
  const Callers *callers = callers_of(step->module, change->function);
  ARRAY_COPY(calls, callers->calls);
  FOR_EACH (const Handle, call, calls) rewrite_call(step, change, &order, *call);
  const Id added = rewrite_definition(step->module, change, &order);
  ARRAY_FREE(calls);
  ARRAY_FREE(order);
  return added;
}
