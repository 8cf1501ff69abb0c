/* Every row of the tables behind obscure_operand, obscure_constant, rewrite_instruction,
 * compute_by_loop and add_operation gives a valid module and the right value. */
#include <math.h>
#include <string.h>

#include "fuzz/oracle/expectation.h"
#include "ir/grammar.h"
#include "ir/intern.h"
#include "tests/support/evaluation.h"
#include "tests/support/fixture.h"
#include "transforms/core/type_literal.h"
#include "transforms/kinds.h"
#include "transforms/values/identities.h"
#include "transforms/values/rewrite_rules.h"

/* Parameters of the type under test, one that is a u32, and the first id of the code. */
enum { X = 20, Y, Z, UNKNOWN, FIRST = 100 };

static const uint32_t sign_patterns[] = {0, 0x55555555, 0xB6DB6DB6};

static void declare_numeric(Text *text, const char *name, Numeric numeric) {
  text_format(text, "%%%s%s = ", name, numeric.components > 1 ? "_lane" : "");
  if (numeric.kind == BOOLEAN) text_format(text, "OpTypeBool\n");
  if (numeric.kind == FLOATING) text_format(text, "OpTypeFloat %u\n", numeric.width);
  if (is_integer(numeric)) {
    text_format(text, "OpTypeInt %u %d\n", numeric.width, numeric.kind == SIGNED);
  }
  if (numeric.components > 1) {
    text_format(text, "%%%s = OpTypeVector %%%s_lane %u\n", name, name, numeric.components);
  }
}

static Numeric numeric_named(const char *type) {
  Numeric numeric;
  assert_true(parse_numeric(type, &numeric));
  return numeric;
}

/* `code` can use the types %T and, unless that is boolean, %B, which has its components. */
static Fixture *start(const char *type, const char *code, const char *facts) {
  const Numeric numeric = numeric_named(type);
  const char *word = !starts_with(type, "u32") ? "u" : numeric.components > 1 ? "T_lane" : "T";
  Text seed = {0};
  text_format(&seed,
              "; Version: 1.3\n OpCapability Shader\n OpCapability Int8\n OpCapability Int16\n"
              "OpCapability Int64\n OpCapability Float16\n OpCapability Float64\n"
              "OpCapability GroupNonUniformVote\n OpCapability GroupNonUniformBallot\n"
              "OpCapability GroupNonUniformShuffle\n OpCapability GroupNonUniformClustered\n"
              "OpCapability GroupNonUniformShuffleRelative\n"
              "OpCapability GroupNonUniformArithmetic\n %s OpMemoryModel Logical GLSL450\n"
              "OpEntryPoint GLCompute %%main \"main\"\n OpExecutionMode %%main LocalSize 1 1 1\n",
              strstr(code, "%glsl") ? "%glsl = OpExtInstImport \"GLSL.std.450\"\n" : "");
  declare_numeric(&seed, "T", numeric);
  if (numeric.kind != BOOLEAN) declare_numeric(&seed, "B", with_kind(numeric, BOOLEAN));
  if (*word == 'u') declare_numeric(&seed, word, U32);
  text_format(&seed,
              "%%void = OpTypeVoid\n %%plain = OpTypeFunction %%void\n"
              "%%full = OpTypeFunction %%void %%T %%T %%T %%%s\n"
              "%%10 = OpConstantNull %%T\n %%11 = OpConstantNull %%%s\n"
              "%%main = OpFunction %%void None %%plain\n %%4 = OpLabel\n"
              "%%5 = OpFunctionCall %%void %%6 %%10 %%10 %%10 %%11\n OpReturn\n OpFunctionEnd\n"
              "%%6 = OpFunction %%void None %%full\n %%20 = OpFunctionParameter %%T\n"
              "%%21 = OpFunctionParameter %%T\n %%22 = OpFunctionParameter %%T\n"
              "%%23 = OpFunctionParameter %%%s\n %%7 = OpLabel\n %s OpReturn\n OpFunctionEnd\n",
              word, word, word, code);
  Fixture *fixture =
      fixture_start((Setup){text_string(&seed), "vulkan1.1", facts, .inexact = true});
  ARRAY_FREE(seed);
  return fixture;
}

static uint32_t next_tag(const Fixture *fixture) { return fixture->sequence.steps.count + 1; }

static void set_operand(Fixture *fixture, Id user, uint32_t index, Id id) {
  module_set_operand(fixture->module, definition_of(fixture->module, user), index, id);
}

static bool is_same_value(Numeric numeric, Cell found, uint64_t bits) {
  return !found.undefined &&
         (numeric.kind == FLOATING
              ? float_from_bits(found.bits, numeric.width) == float_from_bits(bits, numeric.width)
              : found.bits == bits);
}

#define COPY "%100 = OpCopyObject %T %20\n"
#define DEAD "{'blockIsDeadFact': {'blockId': 7}}"
#define USE "'tag': %u, 'use': {'instruction': {'id': 100}}, "

/* Whether the step applied. */
static bool check_identity(Fixture *fixture, const Identity *identity, size_t variation) {
  static const uint32_t constants[] = {7, 0x80000000, 0xFFFFFFFD};
  const Numeric numeric = numeric_of(fixture->module, X);
  set_operand(fixture, FIRST, 0, X);
  if (!try_step(fixture,
                "{'obscureOperand': {" USE "'identity': '%s', 'y': {'id': 23}, 'c': %u, 'signs': "
                "%u, 'guard': {'predicate': 'square_mod_4', 'x': {'id': 23}, 'negated': %s}}}",
                next_tag(fixture), identity->name, constants[variation], sign_patterns[variation],
                variation ? "true" : "false")) {
    return false;
  }
  const Id result = operand_of(fixture->module, FIRST, 0);
  assert_int_not_equal(result, X);
  for (size_t i = 0; i < (size_t)EDGE_COUNT * EDGE_COUNT; i++) {
    const Given given = {{X, UNKNOWN},
                         {edge_value(numeric, i / EDGE_COUNT), edge_value(U32, i % EDGE_COUNT)}};
    if (!is_same_value(numeric, evaluate_value(fixture->module, result, &given), given.bits[0])) {
      fail_msg("%s differs from x at a width of %u", identity->name, numeric.width);
    }
  }
  return true;
}

static void every_identity_leaves_the_operand_its_value(void **state) {
  (void)state;
  static const char *const types[] = {"bool", "boolx2", "u32", "i32", "i32x3",
                                      "i8",   "u16",    "u64", "f32", "f16x2"};
  bool *applied = allocate(identity_count, sizeof *applied);
  for (size_t t = 0; t < LENGTH(types); t++) {
    /* Dead code admits the inexact ones. */
    Fixture *fixture = start(types[t], COPY, DEAD);
    fixture->variant.inexact = false;
    for (size_t i = 0; i < identity_count * LENGTH(sign_patterns); i++) {
      applied[i % identity_count] |=
          check_identity(fixture, &identities[i % identity_count], i / identity_count);
    }
    assert_valid(fixture);
    fixture_free(fixture);
  }
  for (size_t i = 0; i < identity_count; i++) {
    assert_int_equal(applied[i], !(identities[i].flags & ONLY_TO_OTHER_SIGN));
  }
  free(applied);
}

static bool check_constant(Fixture *fixture, uint64_t bits, const char *form, const char *identity,
                           uint32_t signs) {
  const Numeric numeric = numeric_of(fixture->module, X);
  const Id constant = intern_constant(fixture->module, numeric, bits);
  facts_mark_defined(fixture->facts, constant);
  set_operand(fixture, FIRST, 0, constant);
  if (!try_step(fixture,
                "{'obscureConstant': {" USE
                "'form': '%s', 'identity': '%s', 'y': {'id': 23}, 'c': 6, 'signs': %u}}",
                next_tag(fixture), form, identity, signs)) {
    return false;
  }
  const Id result = operand_of(fixture->module, FIRST, 0);
  assert_int_not_equal(result, constant);
  for (size_t i = 0; i < EDGE_COUNT; i++) {
    const Given given = {{UNKNOWN}, {edge_value(U32, i)}};
    if (!is_same_value(numeric, evaluate_value(fixture->module, result, &given), bits)) {
      fail_msg("%s %s changes the constant", form, identity);
    }
  }
  return true;
}

static void every_form_keeps_the_constant(void **state) {
  (void)state;
  static const struct {
    const char *type, *forms[5];
  } rows[] = {
      {"bool", {"signed_comparison", "unsigned_comparison", "float_comparison", "spec_constant"}},
      {"boolx3", {"signed_comparison", "float_comparison", "spec_constant"}},
      {"i32", {"minimum", "minus_one", "top_bit", "spec_constant"}},
      {"f32", {"minimum", "minus_one", "top_bit", "spec_constant"}},
      {"u64x2", {"spec_constant"}},
      {"i16", {"spec_constant"}},
  };
  for (size_t t = 0; t < LENGTH(rows); t++) {
    Fixture *fixture = start(rows[t].type, COPY, NULL);
    const Numeric numeric = numeric_named(rows[t].type);
    uint32_t operations = 0;
    for (uint32_t i = 0; i < EDGE_COUNT; i++) {
      for (const char *const *form = rows[t].forms; *form; form++) {
        assert_true(check_constant(fixture, edge_value(numeric, i), *form, "", i));
      }
    }
    for (size_t i = 0; i < identity_count; i++) {
      operations += check_constant(fixture, edge_value(numeric, i % EDGE_COUNT), "spec_operation",
                                   identities[i].name, sign_patterns[i % LENGTH(sign_patterns)]);
    }
    assert_int_equal(operations > 5, numeric.kind != FLOATING);
    assert_valid(fixture);
    fixture_free(fixture);
  }
}

/* Rules. */

static const char *name_of_operation(Operation operation) {
  return enumerant_name(operation >= FIRST_EXTENDED ? glsl_names : opcode_names,
                        operation % FIRST_EXTENDED);
}

static bool takes_type(Operation operation, Numeric numeric) {
  const char *name = name_of_operation(operation);
  if (operation == SpvOpSelect) return numeric.kind != BOOLEAN;
  if (starts_with(name, "OpLogical")) return numeric.kind == BOOLEAN;
  if (starts_with(name, "OpF") || starts_with(name, "F")) return numeric.kind == FLOATING;
  if (operation == SpvOpUDiv || operation == SpvOpUMod) return numeric.kind == UNSIGNED;
  return is_integer(numeric) &&
         (numeric.width == 32 || !starts_with(name, "OpBit") || starts_with(name, "OpBitwise"));
}

static void write_instruction(Text *code, const RewriteRule *rule, Operation operation, Id id) {
  const char *name = name_of_operation(operation);
  const bool compares = operation >= SpvOpIEqual && operation <= SpvOpFUnordGreaterThanEqual;
  const bool ternary = strstr(name, "Clamp") || strstr(name, "Fma") || strstr(name, "Mix");
  const bool binary = expression_uses(rule->text, 'y') || rule->condition == BY_CONSTANT;
  if (operation == SpvOpSelect) {
    text_format(code, "%%%u = OpSelect %%T %%p%u %%20 %%21\n", id, id / 2);
    return;
  }
  text_format(code, "%%%u = %s%s %s %%20 %s %s\n", id,
              operation >= FIRST_EXTENDED ? "OpExtInst %T %glsl " : "", name,
              operation >= FIRST_EXTENDED ? ""
              : compares                  ? "%B"
                                          : "%T",
              binary ? "%21" : "", ternary ? "%22" : "");
}

/* Writes an instruction twice, as `id` and the next. */
static void write_pair(Text *code, const RewriteRule *rule, Operation operation, Numeric numeric,
                       Id id) {
  if (operation == SpvOpSelect) {
    const char *any = numeric.kind == FLOATING ? "OpFOrdEqual" : "OpULessThanEqual";
    text_format(code, "%%p%u = %s %%B %%20 %%21\n", id / 2,
                rule->condition > BIT_BY_BIT && is_integer(numeric)
                    ? name_of_operation(rule->condition)
                    : any);
  }
  write_instruction(code, rule, operation, id);
  write_instruction(code, rule, operation, id + 1);
}

/* Rewrites `id`, and compares it with its copy. */
static bool check_rule(Fixture *fixture, const RewriteRule *rule, Id id) {
  Module *module = fixture->module;
  const Numeric numeric = numeric_of(module, X);
  const Numeric result = numeric_of(module, id);
  if (rule->condition == BY_CONSTANT || rule->condition == BY_POWER_OF_TWO) {
    const bool negative = rule->condition == BY_CONSTANT && numeric.components > 1;
    const Id constant = intern_constant(module, numeric, negative ? (uint64_t)-7 : 8);
    facts_mark_defined(fixture->facts, constant);
    set_operand(fixture, id, 1, constant);
    set_operand(fixture, id + 1, 1, constant);
  }
  if (!try_step(fixture,
                "{'rewriteInstruction': {'tag': %u, 'instruction': {'id': %u}, 'rule': '%s', "
                "'signs': %u}}",
                next_tag(fixture), id, rule->name, sign_patterns[id / 2 % LENGTH(sign_patterns)])) {
    return false;
  }
  assert_false(opcode_of(module, id) == opcode_of(module, id + 1) &&
               has_operands(module, definition_of(module, id),
                            operands_at(module, definition_of(module, id + 1))));
  const bool with_z = expression_uses(rule->text, 'z') && rule->condition != BIT_BY_BIT;
  for (size_t i = 0; i < (size_t)EDGE_COUNT * EDGE_COUNT * (with_z ? EDGE_COUNT : 1); i++) {
    Given given = {
        {X, Y, Z},
        {edge_value(numeric, i % EDGE_COUNT), edge_value(numeric, i / EDGE_COUNT % EDGE_COUNT),
         edge_value(numeric, i / EDGE_COUNT / EDGE_COUNT)}};
    if (numeric.kind == FLOATING && result.kind == BOOLEAN && i % 7 == 0) {
      given.bits[i % 2] = float_to_bits(NAN, numeric.width);
    }
    const Cell expected = evaluate_value(module, id + 1, &given);
    if (expected.undefined || !is_finite(result, expected.bits)) continue;
    if (!is_same_value(result, evaluate_value(module, id, &given), expected.bits)) {
      fail_msg("\"%s\" is wrong at a width of %u", rule->text, numeric.width);
    }
  }
  return true;
}

static void every_rule_keeps_the_result(void **state) {
  (void)state;
  static const char *const types[] = {"bool",  "boolx2", "u32", "i32", "u32x2",
                                      "i32x3", "i8",     "u64", "f32", "f64x2"};
  bool *applied = allocate(rewrite_rule_count, sizeof *applied);
  for (size_t t = 0; t < LENGTH(types); t++) {
    const Numeric numeric = numeric_named(types[t]);
    Text code = {0};
    Words rows = {0};
    for (uint32_t i = 0; i < rewrite_rule_count; i++) {
      for (Operation operation = rewrite_rules[i].first; operation <= rewrite_rules[i].last;
           operation++) {
        if (!takes_type(operation, numeric)) continue;
        write_pair(&code, &rewrite_rules[i], operation, numeric, FIRST + 2 * rows.count);
        ARRAY_PUSH(rows, i);
      }
    }
    Fixture *fixture = start(types[t], text_string(&code), DEAD);
    for (uint32_t i = 0; i < rows.count; i++) {
      applied[rows.items[i]] |= check_rule(fixture, &rewrite_rules[rows.items[i]], FIRST + 2 * i);
    }
    assert_valid(fixture);
    fixture_free(fixture);
    ARRAY_FREE(code);
    ARRAY_FREE(rows);
  }
  for (size_t i = 0; i < rewrite_rule_count; i++) {
    if (!applied[i]) fail_msg("\"%s\" never applies", rewrite_rules[i].text);
  }
  free(applied);
}

/* The interpreter checks that each loop's result is a synonym of the constant. */
static void every_loop_gives_the_constant(void **state) {
  (void)state;
  static const char *const types[] = {"u32", "i32", "i8", "u64"};
  static const char *const shapes[] = {"for", "test_in_header", "work_in_continue", "do_while",
                                       "single_block"};
  static const struct {
    const char *comparison;
    int32_t start, stride, span;
  } loops[] = {{"slt", -3, 2, 7}, {"sle", -3, 1, 4}, {"sgt", 2, -1, -5}, {"sge", 5, -3, -9},
               {"ult", 1, 2, 6},  {"ule", 0, 1, 3},  {"ugt", 9, -2, -8}, {"uge", 9, -4, -6},
               {"ne", -2, 2, 6},  {"eq", 4, 1, 0},   {"ult", -2, 1, 5},  {"slt", 5, 1, -2}};
  static const char *const truth[] = {"false", "true"};
  for (size_t t = 0; t < LENGTH(types); t++) {
    Fixture *fixture = start(types[t], COPY, NULL);
    Fixture *seed = start(types[t], COPY, NULL);
    for (size_t i = 0; i < LENGTH(shapes) * LENGTH(loops); i++) {
      const size_t row = i % LENGTH(loops);
      const uint64_t flags = mix_bits(i + 100 * t);
      set_operand(fixture, FIRST, 0, 10);
      assert_true(try_step(
          fixture,
          "{'computeByLoop': {" USE
          "'shape': '%s', 'comparison': '%s', 'start': %u, 'stride': %u, "
          "'span': %u, 'subtracts': %s, 'boundFirst': %s, 'leavesIfTrue': %s, 'accumulates': %s}}",
          next_tag(fixture), shapes[i / LENGTH(loops)], loops[row].comparison,
          (uint32_t)loops[row].start, (uint32_t)loops[row].stride, (uint32_t)loops[row].span,
          truth[flags & 1], truth[flags >> 1 & 1], truth[flags >> 2 & 1], truth[flags >> 3 & 1]));
      const Part result = {operand_of(fixture->module, FIRST, 0)};
      assert_int_equal(facts_synonymy(fixture->facts, 10, &result), SYNONYMS_OF_ONE_TYPE);
    }
    assert_valid(fixture);
    Expectation expectation;
    Text explanation = {0};
    expectation_init(&expectation, &seed->variant);
    assert_int_equal(expectation.status, SEED_DEFINED);
    if (check_variant(&expectation, &fixture->variant, &explanation) != AGREES) {
      fail_msg("%s", text_string(&explanation));
    }
    ARRAY_FREE(explanation);
    expectation_free(&expectation);
    fixture_free(seed);
    fixture_free(fixture);
  }
}

/* Enough random steps to meet each operation on each type. Those in live code must be defined. */
static void every_operation_is_valid(void **state) {
  (void)state;
  static const char *const types[] = {"bool", "boolx4", "u32",   "i32x2", "i8",
                                      "u64",  "f32",    "f32x3", "f16",   "f64x2"};
  Random random = {1};
  Map seen = {0};
  for (size_t i = 0; i < 2 * LENGTH(types); i++) {
    const bool dead = i % 2;
    Fixture *fixture =
        start(types[i / 2], COPY, dead ? DEAD : "{'idIsIrrelevant': {'resultId': 20}}");
    Module *module = fixture->module;
    for (size_t j = 0; j < (dead ? 500 : 100); j++) {
      set_operand(fixture, FIRST, 0, X);
      if (!generate_step(NULL, &fixture->variant, kind_named("add_operation"), &random,
                         &fixture->sequence.arena)) {
        continue;
      }
      const Handle made = module->instructions.count - 1;
      map_put(&seen, operation_at(module, made), 1);
      assert_true(dead || facts_say(fixture->facts, result_at(module, made), FACT_DEFINED));
    }
    assert_valid(fixture);
    fixture_free(fixture);
  }
  assert_in_range(seen.count, 125, 150);
  map_free(&seen);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_identity_leaves_the_operand_its_value),
      cmocka_unit_test(every_form_keeps_the_constant),
      cmocka_unit_test(every_rule_keeps_the_result),
      cmocka_unit_test(every_loop_gives_the_constant),
      cmocka_unit_test(every_operation_is_valid),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
