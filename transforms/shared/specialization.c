#include "transforms/shared/specialization.h"

#include "ir/builder.h"
#include "ir/intern.h"

/* Applications count from 0, and GLSL has no constant_id above these. */
enum { FIRST_SPEC_ID = 1024, LAST_SPEC_ID = 2046 };

Id declare_special(Module *module, Numeric numeric, uint64_t bits) {
  const Id model = intern_constant(module, numeric, bits);
  const Operands words = operands_at(module, definition_of(module, model));
  const uint32_t count = words.count;
  Operand operands[4];
  for (uint32_t i = 0; i < count; i++) operands[i] = words.items[i];
  if (numeric.components > 1) {
    operands[0] = ID(declare_special(module, (Numeric){numeric.kind, numeric.width, 1}, bits));
  }
  const SpvOp opcode = opcode_of(module, model) + (SpvOpSpecConstant - SpvOpConstant);
  return declare_global(module, opcode, type_of(module, model), (Operands){operands, count});
}

static uint32_t draw_spec_id(Random *random) {
  return FIRST_SPEC_ID + random_below(random, LAST_SPEC_ID + 1 - FIRST_SPEC_ID);
}

static bool is_free_spec_id(const Step *step, uint32_t number, const void *context) {
  (void)context;
  FOR_EACH_IN_SECTION (handle, step->module, SECTION_ANNOTATIONS) {
    if (own_decoration_at(step->module, handle) == SpvDecorationSpecId &&
        operand_at(step->module, handle, 2) == number) {
      return false;
    }
  }
  return number >= FIRST_SPEC_ID && number <= LAST_SPEC_ID;
}

bool pick_spec_id(Step *step, uint32_t *field) {
  uint32_t number = 0;
  return pick_number(step, field, draw_spec_id, is_free_spec_id, NULL, &number);
}

Id declare_overridable(Module *module, Numeric numeric, uint64_t bits, uint32_t spec_id) {
  const Id constant = declare_special(module, numeric, bits);
  const Id scalar = numeric.components > 1 ? operand_of(module, constant, 0) : constant;
  decorate(module, scalar, SpvDecorationSpecId, OPERANDS(LITERAL(spec_id)));
  return constant;
}
