/* Stronger semantics and wider scopes, which can only rule executions out. */
#include "ir/calls.h"
#include "ir/intern.h"
#include "transforms/atomics/kinds.def"
#include "transforms/atomics/memory_model.h"
#include "transforms/core/pick.h"

typedef struct {
  Place place;
  SpvOp opcode;
  uint32_t scope_index; /* The semantics follow it. */
  uint32_t scope, semantics, unequal_semantics;
  uint32_t new_scope;
} Ordered;

static bool has_ordering(SpvOp opcode) {
  return opcode == SpvOpControlBarrier || opcode == SpvOpMemoryBarrier ||
         (is_atomic(opcode) && opcode != SpvOpAtomicCompareExchangeWeak &&
          opcode != SpvOpAtomicFlagTestAndSet && opcode != SpvOpAtomicFlagClear);
}

static bool read_constant(const Module *module, Handle user, uint32_t index, uint32_t *value) {
  uint64_t bits = 0;
  const bool known = constant_bits(module, operand_at(module, user, index), &bits);
  *value = (uint32_t)bits;
  return known;
}

/* Keeps the operand's signedness. */
static void write_constant(Module *module, Handle user, uint32_t index, uint32_t value) {
  const Numeric numeric = numeric_of(module, operand_at(module, user, index));
  replace_operand(module, user, index, intern_constant(module, numeric, value));
}

static bool read_ordering(const Module *module, Place place, Ordered *ordered) {
  const SpvOp opcode = opcode_at(module, place.before);
  const uint32_t index = opcode == SpvOpMemoryBarrier ? 0 : 1;
  *ordered = (Ordered){place, opcode, index};
  return read_constant(module, place.before, index, &ordered->scope) &&
         read_constant(module, place.before, index + 1, &ordered->semantics) &&
         (opcode != SpvOpAtomicCompareExchange ||
          read_constant(module, place.before, index + 2, &ordered->unequal_semantics));
}

static bool can_strengthen(const Step *step, Place place, const void *context) {
  (void)context;
  Ordered ordered;
  return read_ordering(step->module, place, &ordered) &&
         !callers_of(step->module, place.function)->pure;
}

/* In a kernel, two atomics race unless their scopes are the same. */
static bool is_no_narrower(const Step *step, uint32_t scope, const void *context) {
  const Ordered *ordered = context;
  return scope == ordered->scope ||
         (has_capability(step->module, SpvCapabilityShader) &&
          scope_includes(scope, ordered->scope) &&
          is_portable_scope(step->module, ordered->place.function, scope));
}

static bool gives_stronger_ordering(const Step *step, uint32_t added, const void *context) {
  const Ordered *ordered = context;
  const uint32_t scope = ordered->new_scope;
  const uint32_t semantics = joined_semantics(ordered->semantics, added);
  return !(added & SpvMemorySemanticsVolatileMask) &&
         (scope != ordered->scope || semantics != ordered->semantics) &&
         is_legal_semantics(step->module, ordered->opcode, scope, semantics) &&
         (ordered->opcode != SpvOpAtomicCompareExchange ||
          is_legal_unequal_semantics(step->module, scope, semantics, ordered->unequal_semantics));
}

bool strengthen_ordering(Step *step, StrengthenOrdering *message) {
  Module *module = step->module;
  Place place;
  Ordered ordered;
  uint32_t added = 0;
  if (!pick_instruction(step, &message->instruction, has_ordering, can_strengthen, NULL, &place)) {
    return false;
  }
  read_ordering(module, place, &ordered);
  if (!pick_number(step, &message->scope, random_scope, is_no_narrower, &ordered,
                   &ordered.new_scope) ||
      !pick_number(step, &message->added_semantics, random_semantics, gives_stronger_ordering,
                   &ordered, &added)) {
    return false;
  }
  write_constant(module, place.before, ordered.scope_index, ordered.new_scope);
  write_constant(module, place.before, ordered.scope_index + 1,
                 joined_semantics(ordered.semantics, added));
  return true;
}
