#include "fuzz/engine/wgsl_limits.h"

Triggers wgsl_limits(void) {
  static const struct {
    Operation operation;
    Aspect aspect;
    uint32_t detail;
  } limits[] = {
      {SpvOpCopyLogical},
      {SpvOpIAddCarry},
      {SpvOpISubBorrow},
      {SpvOpNoLine},
      {SpvOpQuantizeToF16},
      {SpvOpSMulExtended},
      {SpvOpSpecConstantOp},
      {SpvOpUMulExtended},
      {SpvOpLoad, ASPECT_OPERAND_COUNT, 3},
      {SpvOpStore, ASPECT_OPERAND_COUNT, 4},
      {SpvOpCopyMemory, ASPECT_OPERAND_COUNT, 4},
      {SpvOpDecorate, ASPECT_BUILT_IN, SpvBuiltInHelperInvocation},
      {SpvOpDecorate, ASPECT_BUILT_IN, SpvBuiltInSampleMask},
  };
  Triggers triggers = {0};
  for (size_t i = 0; i < LENGTH(limits); i++) {
    const Ingredient limit = ingredient_of(limits[i].operation, limits[i].aspect, limits[i].detail);
    ARRAY_PUSH(triggers, (Trigger){{limit}, 1});
  }
  return triggers;
}
