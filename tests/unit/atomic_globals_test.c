#include "ir/atomic_globals.h"

#include "tests/support/fixture.h"

/* %10 and %11 are buffers of {uint, {uint, uint[4]}[4], uint[]}, %12 is a Workgroup uint, and %13
 * an array of images. */
static const char declarations[] =
    "; Version: 1.3\n OpCapability Shader\n OpCapability VariablePointers\n OpCapability Linkage\n"
    "OpMemoryModel Logical GLSL450\n OpEntryPoint GLCompute %main \"main\"\n"
    "OpExecutionMode %main LocalSize 8 1 1\n OpDecorate %block Block\n"
    "OpDecorate %exported LinkageAttributes \"exported\" Export\n"
    "OpMemberDecorate %block 0 Offset 0\n OpMemberDecorate %block 1 Offset 4\n"
    "OpMemberDecorate %block 2 Offset 84\n OpMemberDecorate %inner 0 Offset 0\n"
    "OpMemberDecorate %inner 1 Offset 4\n OpDecorate %array ArrayStride 4\n"
    "OpDecorate %inners ArrayStride 20\n OpDecorate %rest ArrayStride 4\n"
    "OpDecorate %to_u ArrayStride 4\n OpDecorate %to_inner ArrayStride 20\n"
    "%void = OpTypeVoid\n %bool = OpTypeBool\n %true = OpConstantTrue %bool\n %u = OpTypeInt 32 0\n"
    "%zero = OpConstant %u 0\n %one = OpConstant %u 1\n %two = OpConstant %u 2\n"
    "%four = OpConstant %u 4\n %array = OpTypeArray %u %four\n %inner = OpTypeStruct %u %array\n"
    "%inners = OpTypeArray %inner %four\n %rest = OpTypeRuntimeArray %u\n"
    "%block = OpTypeStruct %u %inners %rest\n %to_block = OpTypePointer StorageBuffer %block\n"
    "%to_inner = OpTypePointer StorageBuffer %inner\n %to_u = OpTypePointer StorageBuffer %u\n"
    "%null = OpConstantNull %to_u\n %to_pointer = OpTypePointer Private %to_u\n"
    "%to_shared = OpTypePointer Workgroup %u\n %image = OpTypeImage %u 2D 0 0 0 2 R32ui\n"
    "%images = OpTypeArray %image %four\n %to_images = OpTypePointer UniformConstant %images\n"
    "%to_image = OpTypePointer UniformConstant %image\n %to_texel = OpTypePointer Image %u\n"
    "%u2 = OpTypeVector %u 2\n %origin = OpConstantNull %u2\n"
    "%11 = OpVariable %to_block StorageBuffer\n %10 = OpVariable %to_block StorageBuffer\n"
    "%12 = OpVariable %to_shared Workgroup\n %13 = OpVariable %to_images UniformConstant\n"
    "%saved = OpVariable %to_pointer Private\n %procedure = OpTypeFunction %void\n"
    "%takes_two = OpTypeFunction %void %to_u %to_u\n %finder = OpTypeFunction %to_u %to_inner\n";

#define END "OpReturn\n OpFunctionEnd\n"
#define INCREMENT(id, pointer) "%" #id " = OpAtomicIIncrement %u %" #pointer " %one %zero\n"
#define TAKES_TWO(name)                                                                 \
  "%" #name " = OpFunction %void None %takes_two\n %" #name                             \
  "_a = OpFunctionParameter %to_u\n %" #name "_b = OpFunctionParameter %to_u\n %" #name \
  "_entry = OpLabel\n"

typedef struct {
  const char *main, *exported, *functions;
} Code;

/* `expected` is like "10.1.* 12 ?20", for two parts and an atomic that cannot be traced. */
static void assert_finds(Code code, const char *expected) {
  Text text = {0};
  text_format(&text, "%s%s%s%s%s%s%s", declarations,
              "%main = OpFunction %void None %procedure\n %entry = OpLabel\n"
              "%first = OpAccessChain %to_u %10 %zero\n %last = OpAccessChain %to_u %11 %two %one\n"
              "%nested = OpAccessChain %to_inner %10 %one %two\n",
              code.main, END TAKES_TWO(exported), code.exported ? code.exported : "", END,
              code.functions ? code.functions : "");
  Fixture *fixture = fixture_start((Setup){text.items, "spv1.3"});
  AtomicGlobals globals = find_atomic_globals(fixture->module);
  text_truncate(&text, 0);
  FOR_EACH (const Part, part, globals.parts) {
    text_format(&text, " %u", part->object);
    for (uint32_t i = 0; i < part->path.length; i++) {
      text_format(&text, part->path.index[i] == UNKNOWN_INDEX ? ".*" : ".%u", part->path.index[i]);
    }
  }
  FOR_EACH (const Handle, atomic, globals.untraced) {
    text_format(&text, " ?%u", result_at(fixture->module, *atomic));
  }
  assert_string_equal(text.count ? text.items + 1 : "", expected);
  atomic_globals_free(&globals);
  fixture_free(fixture);
  ARRAY_FREE(text);
}

static void plain_accesses_do_not_count(void **state) {
  (void)state;
  assert_finds((Code){"%20 = OpLoad %u %first\n OpStore %12 %20\n"}, "");
}

static void parts_are_sorted_and_unique(void **state) {
  (void)state;
  assert_finds((Code){"OpAtomicStore %12 %two %zero %one\n %20 = OpAtomicLoad %u %last %one %zero\n"
                      "%a = OpAccessChain %to_u %11 %two %20\n"
                      "%b = OpAccessChain %to_u %11 %zero\n" INCREMENT(21, a) INCREMENT(22, b)
                          INCREMENT(23, first)},
               "10.0 11.0 11.2.* 12");
}

static void chains_and_copies(void **state) {
  (void)state;
  assert_finds((Code){"%a = OpCopyObject %to_inner %nested\n"
                      "%b = OpInBoundsAccessChain %to_u %a %one %two\n" INCREMENT(20, b)},
               "10.1.*.1.*");
  assert_finds((Code){"%a = OpPtrAccessChain %to_u %nested %one %zero\n" INCREMENT(20, a)},
               "10.1.*.0");
}

static void texels(void **state) {
  (void)state;
  assert_finds((Code){"%a = OpAccessChain %to_image %13 %one\n"
                      "%b = OpImageTexelPointer %to_texel %a %origin %zero\n" INCREMENT(20, b)},
               "13.*");
}

static void selects_and_phis(void **state) {
  (void)state;
  assert_finds((Code){"%a = OpSelect %to_u %true %last %null\n"
                      "%b = OpSelect %to_u %true %a %first\n" INCREMENT(20, b)},
               "10.0 11.2.*");
  assert_finds((Code){"OpBranch %loop\n %loop = OpLabel\n %a = OpPhi %to_u %last %entry %c %loop\n"
                      "%b = OpPtrAccessChain %to_u %a %one\n %c = OpSelect %to_u %true %b %first\n"
                      "OpLoopMerge %done %loop None\n OpBranchConditional %true %done %loop\n"
                      "%done = OpLabel\n" INCREMENT(20, a)},
               "10.0 11.2.*");
}

static void parameters(void **state) {
  (void)state;
  const char *functions =
      TAKES_TWO(outer) "%30 = OpFunctionCall %void %leaf %outer_b %outer_a\n" END TAKES_TWO(leaf)
          INCREMENT(20, leaf_b) END;
  assert_finds((Code){"", NULL, functions}, "");
  assert_finds((Code){"%31 = OpFunctionCall %void %outer %first %last\n", NULL, functions}, "10.0");
  assert_finds((Code){"%31 = OpFunctionCall %void %outer %first %first\n"
                      "%32 = OpFunctionCall %void %leaf %first %last\n",
                      NULL, functions},
               "10.0 11.2.*");
}

static void returned_pointers(void **state) {
  (void)state;
  assert_finds((Code){"%a = OpFunctionCall %to_u %find %nested\n" INCREMENT(20, a), NULL,
                      "%find = OpFunction %to_u None %finder\n %b = OpFunctionParameter %to_inner\n"
                      "%c = OpLabel\n %d = OpAccessChain %to_u %b %zero\n OpReturnValue %d\n"
                      "OpFunctionEnd\n"},
               "10.1.*.0");
}

static void pointers_that_cannot_be_traced(void **state) {
  (void)state;
  assert_finds((Code){"OpStore %saved %last\n %a = OpLoad %to_u %saved\n"
                      "%b = OpSelect %to_u %true %a %first\n" INCREMENT(20, b)},
               "10.0 ?20");
  assert_finds(
      (Code){"%30 = OpFunctionCall %void %exported %last %first\n", INCREMENT(20, exported_a)},
      "11.2.* ?20");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(plain_accesses_do_not_count),
      cmocka_unit_test(parts_are_sorted_and_unique),
      cmocka_unit_test(chains_and_copies),
      cmocka_unit_test(texels),
      cmocka_unit_test(selects_and_phis),
      cmocka_unit_test(parameters),
      cmocka_unit_test(returned_pointers),
      cmocka_unit_test(pointers_that_cannot_be_traced),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
