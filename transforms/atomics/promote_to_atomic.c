/* Plain loads and stores become relaxed atomic ones. These race with less than the plain ones did,
 * and barriers order them just the same. */
#include "ir/calls.h"
#include "ir/intern.h"
#include "ir/pointer_targets.h"
#include "transforms/atomics/kinds.def"
#include "transforms/atomics/memory_model.h"
#include "transforms/atomics/reached_memory.h"

enum {
  SCOPED = SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask,
  /* Hints, and what holds of every atomic. */
  DISPENSABLE = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask |
                SpvMemoryAccessNonPrivatePointerMask,
};

/* What the atomic needs, in place of the memory operands of the plain access. */
typedef struct {
  SpvOp opcode;
  uint64_t least_scope;
  uint32_t semantics;
} Promotion;

static bool plan_promotion(const Module *module, Handle access, Promotion *promotion) {
  const bool load = opcode_at(module, access) == SpvOpLoad;
  const uint32_t mask = operand_at(module, access, load ? 1 : 2);
  const Id last = operand_at(module, access, operands_at(module, access).count - 1);
  *promotion = (Promotion){load ? SpvOpAtomicLoad : SpvOpAtomicStore, SpvScopeInvocation,
                           mask & SpvMemoryAccessVolatileMask ? SpvMemorySemanticsVolatileMask : 0};
  /* An atomic makes its own access available or visible, to its scope. */
  return !(mask & ~(uint32_t)(SCOPED | DISPENSABLE | SpvMemoryAccessVolatileMask)) &&
         (!(mask & SCOPED) || constant_bits(module, last, &promotion->least_scope)) &&
         is_legal_semantics(module, promotion->opcode, SpvScopeDevice, promotion->semantics);
}

static bool can_promote(const Step *step, Place place, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Id pointer = operand_at(module, place.before, 0);
  const Id result = result_at(module, place.before);
  const SpvStorageClass storage = storage_of(module, pointer);
  const Numeric numeric = type_info(module, pointee_of(module, pointer)).numeric;
  /* Other widths, and floats, need device features. */
  if (!is_pointer(module, pointer) || !is_integer(numeric) || numeric.width != 32 ||
      numeric.components != 1 || storage == SpvStorageClassFunction ||
      storage == SpvStorageClassPrivate) {
    return false;
  }
  const Callers *callers = callers_of(module, place.function);
  /* Atomics give helper invocations undefined values. */
  if (callers->pure || (result && !place.dead && (callers->stages & STAGE_FRAGMENT))) return false;
  Promotion promotion;
  return has_capability(module, SpvCapabilityShader) &&
         !has_decoration(module, result, SpvDecorationRelaxedPrecision) &&
         plan_promotion(module, place.before, &promotion) && permits_atomics(module, pointer, true);
}

static bool suits_access(const Step *step, uint32_t scope, const void *context) {
  const Module *module = step->module;
  const Place *place = context;
  Promotion promotion;
  plan_promotion(module, place->before, &promotion);
  return is_legal_scope(module, place->function, scope) &&
         scope_covers(scope, storage_of(module, operand_at(module, place->before, 0))) &&
         scope_includes(scope, promotion.least_scope);
}

static void promote(Module *module, Handle access, uint32_t scope) {
  Promotion promotion;
  plan_promotion(module, access, &promotion);
  const Id scope_id = intern_u32(module, scope);
  const Operand operands[] = {ID(operand_at(module, access, 0)), ID(scope_id),
                              ID(intern_u32(module, promotion.semantics)),
                              ID(operand_at(module, access, 1))};
  module_rewrite(module, access, promotion.opcode, type_at(module, access),
                 (Operands){operands, promotion.opcode == SpvOpAtomicLoad ? 3 : 4});
}

static bool may_reach(const Module *module, Handle access, Id variable) {
  PointerTargets targets = find_pointer_targets(module, operand_at(module, access, 0));
  bool found = false;
  FOR_EACH (const Part, part, targets.parts) found |= part->object == variable;
  pointer_targets_free(&targets);
  return found;
}

/* The accesses that qualify, to the first variable that the chosen one may reach. */
static Words accesses_like(const Step *step, Handle chosen, uint32_t scope) {
  const Module *module = step->module;
  PointerTargets targets = find_pointer_targets(module, operand_at(module, chosen, 0));
  const Id variable = targets.parts.items[0].object;
  pointer_targets_free(&targets);
  Words accesses = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    Place place;
    if (is_plain_access(opcode_at(module, handle)) && locate_place(step, handle, &place) &&
        can_promote(step, place, NULL) && suits_access(step, scope, &place) &&
        may_reach(module, handle, variable)) {
      ARRAY_PUSH(accesses, handle);
    }
  }
  return accesses;
}

bool promote_to_atomic(Step *step, PromoteToAtomic *message) {
  Place place;
  uint32_t scope = 0;
  if (!pick_instruction(step, &message->access, is_plain_access, can_promote, NULL, &place) ||
      !pick_number(step, &message->scope, random_scope, suits_access, &place, &scope)) {
    return false;
  }
  if (!pick_flag(step, &message->whole_variable, 25)) {
    promote(step->module, place.before, scope);
    return true;
  }
  Words accesses = accesses_like(step, place.before, scope);
  FOR_EACH (const Handle, access, accesses) promote(step->module, *access, scope);
  ARRAY_FREE(accesses);
  return true;
}
