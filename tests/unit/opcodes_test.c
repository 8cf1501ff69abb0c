/* The table of opcodes, against the grammar. */
#define SPV_ENABLE_UTILITY_CODE
#include "ir/opcodes.h"
#include "tests/support/fixture.h"

/* NOLINTNEXTLINE(readability-*): the header has only an inline definition, in its own style. */
extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

static const GrammarItem *grammar_of(Operation operation) {
  return operation >= FIRST_EXTENDED ? grammar_item(GRAMMAR_GLSL, operation - FIRST_EXTENDED)
                                     : grammar_item(GRAMMAR_OPCODE, operation);
}

static void each_row_is_found_by_number_and_by_name(void **state) {
  (void)state;
  assert_true(opcode_row_count > 300);
  for (uint32_t i = 0; i < opcode_row_count; i++) {
    const OpcodeInfo *row = &opcode_rows[i];
    assert_ptr_equal(opcode_info(row->operation), row);
    Operation named = 0;
    assert_true(operation_named(operation_name(row->operation), &named));
    assert_int_equal(named, row->operation);
  }
}

static void rows_agree_with_the_grammar(void **state) {
  (void)state;
  for (uint32_t i = 0; i < opcode_row_count; i++) {
    const OpcodeInfo *row = &opcode_rows[i];
    assert_non_null(grammar_of(row->operation));
    bool has_result = true, has_type = true;
    if (row->operation < FIRST_EXTENDED) {
      SpvHasResultAndType(row->operation, &has_result, &has_type);
    }
    if (has_type != (row->shape != RESULT_NONE)) fail_msg("%s", operation_name(row->operation));
  }
}

/* Who drives a generator by the table must learn from it what makes such an operation safe. */
static void partial_operations_restrict_an_operand(void **state) {
  (void)state;
  uint32_t partial = 0;
  for (uint32_t i = 0; i < opcode_row_count; i++) {
    const OpcodeInfo *row = &opcode_rows[i];
    if (row->effect != EFFECT_PARTIAL) continue;
    partial++;
    if (!listed_operand_count(row) || takes_any_operands(row)) {
      fail_msg("%s", operation_name(row->operation));
    }
  }
  assert_true(partial > 10);
  assert_int_equal(operand_info(opcode_info(SpvOpSDiv), 1).domain, DOMAIN_POSITIVE);
  assert_int_equal(operand_info(opcode_info(SpvOpShiftLeftLogical), 1).domain, DOMAIN_SHIFT_COUNT);
}

static void an_opcode_without_a_row_can_do_anything(void **state) {
  (void)state;
  const OpcodeInfo *info = opcode_info(SpvOpTraceRayKHR);
  assert_int_equal(info->effect, EFFECT_ANY);
  assert_int_equal(info->traits, TRAIT_CONVERGENT);
  assert_int_equal(operand_info(info, 0).domain, DOMAIN_FIXED);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_row_is_found_by_number_and_by_name),
      cmocka_unit_test(rows_agree_with_the_grammar),
      cmocka_unit_test(partial_operations_restrict_an_operand),
      cmocka_unit_test(an_opcode_without_a_row_can_do_anything),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
