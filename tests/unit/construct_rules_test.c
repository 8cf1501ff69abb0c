/* The validator's verdict on a shader is the truth for a kernel with the same control flow. */
#include "fuzz/minimize/reduce/construct_rules.h"

#include <glob.h>
#include <string.h>

#include "base/file.h"
#include "ir/encoding.h"
#include "ir/validator.h"
#include "tests/support/fixture.h"

/* A loop around a switch around a selection, with a selection in its continue construct; and a
 * loop of one block. */
#define FUNCTION                                                                       \
  "%1 = OpTypeVoid %2 = OpTypeFunction %1 %3 = OpTypeBool %4 = OpConstantTrue %3\n"    \
  "%5 = OpTypeInt 32 0 %6 = OpConstant %5 0 %7 = OpFunction %1 None %2\n"              \
  "%9 = OpLabel OpBranch %10\n"                                                        \
  "%10 = OpLabel OpLoopMerge %20 %17 None OpBranchConditional %4 %11 %20\n"            \
  "%11 = OpLabel OpSelectionMerge %16 None OpSwitch %6 %12 1 %15\n"                    \
  "%12 = OpLabel OpSelectionMerge %14 None OpBranchConditional %4 %13 %14\n"           \
  "%13 = OpLabel OpBranch %14 %14 = OpLabel OpBranch %16 %15 = OpLabel OpBranch %16\n" \
  "%16 = OpLabel OpBranch %17\n"                                                       \
  "%17 = OpLabel OpSelectionMerge %19 None OpBranchConditional %4 %18 %19\n"           \
  "%18 = OpLabel OpBranch %19 %19 = OpLabel OpBranch %10\n"                            \
  "%20 = OpLabel OpLoopMerge %21 %20 None OpBranchConditional %4 %20 %21\n"            \
  "%21 = OpLabel OpReturn OpFunctionEnd\n"
enum { FIRST_TARGET = 10, LAST_TARGET = 21 };

static const char shader_source[] =
    "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n" FUNCTION;
static const char kernel_source[] =
    "OpCapability Kernel OpCapability Linkage OpMemoryModel Logical OpenCL\n" FUNCTION;

static bool is_valid(const Module *module, Error *error) {
  Words words = {0};
  module_write(module, &words);
  const bool valid = is_valid_in(module->environment, &words, error);
  ARRAY_FREE(words);
  return valid;
}

static bool is_no_rule_for_constructs(const char *message) {
  return strstr(message, "Back-edges") || strstr(message, "Selection must be structured") ||
         strstr(message, "ase construct");
}

static void compare(const Module *shader, const Module *kernel, uint32_t counts[2]) {
  Error error;
  if (!is_valid(kernel, &error)) return;
  const bool is_malformed = count_malformed_constructs(kernel);
  const bool valid = is_valid(shader, &error);
  if (!valid && is_no_rule_for_constructs(error.message)) return;
  if (valid == is_malformed) fail_msg("%s", valid ? "a valid one is refused" : error.message);
  counts[is_malformed]++;
}

static void each_other_target_of_each_edge_is_judged_as_in_a_shader(void **state) {
  (void)state;
  Fixture *shader = fixture_start((Setup){shader_source});
  Fixture *kernel = fixture_start((Setup){kernel_source});
  uint32_t counts[2] = {0};
  FOR_EACH_IN_SECTION (handle, shader->module, SECTION_FUNCTIONS) {
    for (uint32_t i = 0; i < operands_at(shader->module, handle).count; i++) {
      const Id before = operand_at(shader->module, handle, i);
      if (before < FIRST_TARGET) continue;
      for (Id target = FIRST_TARGET; target <= LAST_TARGET; target++) {
        module_set_operand(shader->module, handle, i, target);
        module_set_operand(kernel->module, handle, i, target);
        compare(shader->module, kernel->module, counts);
      }
      module_set_operand(shader->module, handle, i, before);
      module_set_operand(kernel->module, handle, i, before);
    }
  }
  print_message("%u well formed, %u malformed\n", counts[false], counts[true]);
  assert_true(counts[false] >= 40 && counts[true] >= 40);
  fixture_free(shader);
  fixture_free(kernel);
}

static void no_module_of_the_findings_has_a_malformed_construct(void **state) {
  (void)state;
  glob_t found;
  assert_int_equal(glob(TESTS_FOLDER "/../findings/*/*.spvasm", 0, NULL, &found), 0);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    Text assembly = {0};
    assert_true(file_read(found.gl_pathv[i], &assembly, &(Error){0}));
    if (strstr(text_string(&assembly), "OpCapability Kernel")) {
      Fixture *fixture = fixture_start((Setup){assembly.items});
      if (count_malformed_constructs(fixture->module)) fail_msg("in %s", found.gl_pathv[i]);
      fixture_free(fixture);
    }
    ARRAY_FREE(assembly);
  }
  globfree(&found);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_other_target_of_each_edge_is_judged_as_in_a_shader),
      cmocka_unit_test(no_module_of_the_findings_has_a_malformed_construct),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
