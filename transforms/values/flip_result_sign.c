/* Computing a result in the other signedness. The old instruction becomes the cast back, so its id
 * keeps its type, its uses and its facts. */
#include "ir/intern.h"
#include "transforms/core/pick.h"
#include "transforms/shared/operand_rules.h"
#include "transforms/values/kinds.def"

static bool is_about_operation(uint32_t decoration) {
  return decoration == SpvDecorationNoSignedWrap || decoration == SpvDecorationNoUnsignedWrap ||
         decoration == SpvDecorationNoContraction;
}

/* Not RelaxedPrecision, which extends a result by its signedness. A whole shader may have that, so
 * it is ruled out before the search through all annotations. */
static bool decorations_allow_flip(const Module *module, Id result) {
  if (!has_decoration(module, result, ANY_DECORATION)) return true;
  if (has_decoration(module, result, SpvDecorationRelaxedPrecision)) return false;
  FOR_EACH_IN_SECTION (handle, module, SECTION_ANNOTATIONS) {
    const uint32_t decoration = own_decoration_at(module, handle);
    if (has_id_operand(module, handle, result) && !is_about_operation(decoration) &&
        decoration != SpvDecorationNonUniform) {
      return false;
    }
  }
  return true;
}

/* A step's result that is computed from an irrelevant value counts as irrelevant, and could then be
 * replaced in the cast. That must not happen to a clamp, or to the seed's `irrelevant & 0`. */
static bool facts_allow_flip(const Step *step, Handle handle) {
  const Id result = result_at(step->module, handle);
  if (facts_is_reserved(step->facts, result)) return false;
  if (facts_say(step->facts, result, FACT_IRRELEVANT)) return true;
  FOR_EACH_ID_OPERAND (id, step->module, handle) {
    if (facts_say(step->facts, id, FACT_IRRELEVANT)) return false;
  }
  return true;
}

static bool can_flip(const Step *step, Place place, const void *context) {
  (void)context;
  return result_takes_other_sign(step->module, place.before) &&
         facts_allow_flip(step, place.before) &&
         decorations_allow_flip(step->module, result_at(step->module, place.before));
}

bool flip_result_sign(Step *step, FlipResultSign *message) {
  Place place;
  if (!pick_place(step, &message->instruction, can_flip, NULL, &place)) return false;

  Module *module = step->module;
  const Instruction old = *instruction_at(module, place.before);
  const Id type = intern_numeric(module, with_other_sign(numeric_of(module, old.result)));
  OperandList operands = {0};
  ARRAY_APPEND(operands, operands_at(module, place.before).items, old.operand_count);
  Builder builder = builder_at(step, place);
  const Id flipped = build(&builder, old.opcode, type, (Operands){operands.items, operands.count});
  ARRAY_FREE(operands);
  module_rewrite(module, place.before, SpvOpBitcast, old.type, OPERANDS(ID(flipped)));
  FOR_EACH_IN_SECTION (handle, module, SECTION_ANNOTATIONS) {
    if (is_about_operation(own_decoration_at(module, handle))) {
      module_replace_id(module, handle, old.result, flipped);
    }
  }
  if (is_steady(step, (Value){.id = old.result})) {
    facts_mark_synonyms(step->facts, &(Part){.object = old.result}, &(Part){.object = flipped});
  }
  return true;
}
