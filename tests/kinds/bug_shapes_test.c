/* Default variants often hold the shapes behind public bugs in consumers. A shape counts only in a
 * variant that has more of it than its seed. atomic_shapes_test.c has those that mix plain and
 * atomic access. */
#include <stdio.h>

#include "fuzz/engine/builtin_seeds.h"
#include "ir/built_ins.h"
#include "ir/calls.h"
#include "ir/capabilities.h"
#include "ir/cfg.h"
#include "ir/edges.h"
#include "tests/support/fixture.h"
#include "tests/support/specimen.h"

enum { STEPS = 100, VARIANTS_OF_A_SEED = 12, OFTEN_PERCENT = 5 };

static ScalarKind kind_of_operand(const Module *module, Handle handle, uint32_t index) {
  return numeric_of(module, operand_at(module, handle, index)).kind;
}

/* Values. */

static bool has_other_sign_than_pointee(const Module *module, Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  const bool is_signed = opcode == SpvOpAtomicSMin || opcode == SpvOpAtomicSMax;
  return is_between(opcode, SpvOpAtomicSMin, SpvOpAtomicUMax) &&
         numeric_of(module, result_at(module, handle)).kind == (is_signed ? UNSIGNED : SIGNED);
}

static bool other_sign_on_workgroup(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  return has_other_sign_than_pointee(module, handle) &&
         storage_of(module, operand_at(module, handle, 0)) == SpvStorageClassWorkgroup;
}

static bool other_sign_on_texel(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  return has_other_sign_than_pointee(module, handle) &&
         storage_of(module, operand_at(module, handle, 0)) == SpvStorageClassImage;
}

static bool other_sign_on_buffer(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  return has_other_sign_than_pointee(module, handle) &&
         is_storage_buffer(module, pointer_root(module, operand_at(module, handle, 0)));
}

static bool mixes_signs(const Module *module, Handle handle, SpvOp first, SpvOp last) {
  if (!is_between(opcode_at(module, handle), first, last)) return false;
  const ScalarKind other = operands_at(module, handle).count > 1
                               ? kind_of_operand(module, handle, 1)
                               : numeric_of(module, result_at(module, handle)).kind;
  return kind_of_operand(module, handle, 0) != other;
}

static bool mixed_bitwise(const Variant *variant, Handle handle) {
  return mixes_signs(&variant->module, handle, SpvOpBitwiseOr, SpvOpBitwiseAnd);
}

static bool mixed_negate(const Variant *variant, Handle handle) {
  return mixes_signs(&variant->module, handle, SpvOpSNegate, SpvOpSNegate);
}

static bool mixed_modulo(const Variant *variant, Handle handle) {
  return mixes_signs(&variant->module, handle, SpvOpSRem, SpvOpSMod);
}

static bool mixed_shift(const Variant *variant, Handle handle) {
  return mixes_signs(&variant->module, handle, SpvOpShiftRightLogical, SpvOpShiftLeftLogical);
}

static bool negated_division(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  const Id quotient = operand_at(module, handle, 0);
  uint64_t divisor = 0;
  return opcode_at(module, handle) == SpvOpSNegate &&
         is_between(opcode_of(module, quotient), SpvOpUDiv, SpvOpSDiv) &&
         facts_say(&variant->facts, operand_of(module, quotient, 0), FACT_RUN_TIME) &&
         constant_bits(module, operand_of(module, quotient, 1), &divisor);
}

static bool is_signed_built_in(const Module *module, Id value) {
  if (opcode_of(module, value) == SpvOpCompositeExtract) value = operand_of(module, value, 0);
  return opcode_of(module, value) == SpvOpLoad && numeric_of(module, value).kind == SIGNED &&
         has_decoration(module, pointer_root(module, operand_of(module, value, 0)),
                        SpvDecorationBuiltIn);
}

static bool signed_built_in_in_arithmetic(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  return is_between(opcode_at(module, handle), SpvOpSNegate, SpvOpSMod) &&
         (is_signed_built_in(module, operand_at(module, handle, 0)) ||
          is_signed_built_in(module, operand_at(module, handle, 1)));
}

static bool null_matrix_times_constant(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  return opcode_at(module, handle) == SpvOpMatrixTimesVector &&
         opcode_of(module, operand_at(module, handle, 0)) == SpvOpConstantNull &&
         is_global(module, operand_at(module, handle, 1));
}

static bool insert_into_specialized_array(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  const Id type = type_at(module, handle);
  return opcode_at(module, handle) == SpvOpCompositeInsert && is_array_type(module, type) &&
         !member_count(module, type);
}

/* Declarations. */

static bool empty_struct(const Variant *variant, Handle handle) {
  return opcode_at(&variant->module, handle) == SpvOpTypeStruct &&
         !operands_at(&variant->module, handle).count;
}

static bool unused_built_in(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  const Id variable = result_at(module, handle);
  if (opcode_at(module, handle) != SpvOpVariable ||
      !has_decoration(module, variable, SpvDecorationBuiltIn)) {
    return false;
  }
  FOR_EACH_IN_SECTION (user, module, SECTION_FUNCTIONS) {
    if (has_id_operand(module, user, variable)) return false;
  }
  return true;
}

static bool minimal_capabilities(const Variant *variant, Handle handle) {
  if (opcode_at(&variant->module, handle) != SpvOpMemoryModel) return false;
  CapabilityReport report = report_capabilities(&variant->module);
  bool minimal = true;
  FOR_EACH (const CapabilityUse, use, report.uses) minimal &= use->status != CAPABILITY_UNNEEDED;
  capability_report_free(&report);
  return minimal;
}

static bool flows_everywhere(const Module *module, Id type) {
  bool merged = false;
  bool stored = false;
  bool returned = false;
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const SpvOp opcode = opcode_at(module, handle);
    merged |= opcode == SpvOpPhi && instruction_at(module, handle)->type == type;
    stored |= opcode == SpvOpStore && type_of(module, operand_at(module, handle, 1)) == type;
    returned |=
        opcode == SpvOpReturnValue && type_of(module, operand_at(module, handle, 0)) == type;
  }
  return merged && stored && returned;
}

static bool twin_structs(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  if (opcode_at(module, handle) != SpvOpTypeStruct) return false;
  FOR_EACH_WHILE (twin, module, next_of(module, handle), section, SECTION_GLOBALS) {
    if (opcode_at(module, twin) == SpvOpTypeStruct &&
        has_operands(module, twin, operands_at(module, handle)) &&
        flows_everywhere(module, result_at(module, handle)) &&
        flows_everywhere(module, result_at(module, twin))) {
      return true;
    }
  }
  return false;
}

/* Control flow. */

static bool is_conditional(const Module *module, const Block *block) {
  return opcode_at(module, block->terminator) == SpvOpBranchConditional;
}

static bool unreachable_conditional_continue(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  if (opcode_at(module, handle) != SpvOpLoopMerge) return false;
  const Block *target = block_of(module, operand_at(module, handle, 1));
  return !is_reachable(target) && is_conditional(module, target);
}

static bool default_only_switch(const Variant *variant, Handle handle) {
  return opcode_at(&variant->module, handle) == SpvOpSwitch &&
         operands_at(&variant->module, handle).count == 2;
}

static bool equal_targets(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  return opcode_at(module, handle) == SpvOpBranchConditional &&
         operand_at(module, handle, 1) == operand_at(module, handle, 2);
}

static bool conditional_back_edge(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  if (opcode_at(module, handle) != SpvOpBranchConditional) return false;
  const Block *block = block_of(module, instruction_at(module, handle)->block);
  return dominates(block_of(module, operand_at(module, handle, 1)), block, ORDINARY) ||
         dominates(block_of(module, operand_at(module, handle, 2)), block, ORDINARY);
}

static bool jumps_to(const Module *module, Id label, Id target) {
  const Handle terminator = block_of(module, label)->terminator;
  return opcode_at(module, terminator) == SpvOpBranch &&
         operand_at(module, terminator, 0) == target;
}

/* `for (;;) { .. if (c) continue; break; }`, with or without a block for the continue. */
static bool continue_and_then_break(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  if (opcode_at(module, handle) != SpvOpBranchConditional) return false;
  const Handle loop = constructs_around(module, instruction_at(module, handle)->block).loop;
  const Id merge = operand_at(module, loop, 0);
  const Id next = operand_at(module, loop, 1);
  if (!loop || opcode_at(module, next_of(module, loop)) != SpvOpBranch) return false;
  for (uint32_t arm = 1; arm <= 2; arm++) {
    const Id stay = operand_at(module, handle, arm);
    if ((stay == next || jumps_to(module, stay, next)) &&
        jumps_to(module, operand_at(module, handle, 3 - arm), merge)) {
      return true;
    }
  }
  return false;
}

static bool switch_with_phis_in_loop(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  if (opcode_at(module, handle) != SpvOpSwitch) return false;
  const Id label = instruction_at(module, handle)->block;
  const Id merge = operand_at(module, block_of(module, label)->merge, 0);
  return merge && constructs_around(module, label).loop &&
         next_phi(module, definition_of(module, merge));
}

static bool block_of_only_phis(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  return opcode_at(module, handle) == SpvOpPhi &&
         opcode_at(module, next_of(module, handle)) == SpvOpBranch;
}

static bool case_leaves_loop(const Variant *variant, Handle handle) {
  const Module *module = &variant->module;
  if (opcode_at(module, handle) != SpvOpBranch) return false;
  const Constructs around = constructs_around(module, block_at(module, handle));
  return around.inner_switch && operand_at(module, handle, 0) == operand_at(module, around.loop, 0);
}

typedef struct {
  const char *name;
  bool (*is_at)(const Variant *variant, Handle handle);
  bool needs_rare_seed;
} Shape;

/* clang-format off */
#define SHAPE(function) {#function, function, false}
#define RARE_SHAPE(function) {#function, function, true}
/* clang-format on */

static const Shape shapes[] = {
    SHAPE(other_sign_on_buffer),
    SHAPE(other_sign_on_workgroup),
    RARE_SHAPE(other_sign_on_texel),
    SHAPE(mixed_bitwise),
    SHAPE(mixed_negate),
    SHAPE(mixed_modulo),
    SHAPE(mixed_shift),
    SHAPE(negated_division),
    SHAPE(signed_built_in_in_arithmetic),
    SHAPE(unused_built_in),
    RARE_SHAPE(minimal_capabilities),
    SHAPE(twin_structs),
    SHAPE(unreachable_conditional_continue),
    SHAPE(default_only_switch),
    SHAPE(equal_targets),
    SHAPE(conditional_back_edge),
    SHAPE(continue_and_then_break),
    SHAPE(switch_with_phis_in_loop),
    SHAPE(block_of_only_phis),
    SHAPE(case_leaves_loop),
    RARE_SHAPE(null_matrix_times_constant),
    SHAPE(insert_into_specialized_array),
    SHAPE(empty_struct),
};

static uint32_t count_shape(const Variant *variant, const Shape *shape) {
  uint32_t count = 0;
  FOR_EACH_IN_MODULE (handle, &variant->module) count += shape->is_at(variant, handle);
  return count;
}

static void test_every_shape_occurs_often(void **state) {
  (void)state;
  size_t variants[LENGTH(shapes)] = {0};
  size_t total = 0;
  for (size_t seed = 0; seed < builtin_seed_count; seed++) {
    Specimen specimen;
    specimen_init(&specimen, builtin_seeds[seed].name, false);
    for (size_t round = 0; round < VARIANTS_OF_A_SEED; round++) {
      const Variant *variant = specimen_grow(&specimen, (GenerateOptions){total++, STEPS}, NULL);
      for (size_t i = 0; i < LENGTH(shapes); i++) {
        variants[i] += count_shape(variant, &shapes[i]) > count_shape(&specimen.seed, &shapes[i]);
      }
    }
    specimen_free(&specimen);
  }
  bool often = true;
  for (size_t i = 0; i < LENGTH(shapes); i++) {
    printf("%-34s in %3zu of %zu variants\n", shapes[i].name, variants[i], total);
    often &= variants[i] >= (shapes[i].needs_rare_seed ? 1 : total * OFTEN_PERCENT / 100);
  }
  assert_true(often);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_shape_occurs_often)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
