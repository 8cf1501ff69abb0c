#include "fuzz/targets/crash_site.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/frames.h"

/* A leaf at the end of a cycle may itself recurse a little, so the innermost frames are
 * no guide. */
enum { FRAMES_NAMED = 3, LEAF_FRAMES = 40, HANDLER_FRAMES = 2 };

typedef struct {
  char name[100]; /* The function, or else FILE+0xOFFSET. */
  char place[64]; /* " FILE:LINE", or empty. */
  uint32_t code_mark;
  bool has_symbol, is_own;
} Call;

typedef ARRAY(Call) Calls;

static bool starts_with_any(const char *text, const char *const *prefixes) {
  while (*prefixes && !starts_with(text, *prefixes)) prefixes++;
  return *prefixes != NULL;
}

static bool is_runtime(const char *file, const char *function) {
  static const char *const files[] = {
      "libc.so",  "libc-",   "libpthread", "libstdc++",   "libc++",  "libgcc_s",
      "libm.so",  "libasan", "libubsan",   "libtsan",     "liblsan", "libclang_rt",
      "ld-linux", "ld-musl", "[vdso",      "linux-vdso.", "?",       NULL};
  static const char *const functions[] = {"__",
                                          "_start",
                                          "_Unwind",
                                          "std::",
                                          "core::",
                                          "operator new",
                                          "operator delete",
                                          "fuzzer::",
                                          "llvm::sys::",
                                          "llvm::report_fatal_error",
                                          "llvm::llvm_unreachable_internal",
                                          "llvm::CrashRecoveryContext::HandleExit",
                                          NULL};
  static const char *const whole_names[] = {"abort",
                                            "raise",
                                            "gsignal",
                                            "pthread_kill",
                                            "malloc",
                                            "calloc",
                                            "realloc",
                                            "free",
                                            "memcpy",
                                            "memmove",
                                            "memset",
                                            "memcmp",
                                            "strlen",
                                            "strcmp",
                                            "strdup",
                                            "SignalHandler",
                                            "CrashRecoverySignalHandler",
                                            "PrintStackTraceSignalHandler"};
  for (size_t i = 0; i < LENGTH(whole_names); i++) {
    if (strcmp(function, whole_names[i]) == 0) return true;
  }
  return starts_with_any(file, files) || starts_with_any(function, functions);
}

/* Leaves out the result type, template arguments, parameters and a suffix such as ".cold". */
static void name_function(const char *function, Call *call) {
  static const char anonymous[] = "(anonymous namespace)::";
  size_t length = 0;
  int depth = 0;
  for (const char *next = function; *next && length + 1 < sizeof call->name; next++) {
    const bool is_operator = ends_with(call->name, "operator");
    if (starts_with(next, anonymous)) {
      next += strlen(anonymous) - 1;
    } else if (!depth && strchr("(.[", *next)) {
      break;
    } else if (*next == '<' || (*next == '>' && depth)) {
      depth += *next == '<' ? 1 : -1;
    } else if (!depth && *next == ' ' && !is_operator) {
      length = 0;
    } else if (!depth) {
      call->name[length++] = *next;
      call->name[length] = '\0';
    }
  }
}

void describe_function(const char *declaration, Text *text) {
  Call call = {0};
  name_function(declaration, &call);
  text_format(text, "%s", call.name + strspn(call.name, "*&"));
}

static const char *without_folders(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static Call make_call(const char *function, const char *file, const char *place) {
  Call call = {0};
  name_function(function, &call);
  call.is_own = !is_runtime(file, call.name);
  call.has_symbol = call.name[0];
  if (call.has_symbol) {
    snprintf(call.place, sizeof call.place, "%s", place);
  } else {
    snprintf(call.name, sizeof call.name, "%s", file);
  }
  return call;
}

static Call parse_traced_frame(char *line) {
  char *mark = strstr(line, CODE_MARK);
  if (mark) {
    *mark = '\0';
    Call call = make_call("", line, "");
    call.code_mark = (uint32_t)strtoul(mark + strlen(CODE_MARK), NULL, 16);
    return call;
  }
  char *offset = strstr(line, "+0x");
  char *function = offset ? strchr(offset, ' ') : NULL;
  if (!function) return make_call("", line, "");
  *function++ = '\0';
  char place[64] = "";
  offset = strstr(function, "+0x");
  const char *source = offset ? strchr(offset, ' ') : NULL;
  if (source) snprintf(place, sizeof place, "%s", source);
  if (offset) *offset = '\0';
  return make_call(function, line, place);
}

/* Cuts off "+0x1c" or " + 28". */
static void cut_offset(char *function) {
  char *plus = strrchr(function, '+');
  if (!plus || !isdigit((unsigned char)plus[1 + (plus[1] == ' ')])) return;
  while (plus > function && plus[-1] == ' ') plus--;
  *plus = '\0';
}

/* After "#1 ": "[0xADDRESS] [in FUNCTION] [FILE:LINE[:COLUMN]] [(FILE+0xOFFSET)] [(BuildId: ..)]".
 * ThreadSanitizer has neither the address nor the "in". */
static Call parse_reported_frame(char *line) {
  char *build = strstr(line, " (BuildId");
  if (build) *build = '\0';
  if (starts_with(line, "0x")) line += strcspn(line, " ");
  if (starts_with(line, " in ")) line += strlen(" in ");
  const char *file = "";
  char *last = strrchr(line, '(');
  if (last && (strstr(last, "+0x") || starts_with(last, "(<unknown"))) {
    last[strcspn(last, ")")] = '\0';
    file = last[1] == '<' ? "?" : without_folders(last + 1);
    while (last > line && last[-1] == ' ') last--;
    *last = '\0';
  }
  char place[64] = "";
  last = strrchr(line, ' ');
  if (last && strpbrk(last, ":/.") && !strchr(last, ')')) {
    *last++ = '\0';
    if (strstr(last, "sanitizer") || strstr(last, "compiler-rt/") || strstr(last, "sysdeps/")) {
      file = "?";
    }
    char *number = strchr(last, ':');
    if (number) number[1 + strcspn(number + 1, ":")] = '\0';
    if (number) snprintf(place, sizeof place, " %s", without_folders(last));
  }
  /* Without a symbol, "FILE+0xOFFSET" may stand in its place. */
  if (line[strspn(line, " ")] == '/') return make_call("", without_folders(line), "");
  cut_offset(line);
  return make_call(line, file, place);
}

/* "FILE([FUNCTION]+0xOFFSET)", as glibc prints it before the address. */
static Call parse_backtrace_frame(char *line) {
  char *function = strchr(line, '(');
  *function++ = '\0';
  function[strcspn(function, ")")] = '\0';
  char file[100];
  snprintf(file, sizeof file, "%s%s", without_folders(line), *function == '+' ? function : "");
  cut_offset(function);
  return make_call(function, file, "");
}

/* False if the line is no frame. */
static bool parse_printed_frame(char *line, Call *call) {
  line += strspn(line, " \t");
  const char *offset = strstr(line, "+0x");
  const char *bracket = strchr(line, '(');
  char *address = strstr(line, " 0x0000");
  if (*line == '#' && isdigit((unsigned char)line[1]) && strchr(line, ' ')) {
    line = strchr(line, ' ');
    *call = parse_reported_frame(line + strspn(line, " "));
  } else if (offset && bracket && bracket < offset && strstr(offset, "[0x")) {
    *call = parse_backtrace_frame(line);
  } else if (address && line[strspn(line, "0123456789")] == ' ') {
    /* LLVM's without a symbolizer: "NUMBER FILE 0xADDRESS [FUNCTION + OFFSET]". */
    char *function = address + 1 + strcspn(address + 1, " ");
    *address = '\0';
    cut_offset(function);
    *call = make_call(function, line + strspn(line, "0123456789 "), "");
    call->is_own = call->is_own && *function;
  } else {
    return false;
  }
  return true;
}

static int compare_calls(const void *first, const void *second) {
  return strcmp(((const Call *)first)->name, ((const Call *)second)->name);
}

static void describe_mark(uint32_t mark, Text *text) {
  if (mark) text_format(text, CODE_MARK "%06" PRIx32 "]", mark >> 8);
}

/* False if no call comes twice. */
static bool describe_cycle(Calls calls, Text *text) {
  Calls outer = {0};
  ARRAY_APPEND(outer, calls.items + LEAF_FRAMES, calls.count - LEAF_FRAMES);
  qsort(outer.items, outer.count, sizeof(Call), compare_calls);
  int named = 0;
  const char *last = "";
  /* A sum, since a rebuild may put the functions in another order. */
  uint32_t mark = 0;
  for (uint32_t i = 1; i < outer.count; i++) {
    const Call *call = &outer.items[i];
    if (!call->is_own || compare_calls(call, call - 1) || !strcmp(call->name, last)) continue;
    if (named < FRAMES_NAMED) {
      text_format(text, "%s%s", named++ ? ", " : " in recursion of ", call->name);
    }
    mark += call->code_mark;
    last = call->name;
  }
  describe_mark(mark, text);
  ARRAY_FREE(outer);
  return named > 0;
}

/* Whether it is main, a thread's first function, or the start-up code: all that follows main is two
 * frames of the C library's and _start. */
static bool is_outermost(Calls calls, const Call *call) {
  const Call *last = &calls.items[calls.count - 1];
  if (call == last) return call > calls.items && !call[-1].is_own;
  return last - call <= 3 && !call[1].is_own;
}

static bool describe_calls(Calls calls, bool may_be_overflow, Text *text) {
  if (may_be_overflow && calls.count >= MAX_FRAMES && describe_cycle(calls, text)) return true;
  int named = 0;
  uint32_t mark = 0;
  FOR_EACH (const Call, call, calls) {
    if (!call->is_own || named == FRAMES_NAMED) continue;
    text_format(text, "%s%s%s", named ? " < " : " in ", call->name, named ? "" : call->place);
    /* As a caller, main says little, and is often edited. */
    if (call->code_mark && !(named && is_outermost(calls, call))) {
      mark = mark * 0x9e3779b1U + call->code_mark;
    }
    named++;
  }
  describe_mark(mark, text);
  return named > 0;
}

/* Copies a line, and moves on to the next. False at the end. */
static bool take_line(const char **text, Text *line) {
  if (!**text) return false;
  const size_t length = strcspn(*text, "\n");
  line->count = 0;
  text_format(line, "%.*s", (int)length, *text);
  *text += length + ((*text)[length] == '\n');
  return true;
}

/* Among the frames of LLVM's crash handler are some without a symbol, whose offsets would change a
 * signature with each build. */
static void disown_handler(Calls calls) {
  for (uint32_t first = 1; first < calls.count && !calls.items[first - 1].is_own; first++) {
    if (!starts_with(calls.items[first - 1].name, "llvm::sys::")) continue;
    uint32_t end = first;
    while (end < calls.count && calls.items[end].is_own && !calls.items[end].has_symbol) end++;
    if (end == calls.count || calls.items[end].is_own || end - first > HANDLER_FRAMES) continue;
    for (uint32_t i = first; i < end; i++) calls.items[i].is_own = false;
  }
}

bool describe_reported_site(const char *report, bool may_be_overflow, Text *text) {
  Calls calls = {0};
  Text line = {0};
  while (take_line(&report, &line)) {
    Call call;
    if (parse_printed_frame(line.items, &call)) {
      ARRAY_PUSH(calls, call);
    } else if (calls.count) {
      break;
    }
  }
  disown_handler(calls);
  const bool described = describe_calls(calls, may_be_overflow, text);
  ARRAY_FREE(line);
  ARRAY_FREE(calls);
  return described;
}

bool describe_traced_site(const char *stack, bool may_be_overflow, Text *text) {
  Calls calls = {0};
  Text line = {0};
  while (take_line(&stack, &line)) {
    if (line.count) ARRAY_PUSH(calls, parse_traced_frame(line.items));
  }
  const bool described = describe_calls(calls, may_be_overflow, text);
  ARRAY_FREE(line);
  ARRAY_FREE(calls);
  return described;
}
