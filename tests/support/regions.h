/* What the tests of the kinds for regions share. */
#ifndef SPVMORPH_TESTS_SUPPORT_REGIONS_H
#define SPVMORPH_TESTS_SUPPORT_REGIONS_H

#include "ir/cfg.h"
#include "tests/support/bench.h"

#define REGION "'region': {'from': {'id': %u}, 'until': {'id': %u}}"
#define SUBGROUPS "OpCapability GroupNonUniform"

/* Starts a body with a condition, %20, that differs between invocations. */
#define CONDITION "%19 = OpBitwiseAnd %u %14 %one %20 = OpFOrdLessThan %bool %12 %13\n"
/* Ends a body with an output that shows the %u value %90. */
#define SHOW_90 "%98 = OpConvertUToF %f %90 %99 = OpCompositeInsert %v4 %98 %11 0"

static inline const Instruction *defining(const Fixture *fixture, Id id) {
  return instruction_at(fixture->module, definition_of(fixture->module, id));
}

static inline bool is_in_dead_block(const Fixture *fixture, Id id) {
  return facts_say(fixture->facts, defining(fixture, id)->block, FACT_DEAD);
}

static inline uint32_t count_of(const Fixture *fixture, SpvOp opcode) {
  uint32_t count = 0;
  FOR_EACH_IN_MODULE (handle, fixture->module)
    count += opcode_at(fixture->module, handle) == opcode;
  return count;
}

/* The result of the last instruction with this opcode that a step made. */
static inline Id newest(const Fixture *fixture, SpvOp opcode) {
  const Module *module = fixture->module;
  Handle handle = module->instructions.count - 1;
  while (opcode_at(module, handle) != opcode) handle--;
  assert_false(is_from_seed(module, handle));
  return result_at(module, handle);
}

/* Of a seed block's merge instruction, or else of its terminator. */
static inline uint32_t ordinal_of_end(const Fixture *fixture, Id label) {
  return end_of(block_of(fixture->module, label)) - 1;
}

#endif
