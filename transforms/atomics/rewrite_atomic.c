/* Equal forms of an atomic. */
#include "ir/intern.h"
#include "transforms/atomics/compare_exchange_loop.h"
#include "transforms/atomics/kinds.def"
#include "transforms/atomics/reached_memory.h"

static bool has_operand(SpvOp sum) { return sum == SpvOpAtomicIAdd || sum == SpvOpAtomicISub; }

static bool subtracts(SpvOp opcode) {
  return opcode == SpvOpAtomicIDecrement || opcode == SpvOpAtomicISub;
}

/* The operand with which `opcode` would do what the atomic does, if that is a known number. */
static Bits operand_for(const Step *step, const IntegerAtomic *atomic, SpvOp opcode) {
  Bits operand = atomic->value ? facts_bits_of(step->facts, atomic->value) : (Bits){true, 1};
  if (subtracts(opcode) != subtracts(atomic->opcode)) {
    operand.bits = -operand.bits & width_mask(atomic->numeric.width);
  }
  return operand;
}

static bool can_become_sum(const Step *step, const IntegerAtomic *atomic, SpvOp opcode) {
  if (atomic->opcode < SpvOpAtomicIIncrement || atomic->opcode > SpvOpAtomicISub) return false;
  const Bits operand = operand_for(step, atomic, opcode);
  return atomic->opcode != opcode && (has_operand(opcode) || (operand.known && operand.bits == 1));
}

static void rewrite_sum(Step *step, const IntegerAtomic *atomic, SpvOp opcode) {
  Module *module = step->module;
  const Bits operand = operand_for(step, atomic, opcode);
  module_rewrite(module, atomic->place.before, opcode, atomic->type,
                 OPERANDS(ID(atomic->pointer), ID(atomic->scope), ID(atomic->semantics)));
  if (!has_operand(opcode)) return;
  Builder builder = builder_at(step, atomic->place);
  const Id value = operand.known
                       ? intern_constant(module, atomic->numeric, operand.bits)
                       : build(&builder, SpvOpSNegate, atomic->type, OPERANDS(ID(atomic->value)));
  module_add_operands(module, atomic->place.before, OPERANDS(ID(value)));
}

static void rewrite_store(Step *step, const IntegerAtomic *atomic) {
  Builder builder = builder_at(step, atomic->place);
  const Id old = build(
      &builder, SpvOpAtomicExchange, atomic->type,
      OPERANDS(ID(atomic->pointer), ID(atomic->scope), ID(atomic->semantics), ID(atomic->value)));
  /* The store may be the one that gives the memory its first value. */
  facts_mark_internal(step->facts, old);
  facts_forget_instruction(step->facts, atomic->place.before);
  module_remove(step->module, atomic->place.before);
}

static bool rewrite_load(Step *step, const IntegerAtomic *atomic, char **field) {
  const NeutralOperation *operation =
      pick_neutral_operation(step, field, atomic, atomic->semantics_bits);
  if (!operation) return false;
  Operand storage[MAX_ATOMIC_OPERANDS];
  module_rewrite(
      step->module, atomic->place.before, operation->opcode, atomic->type,
      neutral_operands(step->module, operation, atomic, atomic->semantics_bits, storage));
  if (!atomic->place.dead) mark_written(step, atomic->pointer);
  return true;
}

typedef struct {
  const char *name;
  SpvOp opcode; /* OpNop where the message names the operation. */
} Form;

static const Form forms[] = {
    {"increment", SpvOpAtomicIIncrement},
    {"decrement", SpvOpAtomicIDecrement},
    {"add", SpvOpAtomicIAdd},
    {"subtract", SpvOpAtomicISub},
    {"exchange", SpvOpAtomicExchange},
    {"neutral", SpvOpNop},
    {"compare_exchange_loop", SpvOpAtomicCompareExchange},
};

static bool fits(const Step *step, const void *form, const void *context) {
  const IntegerAtomic *atomic = context;
  const SpvOp opcode = ((const Form *)form)->opcode;
  switch (opcode) {
    case SpvOpNop:
      return atomic->opcode == SpvOpAtomicLoad && may_access_more(step, atomic) &&
             may_become_writer(step, atomic->place);
    case SpvOpAtomicExchange:
      return atomic->opcode == SpvOpAtomicStore && may_access_more(step, atomic);
    case SpvOpAtomicCompareExchange: return can_become_loop(step, atomic);
    default: return can_become_sum(step, atomic, opcode);
  }
}

bool rewrite_atomic(Step *step, RewriteAtomic *message) {
  IntegerAtomic atomic;
  if (!pick_integer_atomic(step, &message->atomic, &atomic)) return false;
  const Form *form = pick_row(step, &message->form, TABLE(forms), fits, &atomic);
  if (!form) return false;
  switch (form->opcode) {
    case SpvOpNop: return rewrite_load(step, &atomic, &message->operation);
    case SpvOpAtomicExchange: rewrite_store(step, &atomic); return true;
    case SpvOpAtomicCompareExchange: rewrite_as_loop(step, &atomic); return true;
    default: rewrite_sum(step, &atomic, form->opcode); return true;
  }
}
