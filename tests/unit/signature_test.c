#include "fuzz/targets/signature.h"

#include <signal.h>
#include <string.h>

#include "base/frames.h"
#include "tests/support/fixture.h"

typedef struct {
  const char *output, *signature;
} Case;

static void messages_lose_what_differs_between_modules(void **state) {
  (void)state;
  static const Case cases[] = {
      {"error: line 88: OpStore Pointer <id> '12[%x]'s type does not match Object <id> '7[%7]'s "
       "type.\n  OpStore %x %7\n",
       "error: line N: OpStore Pointer <id> IDs type does not match Object <id> IDs type."},
      {"warning: line 3: error handling is off\nerror: line 0: ID 4[%a_b] has not been defined",
       "error: line N: ID has not been defined"},
      {"error: 5: Structure id 9 has members 1, 2, 3 at 0x1F and -1.5e-3 in a 32-bit vec4",
       "error: N: Structure id N has members N at N and N in a N-bit vec4"},
      {"error: [VUID-StandaloneSpirv-None-04644] 'OpKill' needs SPV_KHR_x_2",
       "error: [VUID-StandaloneSpirv-None-04644] 'OpKill' needs SPV_KHR_x_2"},
      {"SPIRV-Cross threw an exception: Cannot subdivide a scalar value!\n",
       "SPIRV-Cross threw an exception: Cannot subdivide a scalar value!"},
      {"/tmp/a-1/x.comp\nERROR: /tmp/a-1/x.comp:9: '_123' : undeclared identifier \n"
       "ERROR: 1 compilation errors.  No code generated.\n",
       "ERROR: undeclared identifier"},
      {"ERROR: 0:4: '=' :  cannot convert from ' temp highp int' to ' temp highp uint'",
       "ERROR: cannot convert"},
      {"ERROR: 0:4: 'assign' :  l-value required \"limit\" (can't modify a const)",
       "ERROR: l-value required"},
      {"ERROR: 0:4: '+' :  wrong operand types: no operation '+' exists that takes a bool",
       "ERROR: wrong operand types"},
      {"ERROR: 0:4: '' :  syntax error, unexpected IDENTIFIER, expecting LEFT_PAREN",
       "ERROR: syntax error, unexpected IDENTIFIER, expecting LEFT_PAREN"},
      {"\033[1;31merror\033[0m: /tmp/b/in.spv:3:14: can't use _12_3, m_4 or `total`, expected ';'",
       "error: PATH:N: can't use ID or ID, expected ';'"},
      {"reading 7.spv\nno luck with %12 \xc3\xa9\n\n", "no luck with ID ??"},
      {"Compilation failed:\n  too many registers\n", "Compilation failed: too many registers"},
      {"Traceback (most recent call last):\n  File \"/a/tool.py\", line 9, in <module>\n    "
       "main()\n"
       "  File \"/a/passes.py\", line 41, in fold\n    words[7]\nIndexError: list index out of "
       "range\n",
       "IndexError: list index out of range at passes.py:41"},
      {"\n", ""},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    assert_string_equal(message_signature(cases[i].output).text, cases[i].signature);
    assert_false(names_crash_site(cases[i].output));
  }
}

static void reports_name_their_site(void **state) {
  (void)state;
  static const Case cases[] = {
      {"tool: /src/a/cfg.cpp:41: void f(int): Assertion `n == 2 && \"two\"' failed.\n",
       "assertion `n == 2 && \"two\"' failed at cfg.cpp:41"},
      {"bad type\nUNREACHABLE executed at /src/lib/Type.cpp:70!\n",
       "UNREACHABLE executed at Type.cpp:70"},
      {"LLVM ERROR: Cannot select: 0x55d0: i32 = bswap 0x55e8\n",
       "LLVM ERROR: Cannot select: N: i32 = bswap"},
      {"thread 'main' (71) panicked at src/front/mod.rs:12:5:\nindex 4\n", "panic at mod.rs:12"},
      {"thread 'main' panicked at 'index 1:4', src/mod.rs:12:5\n", "panic at mod.rs:12"},
      {"/src/fold.c:8:12: runtime error: signed integer overflow: 1 + 2147483647\n",
       "runtime error: signed integer overflow at fold.c:8"},
      {"==9==ERROR: AddressSanitizer: heap-use-after-free on address 0x60 at pc 0x55\nREAD\n"
       "    #0 0x7f in __interceptor_memcpy ../../libsanitizer/common.inc:827\n"
       "    #1 0x55 in int& std::vector<int, std::allocator<int> >::at(long) /usr/vector.h:9\n"
       "    #2 0x55 in bool opt::(anonymous namespace)::Fold<int>(char const*) /src/f.cpp:20:3\n"
       "    #3 0x55 in main /src/main.cpp:5\n"
       "    #4 0x7f  (/lib/libc.so.6+0x27249)\n\nfreed by:\n    #0 0x55 in other /src/o.c:1\n",
       "AddressSanitizer: heap-use-after-free in opt::Fold f.cpp:20 < main"},
      {"AddressSanitizer:DEADLYSIGNAL\n==9==ERROR: AddressSanitizer: SEGV on unknown address 0x0\n"
       "    #0 0x55  (/tmp/x/tool+0x12a) (BuildId: 1f)\n    #1 0x55  (/tmp/x/tool+0x34b)\n",
       "AddressSanitizer: SEGV in tool+0x12a < tool+0x34b"},
      {"WARNING: ThreadSanitizer: data race (pid=3)\n  Write of size 4\n"
       "    #0 count /src/a.c:4:9 (tool+0xd0)\n    #1 <null> <null> (libtsan.so.2+0x1)\n",
       "ThreadSanitizer: data race in count a.c:4"},
      {"==1==WARNING: MemorySanitizer: use-of-uninitialized-value\n    #0 0x4 in f /a.c:2:1\n",
       "MemorySanitizer: use-of-uninitialized-value in f a.c:2"},
      {"==1==ERROR: LeakSanitizer: detected memory leaks\n\nDirect leak of 7 byte(s)\n"
       "    #0 0x4 in operator new(unsigned long) (/t/tool+0x9)\n    #1 0x4 in make() /a.cc:2\n",
       "LeakSanitizer: detected memory leaks in make a.cc:2"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    assert_string_equal(crash_signature(SIGABRT, cases[i].output, "").text, cases[i].signature);
    assert_true(names_crash_site(cases[i].output));
  }
}

static void other_crashes_go_by_their_own_frames(void **state) {
  (void)state;
  const char *stack =
      "libc.so.6+0x8a\nlibc.so.6+0x26 abort+0xd2\nlibstdc++.so.6+0x9d\n"
      "tool+0x10 a::f(int) [clone .cold]+0x1c\n?\ntool+0x20\ntool+0x30 g+0x4\ntool+0x40 main+0x8\n";
  const char *thrown =
      "terminate called after throwing an instance of 'std::out_of_range'\n  what():  index 7\n";
  assert_string_equal(crash_signature(SIGSEGV, "", stack).text,
                      "SIGSEGV in a::f+0x1c < tool+0x20 < g");
  assert_string_equal(crash_signature(SIGABRT, thrown, stack).text,
                      "uncaught std::out_of_range: index N in a::f+0x1c < tool+0x20 < g");
  assert_string_equal(crash_signature(SIGSEGV, "pass 3\n", "").text, "SIGSEGV");
  assert_string_equal(crash_signature(SIGABRT, "free(): invalid pointer\n", "").text,
                      "SIGABRT: free(): invalid pointer");
}

static void recursion_goes_by_its_cycle(void **state) {
  (void)state;
  static const char *const cycle[] = {"visit", "accept", "walk", "descend"};
  for (size_t start = 0; start < LENGTH(cycle); start++) {
    Frames frames = {0};
    if (start % 2) frames_add(&frames, (Frame){"/bin/tool", "leaf"});
    for (size_t i = start; frames_add(&frames, (Frame){"/bin/tool", cycle[i % 4]}); i++) continue;
    assert_string_equal(crash_signature(SIGSEGV, "", frames.text).text,
                        "SIGSEGV in recursion of accept, descend, visit");
  }
}

/* Output may be cut off anywhere. */
static void every_prefix_gives_one_printable_line(void **state) {
  (void)state;
  char text[] =
      "\033[1m'a' 1e-[% 3[%x] \"\nERROR: ' : '\nterminate called after throwing an instance of 'x'"
      "what(): \n==1==ERROR: AddressSanitizer: x\n #0 0x1 in f<( (+0x (<unknown\n #1 \n"
      "thread '' panicked at ', \nLLVM ERROR: a = \n1: runtime error: : Assertion `' failed";
  for (size_t length = sizeof text; length-- > 0;) {
    text[length] = '\0';
    const Signature signatures[] = {message_signature(text), crash_signature(SIGSEGV, text, text)};
    for (size_t i = 0; i < LENGTH(signatures); i++) {
      for (const char *next = signatures[i].text; *next; next++) assert_in_range(*next, ' ', '~');
    }
  }
}

static void a_shell_that_signals_itself_goes_by_its_last_words(void **state) {
  (void)state;
  static const char stack[] = "libc.so.6+0x3c267 kill+0x7\ndash+0xc1f2\ndash+0x6e43\n";
  assert_string_equal(crash_signature(SIGSEGV, "in pass 12\n", stack).text, "SIGSEGV: in pass N");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(messages_lose_what_differs_between_modules),
      cmocka_unit_test(reports_name_their_site),
      cmocka_unit_test(other_crashes_go_by_their_own_frames),
      cmocka_unit_test(a_shell_that_signals_itself_goes_by_its_last_words),
      cmocka_unit_test(recursion_goes_by_its_cycle),
      cmocka_unit_test(every_prefix_gives_one_printable_line),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
