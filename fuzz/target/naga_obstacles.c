#include "fuzz/target/naga_obstacles.h"

typedef bool Obstacle(const Module *module, Handle handle);

static ScalarKind kind_of_operand(const Module *module, Handle handle, uint32_t index) {
  return numeric_of(module, operand_at(module, handle, index)).kind;
}

static bool negates_unsigned(const Module *module, Handle handle) {
  return opcode_at(module, handle) == SpvOpSNegate &&
         kind_of_operand(module, handle, 0) == UNSIGNED;
}

static Obstacle *const obstacles[] = {negates_unsigned};

uint32_t find_naga_obstacles(const Module *module) {
  uint32_t found = 0;
  FOR_EACH_IN_MODULE (handle, module) {
    for (uint32_t i = 0; i < LENGTH(obstacles); i++)
      found |= (uint32_t)obstacles[i](module, handle) << i;
  }
  return found;
}
