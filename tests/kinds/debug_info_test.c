/* Adding NonSemantic debug information, and keeping it true. */
#include "transforms/shared/debug_info.h"
#include "tests/support/awkward.h"
#include "tests/support/word_seed.h"

#define DESCRIBE "{'describeSource': {'style': '%s', 'withText': true}}"
#define AT_CALL(kind) "{'" kind "': {'call': {'id': %u}}}"
#define FLATTEN "{'flattenConditional': {'selection': {'ordinal': %u}}}"

/* The entry point calls %50 twice, and that calls %60, which has a variable and a selection. */
static const char seed[] = WORD_SEED(
    "", "OpName %63 \"total\"", "%unary = OpTypeFunction %1 %1 %local = OpTypePointer Function %1",
    "%40 = OpFunctionCall %1 %50 %20 %41 = OpFunctionCall %1 %50 %40",
    "%50 = OpFunction %1 None %unary %51 = OpFunctionParameter %1 %52 = OpLabel\n"
    "%53 = OpFunctionCall %1 %60 %51 %54 = OpNot %1 %53 %55 = OpNot %1 %54 OpReturnValue %55\n"
    "OpFunctionEnd\n"
    "%60 = OpFunction %1 None %unary %61 = OpFunctionParameter %1 %62 = OpLabel\n"
    "%63 = OpVariable %local Function OpStore %63 %61 %64 = OpULessThan %bool %61 %15\n"
    "OpSelectionMerge %67 None OpBranchConditional %64 %65 %67\n"
    "%65 = OpLabel %66 = OpNot %1 %61 %70 = OpNot %1 %66 %71 = OpNot %1 %70 %72 = OpNot %1 %71\n"
    "OpBranch %67 %67 = OpLabel %68 = OpPhi %1 %72 %65 %61 %62 OpReturnValue %68 OpFunctionEnd");

static Fixture *start_described(const char *style) {
  Fixture *fixture = fixture_start((Setup){seed, "vulkan1.1", .allowed = {NON_SEMANTIC_EXTENSION}});
  assert_applies(fixture, DESCRIBE, style);
  return fixture;
}

static uint32_t count_of(const Fixture *fixture, uint32_t op) {
  uint32_t count = 0;
  FOR_EACH_IN_MODULE (handle, fixture->module) count += debug_op_at(fixture->module, handle) == op;
  return count;
}

/* The DebugScope or DebugLine that is in effect at an instruction. */
static Handle in_effect(const Fixture *fixture, Handle at, uint32_t op) {
  Handle found = 0;
  FOR_EACH_IN_BLOCK (handle, fixture->module, block_at(fixture->module, at)) {
    if (handle == at) break;
    if (debug_op_at(fixture->module, handle) == op) found = handle;
  }
  return found;
}

/* Operand 0 is the scope, and 1 where it is inlined. */
static Id scope_at(const Fixture *fixture, Id id, uint32_t operand) {
  const Handle scope = in_effect(fixture, definition_of(fixture->module, id), DEBUG_OP(Scope));
  return operand_at(fixture->module, scope, 2 + operand);
}

static Id line_at(const Fixture *fixture, Id id) {
  const Handle line = in_effect(fixture, definition_of(fixture->module, id), DEBUG_OP(Line));
  return operand_at(fixture->module, line, 3);
}

static void each_style_describes_what_it_should(void **state) {
  (void)state;
  static const struct {
    const char *style;
    uint32_t declares, values, globals, entry_points;
  } rows[] = {{"lines"}, {"glslang", 1, 2, 1}, {"dxc", 1, 2, 1, 1}, {"optimized", 1, 5, 1}};
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_described(rows[i].style);
    assert_int_equal(count_of(fixture, DEBUG_OP(CompilationUnit)), 1);
    assert_int_equal(count_of(fixture, DEBUG_OP(FunctionDefinition)), 3);
    assert_int_equal(count_of(fixture, DEBUG_OP(Scope)), 5);
    assert_int_equal(count_of(fixture, DEBUG_OP(Declare)), rows[i].declares);
    assert_int_equal(count_of(fixture, DEBUG_OP(Value)), rows[i].values);
    assert_int_equal(count_of(fixture, DEBUG_OP(GlobalVariable)), rows[i].globals);
    assert_int_equal(count_of(fixture, DEBUG_OP(EntryPoint)), rows[i].entry_points);
    /* The arm's lexical block lies within the function. */
    assert_int_equal(operand_of(fixture->module, scope_at(fixture, 66, 0), 5),
                     scope_at(fixture, 64, 0));
    if (rows[i].declares) assert_contains(fixture, "OpString \"total\"");
    assert_refused(fixture, "style", DESCRIBE, "lines");
    finish_equivalent(fixture);
  }
}

static void it_needs_the_extension_and_a_shader_without_an_older_set(void **state) {
  (void)state;
  const Setup setups[] = {{seed, "vulkan1.1"},
                          {PLAIN_WORD_SEED("%set = OpExtInstImport \"OpenCL.DebugInfo.100\""),
                           .allowed = {NON_SEMANTIC_EXTENSION}}};
  for (size_t i = 0; i <= LENGTH(setups); i++) {
    Fixture *fixture = i < LENGTH(setups)
                           ? fixture_start(setups[i])
                           : start_awkward("kernel", (Setup){.allowed = {NON_SEMANTIC_EXTENSION}});
    assert_refused(fixture, "style", DESCRIBE, "lines");
    fixture_free(fixture);
  }
}

static void a_split_block_keeps_the_seeds_scope_only_after_the_step(void **state) {
  (void)state;
  Fixture *fixture = start_awkward("debug_info", (Setup){0});
  const Id scope = scope_at(fixture, 15, 0);
  assert_applies(fixture, DESCRIBE, "lines");
  assert_int_equal(count_of(fixture, DEBUG_OP(CompilationUnit)), 1);
  assert_applies(fixture, "{'splitBlock': {'before': {'id': 16}}}");
  assert_true(scope && scope_at(fixture, 16, 0) == scope);
  fixture_free(fixture);
  fixture = start_awkward("debug_info", (Setup){0});
  assert_applies(fixture, "{'splitBlock': {'before': {'id': 16}}}");
  assert_int_equal(scope_at(fixture, 16, 0), 0);
  fixture_free(fixture);
}

static void inlined_code_names_its_chain_of_calls(void **state) {
  (void)state;
  Fixture *fixture = start_described("glslang");
  const Module *module = fixture->module;
  const Id outer = scope_at(fixture, 40, 0);
  const Id middle = scope_at(fixture, 53, 0);
  const Id inner = scope_at(fixture, 64, 0);
  const Id line = line_at(fixture, 40);
  assert_applies(fixture, AT_CALL("inlineFunction"), 53);
  assert_applies(fixture, "{'inlineFunction': {'tag': 1, 'call': {'id': 40}}}");
  Id test = 0;
  FOR_EACH_IN_FUNCTION (handle, module, 2) {
    if (opcode_at(module, handle) == SpvOpULessThan) test = result_at(module, handle);
  }
  const Id first_call = scope_at(fixture, test, 1);
  const Id second_call = operand_of(module, first_call, 4);
  assert_int_equal(scope_at(fixture, test, 0), inner);
  assert_int_equal(operand_of(module, first_call, 3), middle);
  assert_int_equal(operand_of(module, second_call, 2), line);
  assert_int_equal(operand_of(module, second_call, 3), outer);
  assert_int_equal(operand_of(module, second_call, 4), 0);
  assert_true(scope_at(fixture, 30, 0) == outer && !scope_at(fixture, 30, 1));
  assert_int_equal(count_of(fixture, DEBUG_OP(FunctionDefinition)), 3);
  finish_equivalent(fixture);
}

static void a_clone_has_its_own_description(void **state) {
  (void)state;
  Fixture *fixture = start_described("glslang");
  assert_applies(fixture, AT_CALL("cloneFunction"), 53);
  assert_int_equal(count_of(fixture, DEBUG_OP(Function)), 4);
  assert_int_equal(count_of(fixture, DEBUG_OP(LexicalBlock)), 2);
  assert_int_equal(count_of(fixture, DEBUG_OP(LocalVariable)), 5);
  FOR_EACH_IN_FUNCTION (handle, fixture->module, operand_of(fixture->module, 53, 0)) {
    assert_false(has_id_operand(fixture->module, handle, scope_at(fixture, 64, 0)));
  }
  finish_equivalent(fixture);
}

static void outlined_code_leaves_its_scopes_behind(void **state) {
  (void)state;
  Fixture *fixture = start_described("glslang");
  const Id scope = scope_at(fixture, 30, 0);
  const Id line = line_at(fixture, 30);
  assert_applies(fixture, "{'splitBlock': {'before': {'id': 41}}}");
  assert_applies(fixture,
                 "{'outlineRegion': {'region': {'from': {'id': 40}, 'until': {'id': 30}}}}");
  assert_true(!scope_at(fixture, 41, 0) && line_at(fixture, 41));
  assert_true(scope_at(fixture, 30, 0) == scope && line_at(fixture, 30) == line);
  assert_applies(fixture, DESCRIBE, "lines");
  assert_true(scope_at(fixture, 41, 0) && scope_at(fixture, 41, 0) != scope);
  finish_equivalent(fixture);
}

static uint32_t ordinal_of_selection(const Fixture *fixture) {
  return definition_of(fixture->module, 64);
}

static void only_an_arm_without_debug_values_is_flattened(void **state) {
  (void)state;
  Fixture *fixture = start_described("glslang");
  const Id scope = scope_at(fixture, 66, 0);
  assert_applies(fixture, FLATTEN, ordinal_of_selection(fixture));
  assert_int_equal(scope_at(fixture, 66, 0), scope);
  finish_equivalent(fixture);
  fixture = start_described("optimized");
  assert_refused(fixture, "selection", FLATTEN, ordinal_of_selection(fixture));
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_style_describes_what_it_should),
      cmocka_unit_test(it_needs_the_extension_and_a_shader_without_an_older_set),
      cmocka_unit_test(a_split_block_keeps_the_seeds_scope_only_after_the_step),
      cmocka_unit_test(inlined_code_names_its_chain_of_calls),
      cmocka_unit_test(a_clone_has_its_own_description),
      cmocka_unit_test(outlined_code_leaves_its_scopes_behind),
      cmocka_unit_test(only_an_arm_without_debug_values_is_flattened),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
