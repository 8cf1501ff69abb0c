#include "fuzz/targets/signature.h"

#include <signal.h>
#include <string.h>

#include "base/frames.h"
#include "fuzz/targets/diagnostic.h"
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
       "error: N: Structure id N has members N at N and N in a 32-bit vec4"},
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

static void the_line_that_reports_the_failure_is_found(void **state) {
  (void)state;
  static const Case cases[] = {
      {"+ cc -Werror --on-error fail a.spv\nerror: no luck\n", "error: no luck"},
      {"Running: /bin/cc -ferror-limit=1 -O2 a.spv\nout of registers\n", "out of registers"},
      {"cc version 3.1 (error checks on)\nout of registers\n1 error generated.\n",
       "out of registers"},
      {"a.cl:3:1: warning: bad cast\n  error(1);\n  ^~~~~\nno luck\nnote: failed here\n",
       "no luck"},
      {"error: validation errors\r\na.hlsl:1:2: error: Loop must have break.\r\nValidation "
       "failed.\r\n",
       "PATH:N: error: Loop must have break."},
      {"SPIR-V WARNING:\n    In file ../src/vtn.c:9\n    Unsupported capability\n"
       "SPIR-V parsing FAILED:\n    In file ../src/spirv/vtn_cfg.c:71\n    Invalid back edge\n"
       "    284 bytes into the SPIR-V binary\n",
       "SPIR-V parsing FAILED: In file vtn_cfg.c:71 Invalid back edge"},
      {"\033[0m\033[1m\033[38;5;9merror[E0308]\033[0m: mismatched types\n --> a.rs:2:5\n  |\n"
       "2 | fatal: x\nerror: aborting due to 1 previous error\n",
       "error[E0308]: mismatched types"},
      {"Error: failed to emit\n\nCaused by:\n    0: in a loop\n    1: no exit\n",
       "Error: failed to emit: no exit"},
      {"cc 1.0\nTraceback (most recent call last):\n  File \"/a/cc.py\", line 4, in run\n"
       "    fail(\"error: x\")\nKeyError: 'OpPhi'\n",
       "KeyError: 'OpPhi' at cc.py:4"},
      {"no register for a phi\nTraceback (most recent call last):\n  File \"/a/cc.py\", line 4, in "
       "run\n"
       "subprocess.CalledProcessError: Command '['cc']' returned non-zero exit status 1.\n",
       "no register for a phi"},
      {"{\"level\": \"info\", \"message\": \"error checks on\"}\n"
       "{\"level\": \"error\", \"message\": \"no luck\", \"function\": \"main\"}\n",
       "{level: error, message: no luck, function: ID}"},
      {"cannot emit debug info: no scope\n", "cannot emit debug info: no scope"},
      {"Stack dump:\n0.\tProgram arguments: cc -O2\n"
       " #0 0x000055 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/bin/cc+0x1a)\n"
       " #1 0x000056 SignalHandler(int) Signals.cpp:0:0\n #2 0x000057 llvm::Fold::run() "
       "(/bin/cc+0x2b)\n"
       "/bin/cc: error: unable to execute command: Segmentation fault\n",
       "error: unable to execute command: Segmentation fault in llvm::Fold::run"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    assert_string_equal(message_signature(cases[i].output).text, cases[i].signature);
  }
}

typedef const char *const Pair[2];

static void noise_splits_no_bug(void **state) {
  (void)state;
  static Pair pairs[] = {
      {"error: shader 0123456789abcdef: x", "error: shader deadbeefcafefeed: x"},
      {"error: key Zm9vYmFyMTIzNDU2Nzg5MA: x", "error: key 7k3j2h4g5f6d7s8a: x"},
      {"error: shader A1B2C3D4: x", "error: shader 12e45678: x"},
      {"error: in main_9f86d081", "error: in main_12345678"},
      {"error: job abcdefab-abcd-4bcd-abcd-abcdefabcdef",
       "error: job 12345678-1234-4234-8234-1234567890ab"},
      {"error: in tmp.AbCdEfGhIj.", "error: in /var/tmp/tmp_x9k2abc."},
      {"error: in shader-a1b2c3.o", "error: in build/ccXyZabc.s"},
      {"[Thu Dec 31 23:59:59 2026] [pid 7] error: x",
       "[Fri Jan  1 00:00:01 2027] [pid 4242] error: x"},
      {"2026-12-31T23:59:59.1Z ERROR <0x7f12> x", "2027-01-01T00:00:00.25Z ERROR <0x55aa> x"},
      {"E1231 23:59:59.1 7 fold.cc:3] x", "E0101 00:00:00.2 88 fold.cc:3] x"},
      {"error: cc -O2 -g -fseed=a failed: x", "error: cc -O1 -fseed=b failed: x"},
      {"error: x (flags: -O2)", "error: x (flags: -O0 -g)"},
      {"error: x in fold+0x1c", "error: x in fold+0xabc"},
      {"error: Cannot select: t5: i32 = bswap t3",
       "error: Cannot select: t71: i32 = bswap Constant:i32<7>"},
      {"/opt/a/cc: error: x", "build/bin/cc: error: x"},
      {"/a/in.c:1:2: error: x", "/b/other.c:30:4: error: x"},
      {"error: no \u2018a\u2019 in @main\r\n", "error: no 'b' in @shade\n"},
  };
  for (size_t i = 0; i < LENGTH(pairs); i++) {
    assert_string_equal(message_signature(pairs[i][0]).text, message_signature(pairs[i][1]).text);
  }
}

static void meaningful_words_keep_bugs_apart(void **state) {
  (void)state;
  static Pair pairs[] = {
      {"error[E0308]: x", "error[E0382]: x"},
      {"no phi\nerror: llc exited with status 1", "no loop\nerror: llc exited with status 1"},
      {"Compiling with error checks\nno phi", "Compiling with error checks\nno loop"},
      {"cc: Assertion 'a' failed.", "cc: Assertion 'b' failed."},
      {"error: x (error 41)", "error: x (error 42)"},
      {"error X3004: x", "error X3017: x"},
      {"error: code 0x80004005", "error: code 0x80070057"},
      {"error: cannot lower OpFAdd", "error: cannot lower OpFMul"},
      {"error: cannot lower fadd", "error: cannot lower face"},
      {"error: cannot lower f16", "error: cannot lower bf16"},
      {"error: cannot lower 'i64'", "error: cannot lower '<4 x float>'"},
      {"error: bad 16-bit load", "error: bad 64-bit load"},
      {"error: cannot legalize operation 'spirv.IAdd'",
       "error: cannot legalize operation 'spirv.Loop'"},
      {"error: pass --ccp failed", "error: pass --loop-unroll failed"},
      {"internal compiler error: at /src/expr.cc:12",
       "internal compiler error: at /src/expr.cc:90"},
      {"error: \"no exit from loop\"", "error: \"no case in switch\""},
      {"no exit from loop\nerror: compilation failed",
       "no case in switch\nerror: compilation failed"},
  };
  for (size_t i = 0; i < LENGTH(pairs); i++) {
    assert_string_not_equal(message_signature(pairs[i][0]).text,
                            message_signature(pairs[i][1]).text);
  }
}

static void assert_limit(const char *output, bool is_limit) {
  Diagnostic diagnostic = find_diagnostic(output);
  const bool admits = admits_a_limit(&diagnostic, "");
  diagnostic_free(&diagnostic);
  if (admits != is_limit) fail_msg("%s: %s", admits ? "excused" : "not excused", output);
}

static void unsupported_is_earned(void **state) {
  (void)state;
  static const char *const limits[] = {
      "cc -Werror a.spv\na.spv:1:2: error: type 'double' is not supported\n1 error generated.\n",
      "warning: failed to open the cache\nUnsupported capability Int64\nCompilation failed.\n",
      "SPIR-V parsing FAILED:\n    In file ../src/vtn.c:9\n    Unsupported SPIR-V capability\n",
      "Error: failed to emit\n\nCaused by:\n    loops are not yet implemented\n",
      "Error: UnsupportedInstruction(Function, Phi)\n",
      "pipeline creation failed: VK_ERROR_FORMAT_NOT_SUPPORTED\n",
      "error: internal linkage isn't supported\nnote: see the manual\n",
      "unsupported SPIR-V version 1.6\n",
  };
  static const char *const failures[] = {
      "note: debug info is not supported\n",
      "debug info is not supported, ignoring it\n",
      "fp64 is not supported here\nout of registers\n",
      "out of registers\nremark: unrolling is not supported\n",
      "[WARN] unsupported hint\n[ERROR] no luck\n",
      "error: no luck\n  int unsupported = 1;\n      ^\nhelp: this is not supported\n",
      "error: no luck (note: -g is not supported)\n",
      "error: no luck in 'not supported'\n",
      "error: no luck in shadeUnsupported, is_unsupported, %unsupported or unsupported.spv\n",
      "error: no luck in function unsupported\n",
      "error: UnsupportedMaterial has no body\n",
      "error: no luck with --allow-unsupported\n",
      "error: Internal Compiler Error: unsupported node\n",
      "error: unsupported type\ninternal error: lost a block\n",
      "fatal error: error in backend: unsupported call\n",
      "error: unsupported node\nPLEASE submit a bug report to us\n",
      "Assertion failed: unsupported type (a.c: f: 3)\n",
      "InternalError: unsupported node\n",
      "AssertionError: not implemented\n",
      "TypeError: unsupported operand type(s) for +: 'int' and 'str'\n",
  };
  for (size_t i = 0; i < LENGTH(limits); i++) assert_limit(limits[i], true);
  for (size_t i = 0; i < LENGTH(failures); i++) assert_limit(failures[i], false);
}

static void an_offset_stays_only_without_a_symbol(void **state) {
  (void)state;
  assert_string_equal(
      crash_signature(SIGSEGV, "", "cc+0x10 fold+0x4 f.c:7\ncc+0x20 main+0x8 m.c:1\n").text,
      "SIGSEGV in fold f.c:7 < main");
  assert_string_equal(crash_signature(SIGABRT, "bad phi %3\n", "cc+0x10 fold+0x4\n").text,
                      "SIGABRT: bad phi ID in fold");
  static const Case printed[] = {
      {"==1==ERROR: AddressSanitizer: SEGV on 0x0\n    #0 0x55 in fold (/a/cc+0x12a)\n",
       "AddressSanitizer: SEGV in fold"},
      {"/a/cc(fold+0x1c) [0x5512]\n/a/cc(+0x2d) [0x5534]\n", "SIGSEGV in fold < cc+0x2d"},
      {"0  cc 0x00005512 llvm::sys::RunSignalHandlers() + 5\n1  cc 0x00005520\n2  cc 0x00005534 "
       "Fold::run(int) + 37\n",
       "SIGSEGV in Fold::run"},
  };
  for (size_t i = 0; i < LENGTH(printed); i++) {
    assert_string_equal(crash_signature(SIGSEGV, printed[i].output, "").text, printed[i].signature);
  }
}

static void reports_name_their_site(void **state) {
  (void)state;
  static const Case cases[] = {
      {"tool: /src/a/cfg.cpp:41: void f(int): Assertion `n == 2 && \"two\"' failed.\n",
       "assertion `n == 2 && \"two\"' failed at cfg.cpp:41 in f"},
      {"bad type\nUNREACHABLE executed at /src/lib/Type.cpp:70!\n",
       "UNREACHABLE executed at Type.cpp:70: bad type"},
      {"LLVM ERROR: Cannot select: 0x55d0: i32 = bswap 0x55e8\n",
       "LLVM ERROR: Cannot select: N: i32 = bswap"},
      {"thread 'main' (71) panicked at src/front/mod.rs:12:5:\nindex 4\n",
       "panic at mod.rs:12: index"},
      {"thread 'main' panicked at 'index 1:4', src/mod.rs:12:5\n", "panic at mod.rs:12: index"},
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
  assert_string_equal(crash_signature(SIGSEGV, "", stack).text, "SIGSEGV in a::f < tool+0x20 < g");
  assert_string_equal(crash_signature(SIGABRT, thrown, stack).text,
                      "uncaught std::out_of_range: index N in a::f < tool+0x20 < g");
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
      "a(+0x [0x\n1 a 0x0000\nE1231 00:00 {\"a\":\nCaused by:\n 0:\n  File \"\", line "
      "\nx\033]8\033(\n"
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

static void the_lasting_part_has_no_lines_or_offsets(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"SIGSEGV in a::f f.cpp:7 < cc+0x2d < main", "SIGSEGV in a::f f.cpp < cc < main"},
      {"assertion `n > 1' failed at f.c:12", "assertion `n > 1' failed at f.c"},
      {"error at a.rs:3:14: code 7", "error at a.rs: code 7"},
      {"SIGILL in cc+0x1a < cc+0x2b [code 00c0de]", "SIGILL in cc < cc [code 00c0de]"},
      {"SIGILL in cc+0x1a < cc+0x2b", "SIGILL in cc+0x1a < cc+0x2b"},
      {"error:5 in spirv.Load: exit status 3", "error:5 in spirv.Load: exit status 3"},
      {"", ""}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    assert_string_equal(lasting_signature(cases[i][0]).text, cases[i][1]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_lasting_part_has_no_lines_or_offsets),
      cmocka_unit_test(messages_lose_what_differs_between_modules),
      cmocka_unit_test(the_line_that_reports_the_failure_is_found),
      cmocka_unit_test(noise_splits_no_bug),
      cmocka_unit_test(meaningful_words_keep_bugs_apart),
      cmocka_unit_test(unsupported_is_earned),
      cmocka_unit_test(an_offset_stays_only_without_a_symbol),
      cmocka_unit_test(reports_name_their_site),
      cmocka_unit_test(other_crashes_go_by_their_own_frames),
      cmocka_unit_test(a_shell_that_signals_itself_goes_by_its_last_words),
      cmocka_unit_test(recursion_goes_by_its_cycle),
      cmocka_unit_test(every_prefix_gives_one_printable_line),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
