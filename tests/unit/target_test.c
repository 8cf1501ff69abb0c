#include "fuzz/targets/target.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "fuzz/campaign/reproduction.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/targets/adapter.h"
#include "tests/support/fixture.h"
#include "tests/support/lavapipe.h"

/* Writes a constant to a buffer. */
#define SHADER(head, body)                                                                    \
  "OpCapability Shader OpMemoryModel Logical GLSL450\n"                                       \
  "OpEntryPoint GLCompute %main \"main\"\n" head                                              \
  "OpDecorate %Block BufferBlock OpMemberDecorate %Block 0 Offset 0\n"                        \
  "OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0\n"                         \
  "%void = OpTypeVoid %function = OpTypeFunction %void %uint = OpTypeInt 32 0\n"              \
  "%bool = OpTypeBool %Block = OpTypeStruct %uint %to_block = OpTypePointer Uniform %Block\n" \
  "%to_uint = OpTypePointer Uniform %uint %buffer = OpVariable %to_block Uniform\n"           \
  "%zero = OpConstant %uint 0 %seven = OpConstant %uint 7007 %nine = OpConstant %uint 9009\n" \
  "%device = OpConstant %uint 1 %subgroup = OpConstant %uint 3 %eight = OpConstant %uint 8\n" \
  "%main = OpFunction %void None %function %entry = OpLabel\n"                                \
  "%slot = OpAccessChain %to_uint %buffer %zero\n" body "\nOpReturn OpFunctionEnd\n"
#define ONE_THREAD "OpExecutionMode %main LocalSize 1 1 1\n"
#define SEVEN SHADER(ONE_THREAD, "OpStore %slot %seven")
#define NINE SHADER(ONE_THREAD, "OpStore %slot %nine")

typedef struct {
  Workspace workspace;
  Workspace tools; /* For the files that a test makes. */
  Arena arena;
  Sequence sequence;
  Variant seed;
  Expectation expectation;
  Words module;
  Target target;
  Result result;
  Error error;
} Bench;

static char *formatted(Bench *bench, const char *format, ...) PRINTF_LIKE(2, 3);
static char *formatted(Bench *bench, const char *format, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, format);
  text_format_list(&text, format, arguments);
  va_end(arguments);
  char *copy = arena_string(&bench->arena, text_string(&text));
  ARRAY_FREE(text);
  return copy;
}

static char *make_file(Bench *bench, const char *name, const char *contents) {
  OutputFile file = {formatted(bench, "%s/%s", bench->tools.folder.items, name)};
  text_format(&file.contents, "%s", contents);
  assert_true(files_write(&file, 1, &bench->error));
  assert_int_equal(chmod(file.path, 0700), 0);
  ARRAY_FREE(file.contents);
  return arena_string(&bench->arena, file.path);
}

static void forget_seed(Bench *bench) {
  expectation_free(&bench->expectation);
  variant_free(&bench->seed);
  sequence_free(&bench->sequence);
  bench->sequence = (Sequence){0};
  bench->seed = (Variant){0};
}

static void use_seed_at(Bench *bench, const char *path) {
  forget_seed(bench);
  Text warnings = {0};
  if (!load_seed(&bench->sequence, path, NULL, &bench->error) ||
      !sequence_start(&bench->sequence, &bench->seed, &warnings, &bench->error)) {
    fail_msg("%s", bench->error.message);
  }
  ARRAY_FREE(warnings);
  expectation_init(&bench->expectation, &bench->seed);
  module_write(&bench->seed.module, &bench->module);
}

static void use_seed(Bench *bench, const char *assembly) {
  use_seed_at(bench, make_file(bench, "seed.spvasm", assembly));
}

static int set_up(void **state) {
  Bench *bench = *state = allocate(1, sizeof *bench);
  assert_true(workspace_open(&bench->workspace, &bench->error));
  assert_true(workspace_open(&bench->tools, &bench->error));
  use_seed(bench, SEVEN);
  return 0;
}

static int tear_down(void **state) {
  Bench *bench = *state;
  unsetenv("LP_NATIVE_VECTOR_WIDTH");
  unsetenv("VK_INSTANCE_LAYERS");
  forget_seed(bench);
  ARRAY_FREE(bench->module);
  target_close(&bench->target);
  result_free(&bench->result);
  arena_free(&bench->arena);
  workspace_close(&bench->tools);
  workspace_close(&bench->workspace);
  free(bench);
  return 0;
}

static void assert_has(const char *text, const char *part) {
  if (!strstr(text, part)) fail_msg("'%s' is not in: %s", part, text);
}

static void use_target(Bench *bench, const char *text) {
  target_close(&bench->target);
  if (!target_open(&bench->target, text, &bench->error)) fail_msg("%s", bench->error.message);
}

static void need_program(Bench *bench, const char *name) {
  if (!find_program(name, &bench->arena)) skip();
}

static bool try_test(Bench *bench, double seconds) {
  const TestSetup setup = {&bench->workspace,
                           {seconds, DEFAULT_TARGET_MEGABYTES},
                           &bench->expectation,
                           .needs_fresh_process = true};
  return test_module(&setup, &bench->target, bench->target.recipes.items[0], &bench->module,
                     &bench->result, &bench->error);
}

static void assert_nothing_left(const Bench *bench) {
  DIR *folder = opendir(bench->workspace.folder.items);
  assert_non_null(folder);
  int count = 0;
  while (folder && readdir(folder)) count++;
  if (folder) closedir(folder);
  assert_int_equal(count, 2);
}

static void assert_result(Bench *bench, const char *target, TestStatus type,
                          const char *signature) {
  use_target(bench, target);
  if (!try_test(bench, DEFAULT_TARGET_SECONDS)) fail_msg("%s", bench->error.message);
  const Result *result = &bench->result;
  if (result->type != type) {
    fail_msg("%s: %s: %s", target, result_name(result->type), text_string(&result->actual));
  }
  assert_has(result->signature.text, signature);
  assert_null(strstr(text_string(&result->actual), bench->workspace.folder.items));
  assert_null(strstr(text_string(&result->command), bench->workspace.folder.items));
  assert_nothing_left(bench);
}

static void assert_malformed(Bench *bench, const char *text, const char *cause) {
  target_close(&bench->target);
  assert_false(target_open(&bench->target, text, &bench->error));
  assert_has(bench->error.message, cause);
}

/* A command line that ignores its input, and writes this. */
static char *writer_of(Bench *bench, const char *assembly) {
  return formatted(bench, "sh -c 'cp $0 $2' %s {in} {out}", make_file(bench, "answer", assembly));
}

/* A built-in target whose program is a script that knows the flags of `help`. */
static char *imitation(Bench *bench, const char *name, const char *help, const char *script) {
  const char *text = formatted(bench,
                               "#!/bin/sh\ncase $1 in --version|--revision) echo v1; exit;;\n"
                               "--help) printf 'Usage\\n%s'; exit;; esac\n%s\n",
                               help, script);
  return formatted(bench, "%s@%s", name, make_file(bench, "tool", text));
}

/* spirv-cross, with a fault that sed plants in its output. */
static char *editor_of_glsl(Bench *bench, const char *edit) {
  const char *script =
      formatted(bench, "spirv-cross \"$@\"; for last; do :; done; sed -i '%s' $last", edit);
  return imitation(bench, "spirv-cross:glsl", "", script);
}

static void malformed_targets_are_refused(void **state) {
  assert_malformed(*state, "", "needs {in}");
  assert_malformed(*state, "spirv-opt -O", "needs {in}");
  assert_malformed(*state, "cat '{in}", "a quote (') is not closed");
  assert_malformed(*state, "cat {in} \\", "ends in a backslash");
  assert_malformed(*state, "{in}", "a program must come before");
  assert_malformed(*state, "no-such-tool {in}", "no-such-tool is not installed");
  assert_malformed(*state, formatted(*state, "%s {in}", make_file(*state, "my own tool", "")),
                   "needs quotes of its own");
  assert_malformed(*state, "~/tool {in}", "no shell is involved");
  assert_malformed(*state, "spirv-opt@/no/such/tool", "/no/such/tool is not a program");
  assert_malformed(*state, "spirv-opt@", "a path must follow");
  assert_malformed(*state, "spirv-opt:,", "a recipe must follow");
  assert_malformed(*state, "spirv-cross:glsl,wgsl", "unknown recipe 'wgsl'");
  assert_malformed(*state, "vulkan@/no/such.json", "no such driver manifest");
  assert_malformed(*state, imitation(*state, "spirv-opt:--cc", "  --ccp\\n", ""),
                   "'--cc' is no pass");
}

static void commands_are_split_and_quoted_as_by_a_shell(void **state) {
  Bench *bench = *state;
  assert_result(bench, "false  a\\ b \"it's \\\"$HOME\\n\" '' '*\\' --in={in},{out}",
                RESULT_REJECTED, "exit status 1");
  assert_string_equal(bench->result.command.items,
                      "false 'a b' 'it'\\''s \"$HOME\\n' '' '*\\' --in=bug.spv,out.spv");
}

static void a_command_is_judged_by_how_it_ends(void **state) {
  Bench *bench = *state;
  assert_result(bench, "test -s {in}", RESULT_PASSED, "");
  assert_result(bench, "sh -c 'kill -SEGV $$' {in}", RESULT_CRASH, "");
  assert_result(bench, "sh -c 'echo error: $0 is bad; exit 3' {in}", RESULT_REJECTED, "is bad");
  assert_string_equal(bench->result.actual.items,
                      "It exited with status 3.\nerror: bug.spv is bad\n");
  assert_result(bench, "sh -c 'echo error: Unsupported type; exit 1' {in}", RESULT_UNSUPPORTED, "");
  assert_result(bench, "sh -c 'seq 100000; exit 1' {in}", RESULT_REJECTED, "");
  assert_in_range(bench->result.actual.count, 1000, 5000);
  use_target(bench, "sh -c 'while :; do :; done' {in}");
  assert_true(try_test(bench, 0.1));
  assert_int_equal(bench->result.type, RESULT_HANG);
  assert_string_equal(bench->result.actual.items, "It was still running after 0.1 s.\n");
  assert_result(bench, "sh -c 'echo std::bad_alloc; exit 1' {in}", RESULT_HANG, "out of memory");
  assert_has(bench->result.actual.items, "It ended with status 1, for want of memory");
}

/* A command line that prints this and fails. */
static char *complainer(Bench *bench, const char *output) {
  return formatted(bench, "sh -c 'cat $0; exit 1' %s {in}", make_file(bench, "output", output));
}

static void a_limit_is_no_finding_however_it_is_put(void **state) {
  Bench *bench = *state;
  const char *const limits[] = {
      "{\"error\": \"this loop is not supported\"}\n",
      "Failed:\n  'unsupported type'\n",
      "NotImplementedError: OpSwitch\n",
      "error: memory allocation of this class is not supported\n",
      formatted(bench, "error: x%0300d is not supported\n", 0),
  };
  for (size_t i = 0; i < LENGTH(limits); i++) {
    assert_result(bench, complainer(bench, limits[i]), RESULT_UNSUPPORTED, "");
  }
  assert_result(bench, complainer(bench, "/opt/unsupported/tool: error: bad cast\n"),
                RESULT_REJECTED, "bad cast");
  assert_result(bench, complainer(bench, "warning: -g is not supported\nerror: bad cast\n"),
                RESULT_REJECTED, "bad cast");
  assert_result(bench, complainer(bench, "memory allocation of 4096 bytes failed\n"), RESULT_HANG,
                "out of memory");
}

static void a_full_disk_is_no_result(void **state) {
  Bench *bench = *state;
  use_target(bench, "env LC_ALL=C cp {in} /dev/full");
  assert_false(try_test(bench, DEFAULT_TARGET_SECONDS));
  assert_has(bench->error.message, "no room to write");
  assert_nothing_left(bench);
}

/* Whether a command that always hangs is blamed for it, on a candidate for reducing SEVEN. */
static bool is_blamed_for_hanging(Bench *bench, const char *candidate) {
  use_seed(bench, candidate);
  Words words = bench->module;
  bench->module = (Words){0};
  use_seed(bench, SEVEN);
  use_target(bench, "sh -c 'sleep 100' {in}");
  Reproduction reproduction = {
      {&bench->workspace, {0.1, DEFAULT_TARGET_MEGABYTES}, &bench->expectation},
      &bench->target,
      .type = RESULT_HANG,
      {OUT_OF_TIME_SIGNATURE},
      .is_standalone = true};
  const Answer answer = reproduces(&reproduction, &words, &bench->error);
  assert_int_not_equal(answer, ANSWER_FAILED);
  ARRAY_FREE(words);
  return answer == ANSWER_YES;
}

#define LOOP_WHILE(condition)                                        \
  SHADER(ONE_THREAD,                                                 \
         "%unknown = OpUndef %uint OpBranch %loop %loop = OpLabel\n" \
         "%again = OpIEqual %bool " condition                        \
         " OpLoopMerge %end %loop None\n"                            \
         "OpBranchConditional %again %loop %end %end = OpLabel")

static void a_hang_is_not_reduced_to_a_shader_that_may_never_end(void **state) {
  assert_true(is_blamed_for_hanging(*state, LOOP_WHILE("%seven %nine")));
  assert_false(is_blamed_for_hanging(*state, LOOP_WHILE("%seven %seven")));
  assert_false(is_blamed_for_hanging(*state, LOOP_WHILE("%seven %unknown")));
}

static void a_written_module_is_validated_and_run(void **state) {
  Bench *bench = *state;
  assert_result(bench, "cp {in} {out}", RESULT_PASSED, "");
  assert_result(bench, "true {in} {out}", RESULT_INVALID_OUTPUT, "no output");
  assert_result(bench, writer_of(bench, SHADER(ONE_THREAD, "OpStore %slot %slot")),
                RESULT_INVALID_OUTPUT, "type does not match");
  assert_has(bench->result.command.items, "out.spv && spirv-val --target-env vulkan1.0 out.spv");
  assert_result(bench, writer_of(bench, NINE), RESULT_WRONG_RESULT, "wrong result");
  assert_has(bench->result.actual.items, "7007 expected, 9009 found");
  assert_has(bench->result.command.items, " && spvmorph compare bug.spv out.spv");
  use_seed(bench, SHADER(ONE_THREAD, "%unknown = OpUndef %uint OpStore %slot %unknown"));
  assert_result(bench, writer_of(bench, NINE), RESULT_PASSED, "");
}

static void known_uniforms_go_into_the_command(void **state) {
  Bench *bench = *state;
  use_seed_at(bench, "builtin:particle_update");
  const char *idle =
      "OpCapability Shader OpMemoryModel Logical GLSL450\n"
      "OpEntryPoint GLCompute %main \"main\" OpExecutionMode %main LocalSize 1 1 1\n"
      "%void = OpTypeVoid %function = OpTypeFunction %void\n"
      "%main = OpFunction %void None %function %entry = OpLabel OpReturn OpFunctionEnd\n";
  assert_result(bench, writer_of(bench, idle), RESULT_WRONG_RESULT, "");
  assert_has(bench->result.command.items, "\"offset\":4,\"u8\":[2,0,0,0]");
  assert_has(bench->result.command.items, "--inputs inputs.json");
}

static void a_newer_validator_has_the_last_word(void **state) {
  Bench *bench = *state;
  /* An OpNop after the last function. */
  const char *script = "#!/bin/sh\n(cat $1; printf '\\0\\0\\1\\0') > $2\n";
  const char *target = formatted(bench, "%s {in} {out}", make_file(bench, "tool", script));
  assert_result(bench, target, RESULT_INVALID_OUTPUT, "Nop");
  make_file(bench, "spirv-val", "#!/bin/sh\n");
  assert_result(bench, target, RESULT_NOT_COMPARED, "own validator");
  make_file(bench, "spirv-val",
            "#!/bin/sh\ncase $* in *bug.spv) exit;; esac\n"
            "echo 'error: line 9: Variable pointer must not point to a column'; exit 1\n");
  assert_result(bench, target, RESULT_UNSUPPORTED, "validators misapply");
}

static void an_opcode_from_a_newer_extension_is_no_finding(void **state) {
  /* One more instruction, with the opcode 8000. */
  assert_result(*state, "sh -c '(cat $0; printf \"\\100\\037\\001\\000\") > $1' {in} {out}",
                RESULT_UNSUPPORTED, "newer than");
}

static void recipes_follow_the_help_of_the_optimizer(void **state) {
  Bench *bench = *state;
  const char *help =
      "  --ccp\\n  -O\\n  Text\\n\\t\\tccp\\n\\t\\tvector-dce\\n  -Os\\n  --vector-dce\\n";
  use_target(bench, imitation(bench, "spirv-opt", help, ""));
  assert_string_equal(bench->target.version, "v1");
  Random random = {1};
  Text recipe = {0};
  Strings words = {0};
  for (int i = 0; i < 50; i++) {
    text_truncate(&recipe, 0);
    draw_recipe(&bench->target, &bench->seed.module, &random, &recipe);
    split_recipe(&bench->target, recipe.items, &bench->arena, &words);
  }
  assert_true(words.count > 2);
  FOR_EACH (char *const, word, words) assert_has("--ccp --vector-dce", *word);
  words.count = 0;
  split_recipe(&bench->target, "-O --ccp", &bench->arena, &words);
  assert_int_equal(words.count, 3);
  assert_string_equal(words.items[1], "--vector-dce");
  use_target(bench, imitation(bench, "spirv-opt:-Os", help, ""));
  assert_true(starts_with(bench->target.definition, "spirv-opt@/"));
  assert_string_equal(bench->target.name, "spirv-opt");
  assert_false(has_several_recipes(&bench->target));
  ARRAY_FREE(recipe);
  ARRAY_FREE(words);
}

static void only_the_passes_of_the_optimizer_can_reject(void **state) {
  Bench *bench = *state;
  assert_result(bench, imitation(bench, "spirv-opt:-O", "  -O\\n", "echo error: no; exit 1"),
                RESULT_UNSUPPORTED, "its validator is stricter");
  const char *script = "if [ $2 = -O ]; then echo error: no; exit 1; fi";
  assert_result(bench, imitation(bench, "spirv-opt:-O", "  -O\\n", script), RESULT_REJECTED, "no");
}

static void the_installed_optimizer_works(void **state) {
  Bench *bench = *state;
  need_program(bench, "spirv-opt");
  use_seed_at(bench, "builtin:edit_distance");
  assert_result(bench, "spirv-opt", RESULT_PASSED, "");
  Strings words = {0};
  split_recipe(&bench->target, "-O", &bench->arena, &words);
  assert_true(has_word(&words, "--ccp"));
  ARRAY_FREE(words);
  use_seed(bench, SHADER(ONE_THREAD, "OpStore %slot %seven OpReturn %lost = OpLabel"));
  assert_result(bench, "spirv-opt:--merge-return", RESULT_UNSUPPORTED, "unreachable");
}

static void glsl_is_compiled_back_and_run(void **state) {
  Bench *bench = *state;
  need_program(bench, "spirv-cross");
  need_program(bench, "glslangValidator");
  /* Left to itself, spirv-cross would take the profile from this. */
  use_seed(bench, SHADER(ONE_THREAD "OpSource ESSL 310\n", "OpStore %slot %seven"));
  assert_result(bench, "spirv-cross:glsl", RESULT_PASSED, "");
  assert_result(bench, editor_of_glsl(bench, "s/7007u/9009u/"), RESULT_WRONG_RESULT, "");
  assert_result(bench, editor_of_glsl(bench, "s/7007u/_12/"), RESULT_INVALID_OUTPUT,
                "undeclared identifier");
}

static void the_round_trip_has_limits_of_its_own(void **state) {
  Bench *bench = *state;
  need_program(bench, "spirv-cross");
  need_program(bench, "glslangValidator");
  assert_result(bench, editor_of_glsl(bench, "s/set = 0/set = 66/"), RESULT_UNSUPPORTED,
                "too large");
  assert_result(bench, editor_of_glsl(bench, "s/7007u/uvec2(7007u)[2]/"), RESULT_UNSUPPORTED,
                "out of range");
  assert_result(bench, editor_of_glsl(bench, "s/7007u/subgroupMax(7007u)/"), RESULT_INVALID_OUTPUT,
                "extension not requested");
  assert_result(bench, editor_of_glsl(bench, "s/7007u/gl_MaxUnsupported/"), RESULT_INVALID_OUTPUT,
                "undeclared");
  assert_result(bench, editor_of_glsl(bench, "1a#extension GL_EXT_future : require"),
                RESULT_UNSUPPORTED, "extension not supported");
  assert_result(bench, editor_of_glsl(bench, "s/7007u/_12/;1a#extension GL_EXT_future : enable"),
                RESULT_INVALID_OUTPUT, "undeclared");
  assert_result(bench, editor_of_glsl(bench, "s|7007u|// unimplemented op 9|"), RESULT_UNSUPPORTED,
                "unimplemented");
  use_seed_at(bench, "builtin:terrain_detail");
  assert_result(
      bench, editor_of_glsl(bench, "s/gl_BuiltIn_14/4/;s/gl_InvocationID]/gl_InvocationID + 0]/"),
      RESULT_UNSUPPORTED, "must be indexed with");
  /* Its workgroup size is a specialization constant. */
  use_seed_at(bench, "builtin:game_of_life");
  assert_result(bench, "spirv-cross:glsl", RESULT_NOT_COMPARED, "workgroup size");
}

static void each_entry_point_is_translated(void **state) {
  Bench *bench = *state;
  use_seed(bench,
           SHADER("OpEntryPoint GLCompute %main \"a b\"\n" ONE_THREAD, "OpStore %slot %seven"));
  const char *script = "case $* in *'--entry a b'*) echo Bad cast; exit 1; esac";
  assert_result(bench, imitation(bench, "spirv-cross:msl", "", script), RESULT_REJECTED,
                "Bad cast");
  assert_has(bench->result.command.items, "--entry 'a b' --stage comp");
}

static void limits_of_a_language_are_no_findings(void **state) {
  const char *script = "echo Cannot trivially implement InverseBallot in HLSL.; exit 1";
  assert_result(*state, imitation(*state, "spirv-cross:hlsl", "", script), RESULT_UNSUPPORTED, "");
  script = "echo SPIRV-Cross threw an exception: Invalid group operation.; exit 1";
  assert_result(*state, imitation(*state, "spirv-cross:hlsl", "", script), RESULT_UNSUPPORTED, "");
  const char *const faults[] = {"echo Warning: this requires MSL 2.0; echo Bad cast; exit 1",
                                "echo Types in PhysicalStorageBuffer must be pointers.; exit 1"};
  for (size_t i = 0; i < LENGTH(faults); i++) {
    assert_result(*state, imitation(*state, "spirv-cross:msl", "", faults[i]), RESULT_REJECTED, "");
  }
}

static void a_note_excuses_no_built_in_target(void **state) {
  const char *script =
      "[ $2 = -O ] || exit 0; echo warning: ID overflow; echo error: no luck; exit 1";
  assert_result(*state, imitation(*state, "spirv-opt:-O", "  -O\\n", script), RESULT_REJECTED,
                "no luck");
  script = "echo \"Function 'capability' has no luck\"; echo note: f16 is not supported; exit 1";
  assert_result(*state, imitation(*state, "naga", "", script), RESULT_REJECTED, "no luck");
  script = "echo Function is invalid; echo '  Type needs a capability'; exit 1";
  assert_result(*state, imitation(*state, "naga", "", script), RESULT_UNSUPPORTED, "capability");
}

static void a_driver_is_compared_with_the_interpreter(void **state) {
  Bench *bench = *state;
  if (!use_current_lavapipe() && !use_system_lavapipe()) skip();
  assert_result(bench, "vulkan", RESULT_PASSED, "");
  assert_has(bench->target.version, "llvmpipe");
  assert_true(has_word(&bench->target.capabilities, "Int64"));
  assert_true(has_word(&bench->target.all_capabilities, "ClipDistance"));
  assert_false(has_word(&bench->target.all_capabilities, "Kernel"));
  use_seed_at(bench, "builtin:tone_map");
  assert_result(bench, "vulkan-compile:llvmpipe", RESULT_PASSED, "");
  assert_false(bench->result.was_compared);
  assert_malformed(bench, "vulkan:no such device", "no such device");
}

/* With smaller subgroups than the interpreter's, the device computes another sum. */
static void only_a_variant_is_blamed_for_the_size_of_subgroups(void **state) {
  Bench *bench = *state;
  if (!use_current_lavapipe() && !use_system_lavapipe()) skip();
  setenv("LP_NATIVE_VECTOR_WIDTH", "128", true);
  use_seed(bench, "OpCapability GroupNonUniformArithmetic\n" SHADER(
                      "OpExecutionMode %main LocalSize 8 1 1\n",
                      "%sum = OpGroupNonUniformIAdd %uint %subgroup Reduce %seven\n"
                      "%old = OpAtomicUMax %uint %slot %device %zero %sum"));
  assert_result(bench, "vulkan", RESULT_NOT_COMPARED, "the size of subgroups");
  Words variant = bench->module;
  bench->module = (Words){0};
  use_seed(
      bench,
      "; Version: 1.3\n" SHADER(
          "OpExecutionMode %main LocalSize 8 1 1\n",
          "%sum = OpIMul %uint %seven %eight %old = OpAtomicUMax %uint %slot %device %zero %sum"));
  ARRAY_FREE(bench->module);
  bench->module = variant;
  assert_result(bench, "vulkan", RESULT_WRONG_RESULT, "");
  assert_has(bench->result.actual.items, "56056 expected, 28028 found");
}

static void assert_fault(Bench *bench, const char *fault, TestStatus type) {
  setenv("SPVMORPH_FAULT", fault, true);
  assert_true(try_test(bench, DEFAULT_TARGET_SECONDS));
  assert_string_equal(result_name(bench->result.type), result_name(type));
}

static void an_undefined_seed_excuses_a_driver_only_while_it_runs(void **state) {
  Bench *bench = *state;
  if (!use_current_lavapipe() && !use_system_lavapipe()) skip();
  use_target(bench, "vulkan");
  setenv("VK_LAYER_PATH", VULKAN_FOLDER, true);
  setenv("VK_INSTANCE_LAYERS", "VK_LAYER_SPVMORPH_faulty", true);
  assert_fault(bench, "lose", RESULT_CRASH);
  use_seed(bench, SHADER(ONE_THREAD, "%unknown = OpUndef %uint OpStore %slot %unknown"));
  assert_fault(bench, "lose", RESULT_PASSED);
  assert_fault(bench, "reject", RESULT_REJECTED);
  assert_fault(bench, "abort", RESULT_CRASH);
  assert_has(bench->result.command.items, "spvmorph run bug.spv --on vulkan");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static bool run_half_of_it(Execution *execution) {
  error_set(&execution->interruption, "no device for the second entry point");
  return true;
}

static bool judge_by_recipe(Execution *execution) {
  if (*execution->recipe) set_result(execution, RESULT_CRASH, signature_of("in the first"), "");
  return true;
}

static void forget_version(Target *target) { target->version = "closed"; }

static void an_interruption_hides_no_failure_and_is_no_pass(void **state) {
  Bench *bench = *state;
  const Adapter adapter = {
      .run = run_half_of_it, .judge = judge_by_recipe, .close = forget_version};
  Target target = {&adapter};
  const TestSetup setup = {&bench->workspace, {1}, &bench->expectation};
  assert_true(test_module(&setup, &target, "crash", &bench->module, &bench->result, &bench->error));
  assert_int_equal(bench->result.type, RESULT_CRASH);
  assert_false(test_module(&setup, &target, "", &bench->module, &bench->result, &bench->error));
  assert_has(bench->error.message, "second entry point");
  target_close(&target);
  assert_string_equal(target.version, "closed");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(malformed_targets_are_refused),
      TEST(commands_are_split_and_quoted_as_by_a_shell),
      TEST(a_command_is_judged_by_how_it_ends),
      TEST(a_limit_is_no_finding_however_it_is_put),
      TEST(a_full_disk_is_no_result),
      TEST(an_interruption_hides_no_failure_and_is_no_pass),
      TEST(a_hang_is_not_reduced_to_a_shader_that_may_never_end),
      TEST(a_written_module_is_validated_and_run),
      TEST(known_uniforms_go_into_the_command),
      TEST(a_newer_validator_has_the_last_word),
      TEST(an_opcode_from_a_newer_extension_is_no_finding),
      TEST(recipes_follow_the_help_of_the_optimizer),
      TEST(only_the_passes_of_the_optimizer_can_reject),
      TEST(the_installed_optimizer_works),
      TEST(glsl_is_compiled_back_and_run),
      TEST(the_round_trip_has_limits_of_its_own),
      TEST(each_entry_point_is_translated),
      TEST(limits_of_a_language_are_no_findings),
      TEST(a_note_excuses_no_built_in_target),
      TEST(a_driver_is_compared_with_the_interpreter),
      TEST(only_a_variant_is_blamed_for_the_size_of_subgroups),
      TEST(an_undefined_seed_excuses_a_driver_only_while_it_runs),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
