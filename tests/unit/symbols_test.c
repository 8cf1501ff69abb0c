/* Names from debug files, and signatures that outlast a rebuild, on real programs. */
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/targets/process.h"
#include "fuzz/targets/signature.h"
#include "fuzz/targets/stack.h"
#include "fuzz/targets/x86.h"
#include "tests/support/fixture.h"

static int open_workspace(void **state) {
  Error error;
  Workspace *workspace = *state = allocate(1, sizeof(Workspace));
  if (!workspace_open(workspace, &error)) return 1;
  Text root = {0};
  text_format(&root, "%s/root", workspace->folder.items);
  setenv("SPVMORPH_DEBUG_ROOT", root.items, true);
  ARRAY_FREE(root);
  return 0;
}

static int close_workspace(void **state) {
  workspace_close(*state);
  free(*state);
  return 0;
}

static void need_tracing(void) {
  const pid_t child = fork();
  if (child == 0) _exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0);
  int status = 0;
  waitpid(child, &status, 0);
  if (status) skip();
}

/* In the workspace, with the two builds as $1 and $2, and objcopy as $3. */
static Process run_script(const Workspace *workspace, const char *script, const char *word) {
  Text text = {0};
  text_format(&text, "cd \"$0\" && %s %s", script, word);
  char *arguments[] = {"sh",        "-ec",      text.items, workspace->folder.items,
                       FIRST_BUILD, NEXT_BUILD, OBJCOPY,    NULL};
  Process process;
  Error error;
  assert_true(run_process(workspace, arguments, (Limits){20, 1024}, &process, &error));
  ARRAY_FREE(text);
  return process;
}

static void prepare(const Workspace *workspace, const char *script) {
  Process process = run_script(workspace, script, "");
  if (process.status) fail_msg("%s: %s", script, text_string(&process.output));
  process_free(&process);
}

static Signature crash_of(const Workspace *workspace, const char *command, const char *fault) {
  Process process = run_script(workspace, command, fault);
  assert_int_equal(process.end, PROCESS_CRASHED);
  const Signature signature =
      crash_signature(process.status, text_string(&process.output), text_string(&process.stack));
  process_free(&process);
  return signature;
}

static void compare_builds(const Workspace *workspace) {
  enum { OLD_FAULTS = 6 };
  static const char *const faults[] = {"fold", "unroll", "store", "main",
                                       "type", "size",   "merge", "again"};
  Signature lasting[LENGTH(faults)];
  for (size_t i = 0; i < LENGTH(faults); i++) {
    const Signature next = crash_of(workspace, "exec next/tool", faults[i]);
    lasting[i] = lasting_signature(next.text);
    for (size_t j = 0; j < i; j++) assert_string_not_equal(lasting[i].text, lasting[j].text);
    if (i >= OLD_FAULTS) continue;
    const Signature first = crash_of(workspace, "exec ./tool", faults[i]);
    assert_string_not_equal(first.text, next.text);
    assert_string_equal(lasting_signature(first.text).text, lasting[i].text);
  }
}

static void crashes_with_lines_outlast_a_rebuild(void **state) {
  need_tracing();
  prepare(*state, "mkdir next; cp \"$1\" tool; cp \"$2\" next/tool");
  compare_builds(*state);
}

static void stripped_crashes_outlast_a_rebuild(void **state) {
#ifndef __x86_64__
  skip();
#endif
  need_tracing();
  prepare(*state, "mkdir next; $3 -S \"$1\" tool; $3 -S \"$2\" next/tool");
  compare_builds(*state);
}

static bool is_named(const Workspace *workspace, const char *script) {
  prepare(workspace, script);
  const Signature signature = crash_of(workspace, "exec ./tool", "fold");
  if (starts_with(signature.text, "SIGSEGV in tool+0x")) return false;
  assert_string_equal(signature.text, "SIGSEGV in get rebuilt.c:20 < fold < run_pass");
  return true;
}

static void debug_files_give_names(void **state) {
  need_tracing();
  assert_true(is_named(*state,
                       "$3 --only-keep-debug --compress-debug-sections \"$1\" tool.debug;"
                       "$3 -S --add-gnu-debuglink=tool.debug \"$1\" tool"));
  assert_true(is_named(*state, "mkdir .debug; mv tool.debug .debug"));
  assert_true(is_named(*state, "mkdir -p \"root$(pwd -P)\"; mv .debug/* \"root$(pwd -P)\""));
  assert_false(is_named(*state, "mv \"root$(pwd -P)/tool.debug\" kept"));
  assert_false(is_named(*state, "$3 --only-keep-debug \"$2\" tool.debug"));
  assert_false(is_named(*state, "echo text >tool.debug"));
  assert_true(is_named(*state,
                       "$3 -S \"$1\" tool; mkdir -p root/.build-id/ab;"
                       "mv kept root/.build-id/ab/12345678abcdef.debug"));
}

static void without_a_build_id_the_checksum_decides(void **state) {
  need_tracing();
  assert_true(is_named(*state,
                       "$3 -R .note.gnu.build-id \"$1\" all; $3 --only-keep-debug all tool.debug;"
                       "$3 -S --add-gnu-debuglink=tool.debug all tool"));
  assert_false(is_named(*state, "echo >>tool.debug"));
}

static void a_large_debug_file_gives_only_names(void **state) {
  need_tracing();
  prepare(*state,
          "truncate -s 33M zeros; $3 --add-section .debug_macinfo=zeros \"$1\" all;"
          "$3 --compress-debug-sections all kept; $3 -S --add-gnu-debuglink=kept \"$1\" tool");
  assert_string_equal(crash_of(*state, "exec ./tool", "fold").text,
                      "SIGSEGV in get < fold < run_pass");
}

static void recorded_frames_are_named_later(void **state) {
  need_tracing();
  const Workspace *workspace = *state;
  prepare(workspace,
          "$3 --only-keep-debug \"$1\" kept; $3 -S --add-gnu-debuglink=kept \"$1\" tool");
  Process process = run_script(workspace, "exec ./tool", "fold");
  const char *traced = text_string(&process.stack);
  Text stack = {0};
  Text paths = {0};
  Text named = {0};
  text_format(&stack, "%.*s\n?\ngone.so+0x12 f+0x2\n", (int)strcspn(traced, " "), traced);
  text_format(&paths, "%s/gone.so\n%s/tool\n", workspace->folder.items, workspace->folder.items);
  name_recorded_frames(stack.items, paths.items, &named);
  assert_memory_equal(named.items, traced, strcspn(traced, "\n"));
  assert_true(ends_with(named.items, " rebuilt.c:20\n?\ngone.so+0x12 f+0x2\n"));
  ARRAY_FREE(stack);
  ARRAY_FREE(paths);
  ARRAY_FREE(named);
  process_free(&process);
}

static void instructions_have_their_lengths(void **state) {
  (void)state;
  static const char *const instructions[] = {
      "\xc3",                                     /* ret */
      "\x48\x8d\x05\x11\x22\x33\x44",             /* lea rax, [rip + n] */
      "\x66\xc7\x44\x24\x08\x11\x22",             /* mov word [rsp + 8], n */
      "\x48\xb8\x11\x22\x33\x44\x55\x66\x77\x11", /* mov rax, n */
      "\xf6\x47\x08\x01",                         /* test byte [rdi + 8], 1 */
      "\xf7\xd8",                                 /* neg eax */
      "\x0f\x84\x11\x22\x33\x44",                 /* je */
      "\x66\x0f\x3a\x0f\xc1\x08",                 /* palignr */
      "\xc5\xf8\x77",                             /* vzeroupper */
      "\xc4\xe3\x7d\x18\xc1\x01",                 /* vinsertf128 */
      "\x62\xf1\x7c\x48\x10\x47\x01"};            /* vmovups zmm0, [rdi + 64] */
  for (size_t i = 0; i < LENGTH(instructions); i++) {
    const size_t length = strlen(instructions[i]);
    assert_int_equal(decode_x86((const uint8_t *)instructions[i], length).length, length);
  }
}

#define IN_WORKSPACE(test) cmocka_unit_test_setup_teardown(test, open_workspace, close_workspace)

int main(void) {
  const struct CMUnitTest tests[] = {
      IN_WORKSPACE(crashes_with_lines_outlast_a_rebuild),
      IN_WORKSPACE(stripped_crashes_outlast_a_rebuild),
      IN_WORKSPACE(debug_files_give_names),
      IN_WORKSPACE(without_a_build_id_the_checksum_decides),
      IN_WORKSPACE(a_large_debug_file_gives_only_names),
      IN_WORKSPACE(recorded_frames_are_named_later),
      cmocka_unit_test(instructions_have_their_lengths),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
