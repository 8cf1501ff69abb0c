/* The effects, facts and refusals of the kinds that compute an operand or a result anew. */
#include "tests/support/bench.h"
#include "transforms/kinds.h"

static const char seed[] =
    "; Version: 1.3\n OpCapability Shader\n OpCapability GroupNonUniformBallot\n"
    "OpMemoryModel Logical GLSL450\n OpEntryPoint Fragment %main \"main\" %7\n"
    "OpExecutionMode %main OriginUpperLeft\n OpDecorate %7 Location 0\n OpDecorate %7 Flat\n"
    "OpDecorate %block Block\n OpMemberDecorate %block 0 Offset 0\n"
    "OpMemberDecorate %block 1 Offset 4\n OpDecorate %8 DescriptorSet 0\n OpDecorate %8 Binding 0\n"
    "OpDecorate %24 RelaxedPrecision\n OpDecorate %17 SpecId 0\n"
    "%void = OpTypeVoid\n %type = OpTypeFunction %void\n %bool = OpTypeBool\n"
    "%1 = OpTypeInt 32 0\n %2 = OpTypeInt 32 1\n %f = OpTypeFloat 32\n"
    "%3 = OpTypeStruct %2 %bool\n %block = OpTypeStruct %1 %1\n"
    "%10 = OpConstant %1 10\n %11 = OpConstant %1 0\n %12 = OpUndef %1\n %13 = OpConstant %2 4\n"
    "%14 = OpConstant %2 -2147483648\n %15 = OpConstant %2 1\n %16 = OpConstantNull %3\n"
    "%17 = OpSpecConstant %1 10\n %input = OpTypePointer Input %1\n %7 = OpVariable %input Input\n"
    "%uniform = OpTypePointer Uniform %block\n %8 = OpVariable %uniform Uniform\n"
    "%member = OpTypePointer Uniform %1\n %main = OpFunction %void None %type\n %4 = OpLabel\n"
    "%20 = OpLoad %1 %7\n %21 = OpNot %1 %20\n %22 = OpIAdd %1 %12 %20\n %23 = OpBitcast %2 %20\n"
    "%24 = OpNot %1 %20\n %25 = OpIAdd %1 %24 %10\n %26 = OpIAdd %1 %22 %20\n"
    "%27 = OpIEqual %bool %20 %11\n %28 = OpBitwiseAnd %1 %21 %11\n %29 = OpSDiv %2 %23 %13\n"
    "%30 = OpSDiv %2 %23 %14\n %31 = OpSDiv %2 %23 %15\n %32 = OpConvertUToF %f %20\n"
    "%33 = OpFMul %f %32 %32\n %34 = OpFAdd %f %33 %32\n %35 = OpCopyObject %3 %16\n"
    "%36 = OpAccessChain %member %8 %11\n %37 = OpIMul %1 %17 %10\n %38 = OpSelect %1 %27 %20 %22\n"
    "%39 = OpFNegate %f %32\n OpSelectionMerge %6 None\n OpBranchConditional %27 %5 %6\n"
    "%5 = OpLabel\n %40 = OpISub %1 %20 %10\n %41 = OpFSub %f %32 %32\n OpBranch %6\n"
    "%6 = OpLabel\n %50 = OpPhi %1 %10 %4 %20 %5\n %51 = OpIMul %1 %20 %50\n OpBranch %60\n"
    "%60 = OpLabel\n %61 = OpIAdd %1 %51 %10\n OpLoopMerge %62 %60 None\n"
    "OpBranchConditional %27 %60 %62\n %62 = OpLabel\n OpReturn\n OpFunctionEnd\n";

static Fixture *start(bool inexact) {
  return fixture_start(
      (Setup){seed, "vulkan1.1",
              "{'idIsIrrelevant': {'resultId': 21}}, {'blockIsDeadFact': {'blockId': 5}}, "
              "{'constantUniformFact': {'uniformBufferElementDescriptor': {'index': [1]}, "
              "'constantWord': [7]}}",
              .inexact = inexact});
}

#define AT_USE(kind) \
  "{'" kind "': {'tag': %u, 'use': {'instruction': {'id': %u}, 'operand': %u}, %s}}"
#define OPERAND AT_USE("obscureOperand")
#define CONSTANT AT_USE("obscureConstant")
#define PHI AT_USE("addPhiSynonym")
#define LOOP AT_USE("computeByLoop")
#define OPERATION AT_USE("addOperation")
#define REWRITE "{'rewriteInstruction': {'tag': %u, 'instruction': {'id': %u}, 'rule': '%s'}}"
#define WITH_Y(identity) "'identity': '" identity "', 'y': {'id': 23}"

typedef struct {
  const char *field;
  Id user;
  uint32_t operand;
  const char *rest;
} Refusal;

#define ASSERT_REFUSALS(fixture, format, rows)                                             \
  for (size_t i = 0; i < LENGTH(rows); i++) {                                              \
    assert_refused(fixture, (rows)[i].field, format, 1, (rows)[i].user, (rows)[i].operand, \
                   (rows)[i].rest);                                                        \
  }

static bool operand_is_synonym(const Fixture *fixture, Id user, uint32_t index, Id of) {
  const Id operand = operand_of(fixture->module, user, index);
  return operand != of && facts_synonymy(fixture->facts, of, &(Part){operand});
}

static void obscure_operand_refusals(void **state) {
  (void)state;
  static const Refusal rows[] = {
      {"use", 22, 0, WITH_Y("add_zero")},                   /* OpUndef. */
      {"use", 25, 0, WITH_Y("add_zero")},                   /* Relaxed. */
      {"use", 36, 1, WITH_Y("add_zero")},                   /* A member's number. */
      {"use", 35, 0, WITH_Y("copy")},                       /* A struct. */
      {"identity", 26, 0, WITH_Y("absorb")},                /* Undefined, and read twice. */
      {"identity", 26, 0, WITH_Y("divide_by_one")},         /* Undefined, and divided. */
      {"identity", 28, 0, WITH_Y("absorb")},                /* Irrelevant, and read twice. */
      {"identity", 26, 1, WITH_Y("and_guard")},             /* No boolean. */
      {"identity", 26, 1, WITH_Y("through_int64")},         /* No capability. */
      {"identity", 26, 1, WITH_Y("broadcast_opaque_zero")}, /* No compute shader. */
      {"identity", 34, 0, WITH_Y("float_add_zero")},
      {"c", 26, 1, WITH_Y("negate_quotient")},
      {"c", 26, 1, WITH_Y("negate_quotient") ", 'c': 4294967295"},
      {"y", 26, 1, "'identity': 'xor_twice'"},
      {"y", 26, 1, "'identity': 'xor_twice', 'y': {'id': 21}"},
      {"y", 26, 1, "'identity': 'xor_twice', 'y': {'id': 22}"},
      {"guard", 26, 1, WITH_Y("select_on_guard")},
  };
  Fixture *fixture = start(false);
  ASSERT_REFUSALS(fixture, OPERAND, rows);
  fixture_free(fixture);
}

static void only_a_steady_operand_gains_a_synonym(void **state) {
  (void)state;
  Fixture *fixture = start(false);
  assert_applies(fixture, OPERAND, 1, 26, 1, WITH_Y("quotient_and_remainder"));
  assert_true(operand_is_synonym(fixture, 26, 1, 20));
  assert_true(facts_say(fixture->facts, operand_of(fixture->module, 26, 1), FACT_DEFINED));
  assert_applies(fixture, OPERAND, 2, 26, 0, WITH_Y("negate_quotient") ", 'c': 3");
  assert_contains(fixture, "* = OpSDiv %1 %23 *\n* = OpSNegate");
  assert_false(operand_is_synonym(fixture, 26, 0, 22));
  assert_applies(fixture, OPERAND, 3, 28, 0, WITH_Y("xor_twice"));
  assert_true(facts_say(fixture->facts, operand_of(fixture->module, 28, 0), FACT_IRRELEVANT));
  assert_applies(fixture, OPERAND, 4, 34, 0,
                 "'identity': 'xor_twice', 'yAddress': {'from': {'id': 7}}");
  assert_contains(fixture, "* = OpBitcast %1 %33\n* = OpLoad %1 %7\n* = OpBitwiseXor");
  assert_applies(fixture, OPERAND, 5, 50, 0, WITH_Y("add_zero"));
  assert_contains(fixture, "* = OpIAdd %1 %10 %11\nOpSelectionMerge %6");
  fixture_free(fixture);
}

static void inexact_forms_need_leave_and_spare_what_facts_rest_on(void **state) {
  (void)state;
  Fixture *fixture = start(false);
  assert_refused(fixture, "rule", REWRITE, 1, 34, "fused");
  assert_applies(fixture, REWRITE, 1, 41, "fused");
  assert_contains(fixture, "* = OpExtInstImport \"GLSL.std.450\"");
  fixture_free(fixture);
  fixture = start(true);
  assert_refused(fixture, "identity", OPERAND, 1, 34, 1, WITH_Y("float_add_zero"));
  assert_refused(fixture, "instruction", REWRITE, 1, 39, "as_arithmetic");
  assert_applies(fixture, OPERAND, 1, 34, 0, WITH_Y("float_add_zero"));
  assert_applies(fixture, REWRITE, 2, 34, "fused");
  assert_contains(fixture, "%34 = OpExtInst * * Fma");
  fixture_free(fixture);
}

static void rewrites_keep_the_id_and_mind_their_operands(void **state) {
  (void)state;
  static const struct {
    const char *field;
    Id id;
    const char *rule;
  } rows[] = {
      {"instruction", 20, "commute"}, {"instruction", 22, "commute"}, /* OpUndef. */
      {"instruction", 24, "as_bits"},                                 /* Decorated. */
      {"instruction", 28, "commute"}, /* A relevant result of an irrelevant operand. */
      {"instruction", 30, "negate"},  /* The minimum has no negation. */
      {"instruction", 31, "negate"},  /* It would divide by -1. */
      {"rule", 26, "as_bits"},        /* Undefined, and read twice. */
      {"rule", 38, "as_bits"},        /* The select can hide an undefined arm. */
      {"rule", 38, "as_extreme"},     /* Its condition is another. */
      {"rule", 37, "as_shift"},       /* No power of two. */
      {"rule", 26, "de_morgan"},
  };
  Fixture *fixture = start(false);
  for (size_t i = 0; i < LENGTH(rows); i++) {
    assert_refused(fixture, rows[i].field, REWRITE, 1, rows[i].id, rows[i].rule);
  }
  assert_applies(fixture, REWRITE, 1, 29, "negate");
  assert_contains(fixture, "* = OpSDiv %2 %23 *\n%29 = OpSNegate %2");
  assert_applies(fixture, REWRITE, 2, 26, "commute");
  assert_contains(fixture, "%26 = OpIAdd %1 %20 %22");
  assert_applies(fixture, REWRITE, 3, 38, "invert");
  assert_contains(fixture, "* = OpLogicalNot * %27\n%38 = OpSelect %1 * %22 %20");
  fixture_free(fixture);
}

#define MEMBER(index)                                                                        \
  "'form': 'uniform', 'address': {'from': {'id': 8}, 'index': [{'literal': {'type': 'u32', " \
  "'bits': " #index "}}]}"

static void constants_become_nulls_uniforms_and_specialization_constants(void **state) {
  (void)state;
  static const Refusal rows[] = {
      {"use", 37, 0, "'form': 'spec_constant'"}, /* It can be overridden. */
      {"use", 36, 1, "'form': 'to_null'"},
      {"use", 26, 1, "'form': 'spec_constant'"},
      {"form", 37, 1, "'form': 'to_null'"},
      {"form", 37, 1, "'form': 'from_null'"},
      {"form", 37, 1, "'form': 'signed_comparison'"},
      {"form", 35, 0, "'form': 'minimum'"},
      {"address", 37, 1, MEMBER(0)},
      {"y", 37, 1, "'form': 'minimum', 'y': {'id': 22}"},
      {"identity", 37, 1, "'form': 'spec_operation', 'identity': 'reverse_twice'"},
      {"c", 37, 1, "'form': 'spec_operation', 'identity': 'negate_quotient'"},
  };
  Fixture *fixture = start(false);
  const Module *module = fixture->module;
  ASSERT_REFUSALS(fixture, CONSTANT, rows);
  assert_applies(fixture, CONSTANT, 1, 37, 1, MEMBER(1));
  const Id sum = operand_of(module, 37, 1);
  assert_int_equal(opcode_of(module, operand_of(module, sum, 0)), SpvOpLoad);
  assert_int_equal(facts_bits_of(fixture->facts, operand_of(module, sum, 1)).bits, 3);
  assert_true(operand_is_synonym(fixture, 37, 1, 10));
  assert_applies(fixture, CONSTANT, 2, 27, 1, "'form': 'to_null'");
  assert_int_equal(opcode_of(module, operand_of(module, 27, 1)), SpvOpConstantNull);
  assert_applies(fixture, CONSTANT, 3, 27, 1, "'form': 'from_null'");
  assert_int_equal(operand_of(module, 27, 1), 11);
  assert_applies(fixture, CONSTANT, 4, 35, 0, "'form': 'from_null'");
  assert_int_equal(opcode_of(module, operand_of(module, 35, 0)), SpvOpConstantComposite);
  assert_applies(fixture, CONSTANT, 5, 35, 0, "'form': 'to_null'");
  assert_int_equal(operand_of(module, 35, 0), 16);
  assert_applies(fixture, CONSTANT, 6, 29, 1, "'form': 'spec_constant'");
  assert_contains(fixture, "* = OpSpecConstant %2 4");
  fixture_free(fixture);
}

static void phis_go_to_the_nearest_join(void **state) {
  (void)state;
  static const Refusal rows[] = {
      {"use", 25, 1, "'varied': 0"}, /* In the entry block. */
      {"use", 51, 1, "'varied': 0"}, /* Defined in its user's block. */
  };
  Fixture *fixture = start(false);
  const Module *module = fixture->module;
  ASSERT_REFUSALS(fixture, PHI, rows);
  assert_applies(fixture, PHI, 1, 40, 0, "'varied': 0");
  assert_contains(fixture, "%5 = OpLabel\n* = OpPhi %1 %20 %4\n%40 = OpISub");
  /* One predecessor has a synonym, and the other is dead. */
  assert_applies(fixture, OPERAND, 2, 26, 1, WITH_Y("xor_twice"));
  assert_applies(fixture, PHI, 3, 51, 0, "'varied': 3");
  assert_true(operand_is_synonym(fixture, 51, 0, 20));
  const Id phi = operand_of(module, 51, 0);
  assert_int_equal(operand_of(module, phi, 0), operand_of(module, 26, 1));
  assert_int_equal(opcode_of(module, operand_of(module, phi, 2)), SpvOpConstantNull);
  assert_applies(fixture, PHI, 4, 61, 0, "'varied': 2");
  assert_contains(fixture, "%60 = OpLabel\n* = OpPhi %1 %51 %6 * %60");
  assert_int_equal(operand_of(module, operand_of(module, 61, 0), 2), operand_of(module, 61, 0));
  fixture_free(fixture);
}

#define COUNT_UP(span) "'shape': 'for', 'comparison': 'slt', 'stride': 1, 'span': " #span

static void loops_must_be_short_and_keep_dead_code_dead(void **state) {
  (void)state;
  static const Refusal rows[] = {
      {"use", 37, 0, COUNT_UP(3)},
      {"use", 36, 1, COUNT_UP(3)},
      {"shape", 37, 1, "'comparison': 'slt'"},
      {"comparison", 37, 1, "'shape': 'for'"},
      {"span", 37, 1, COUNT_UP(9)},
      {"span", 37, 1, "'shape': 'for', 'comparison': 'ne', 'stride': 2, 'span': 3"},
      {"span", 37, 1, "'shape': 'do_while', 'comparison': 'uge', 'stride': 1"},
  };
  Fixture *fixture = start(false);
  ASSERT_REFUSALS(fixture, LOOP, rows);
  assert_applies(fixture, LOOP, 1, 40, 1, COUNT_UP(8) ", 'unroll': true");
  assert_contains(fixture, "OpLoopMerge * * Unroll");
  assert_int_equal(fixture->facts->dead_blocks.count, 6);
  assert_applies(fixture, LOOP, 2, 50, 0, COUNT_UP(3));
  assert_true(operand_is_synonym(fixture, 50, 0, 10));
  assert_applies(fixture, LOOP, 3, 61, 1, COUNT_UP(3));
  assert_true(operand_is_synonym(fixture, 61, 1, 10));
  assert_int_equal(fixture->facts->dead_blocks.count, 6);
  fixture_free(fixture);
}

#define OF(operation, first, second) \
  "'operation': '" operation "', 'operand': [{'id': " #first "}, {'id': " #second "}]"

static void only_dead_operations_may_be_undefined(void **state) {
  (void)state;
  static const Refusal rows[] = {
      {"use", 26, 1, OF("OpIAdd", 20, 20)},
      {"operation", 28, 0, OF("OpUDiv", 20, 10)},
      {"operation", 28, 0, OF("OpFAdd", 20, 10)},
      {"operation", 28, 0, OF("OpStore", 20, 10)},
      {"operation", 28, 0, OF("", 20, 10)},
      {"operand", 28, 0, OF("OpIAdd", 20, 22)},
      {"operand", 28, 0, OF("OpNot", 20, 20)},
      {"operand", 40, 0, OF("OpUDiv", 20, 23)},
      {"undefined", 28, 0, OF("OpIAdd", 20, 20) ", 'undefined': 1"},
  };
  Fixture *fixture = start(false);
  const Module *module = fixture->module;
  ASSERT_REFUSALS(fixture, OPERATION, rows);
  assert_applies(fixture, OPERATION, 1, 28, 0, OF("SMin", 20, 23));
  assert_contains(fixture, "* = OpExtInst %1 * SMin %20 %23\n%28 = OpBitwiseAnd");
  assert_true(facts_say(fixture->facts, operand_of(module, 28, 0), FACT_IRRELEVANT));
  assert_applies(fixture, OPERATION, 2, 40, 0, OF("OpUDiv", 20, 11) ", 'undefined': 1");
  const Id quotient = operand_of(module, 40, 0);
  assert_int_equal(opcode_of(module, operand_of(module, quotient, 0)), SpvOpUndef);
  assert_int_equal(operand_of(module, quotient, 1), 11);
  fixture_free(fixture);
}

/* A later step could replace the value inside what stood in for it, and so make it zero. */
static void an_irrelevant_divisor_gets_no_substitute(void **state) {
  (void)state;
  static const char *const names[] = {"obscure_operand", "add_phi_synonym"};
  for (size_t i = 0; i < LENGTH(names); i++) {
    Fixture *fixture = start_bench(
        (Bench){"%20 = OpBitwiseOr %u %14 %one OpBranch %5 %5 = OpLabel %21 = OpUDiv %u %20 %20\n"
                "%99 = OpCopyObject %v4 %10",
                .facts = "{'idIsIrrelevant': {'resultId': 20}}"});
    Random random = {0};
    for (uint32_t step = 0; step < 60; step++) {
      generate_step(NULL, &fixture->variant, kind_named(names[i]), &random,
                    &fixture->sequence.arena);
    }
    assert_int_not_equal(operand_of(fixture->module, 21, 0), 20);
    assert_int_equal(operand_of(fixture->module, 21, 1), 20);
    fixture_free(fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(obscure_operand_refusals),
      cmocka_unit_test(only_a_steady_operand_gains_a_synonym),
      cmocka_unit_test(inexact_forms_need_leave_and_spare_what_facts_rest_on),
      cmocka_unit_test(rewrites_keep_the_id_and_mind_their_operands),
      cmocka_unit_test(constants_become_nulls_uniforms_and_specialization_constants),
      cmocka_unit_test(phis_go_to_the_nearest_join),
      cmocka_unit_test(loops_must_be_short_and_keep_dead_code_dead),
      cmocka_unit_test(only_dead_operations_may_be_undefined),
      cmocka_unit_test(an_irrelevant_divisor_gets_no_substitute),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
