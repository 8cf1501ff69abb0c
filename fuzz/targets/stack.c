#include "fuzz/targets/stack.h"

#include <elfutils/libdwfl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/targets/code_mark.h"
#include "fuzz/targets/debug_file.h"

enum { TRACING_SECONDS = 10, TRACING_MEGABYTES = 1024 };
/* Lines take long to look up, and only the first frame outside the runtime is named by its own. */
enum { FRAMES_WITH_LINES = 12 };

/* The tracer is a child too, so that the usual limits hold for it. It shares this with
 * its parent. */
typedef struct {
  char *const *arguments;
  int signal;
  bool died;
  Frames frames;
} Trace;

static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                         .find_debuginfo = find_debug_file};

/* Null if the process's files cannot be listed. */
static Dwfl *open_process(pid_t process) {
  Dwfl *session = dwfl_begin(&callbacks);
  if (session && dwfl_linux_proc_report(session, process) == 0 &&
      dwfl_report_end(session, NULL, NULL) == 0) {
    return session;
  }
  dwfl_end(session);
  return NULL;
}

/* Not by dwfl_module_getsrc, which needs a table of ranges that clang does not write. */
static void find_source_line(Dwfl_Module *module, Dwarf_Addr address, Frame *frame) {
  Dwarf_Addr bias = 0;
  for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));) {
    if (dwarf_haspc(unit, address - bias) <= 0) continue;
    Dwarf_Line *line = dwarf_getsrc_die(unit, address - bias);
    if (line && dwarf_lineno(line, &frame->line) == 0 && frame->line > 0) {
      frame->source = dwarf_linesrc(line, NULL, NULL);
    }
    return;
  }
}

static bool add_frame(Dwfl *session, Dwarf_Addr address, bool is_exact, Frames *frames) {
  /* After a call that never returns, the next instruction may be another function's. */
  if (!is_exact) address--;
  Dwfl_Module *module = dwfl_addrmodule(session, address);
  Frame found = {0};
  char *readable = NULL;
  if (module) {
    Dwarf_Addr start = 0;
    GElf_Sym symbol;
    found.file = dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL);
    found.file_offset = address - start;
    const char *name =
        dwfl_module_addrinfo(module, address, &found.function_offset, &symbol, NULL, NULL, NULL);
    if (name && starts_with(name, "_Z")) readable = demangle(name, NULL, NULL, NULL);
    if (name && found.function_offset < symbol.st_size) found.function = readable ? readable : name;
    if (found.function && frames->count < FRAMES_WITH_LINES && may_read_lines(module)) {
      find_source_line(module, address, &found);
    }
    Dwarf_Addr bias = 0;
    Elf *file = dwfl_module_getelf(module, &bias);
    if (file && !found.function) found.code_mark = mark_code(file, address - bias);
  }
  const bool has_room = frames_add(frames, found);
  free(readable);
  return has_room;
}

void name_own_frames(void *const *addresses, size_t count, Frames *frames) {
  Dwfl *session = open_process(getpid());
  for (size_t i = 0; session && i < count; i++) {
    add_frame(session, (uintptr_t)addresses[i], i == 0, frames);
  }
  dwfl_end(session);
}

/* Shared with the child that does the naming. */
typedef struct {
  const char *stack, *paths;
  bool is_done;
  Frames frames;
} Naming;

/* Each file gets a stretch of addresses of its own. */
static Dwarf_Addr base_of(uint32_t file) { return (Dwarf_Addr)(file + 1) << 36; }

/* False if none of the paths has this name. */
static bool find_path(const char *paths, const char *name, size_t length, uint32_t *index) {
  for (*index = 0; *paths; ++*index) {
    const size_t size = strcspn(paths, "\n");
    const char *own = paths + size;
    while (own > paths && own[-1] != '/') own--;
    if (own + length == paths + size && strncmp(own, name, length) == 0) return true;
    paths += size + (paths[size] == '\n');
  }
  return false;
}

static Dwfl *open_files(const char *paths) {
  Dwfl *session = dwfl_begin(&callbacks);
  for (uint32_t i = 0; session && *paths; i++) {
    Text path = {0};
    text_format(&path, "%.*s", (int)strcspn(paths, "\n"), paths);
    dwfl_report_elf(session, path.items, path.items, -1, base_of(i), false);
    paths += path.count + (paths[path.count] == '\n');
    ARRAY_FREE(path);
  }
  if (session) dwfl_report_end(session, NULL, NULL);
  return session;
}

static void run_naming(void *context) {
  Naming *naming = context;
  Dwfl *session = open_files(naming->paths);
  for (const char *line = naming->stack; session && *line;) {
    const size_t length = strcspn(line, "\n");
    const char *offset = strstr(line, "+0x");
    uint32_t file = 0;
    Dwarf_Addr address = 0;
    if (offset && find_path(naming->paths, line, (size_t)(offset - line), &file)) {
      address = base_of(file) + strtoull(offset + 1, NULL, 16);
    }
    if (dwfl_addrmodule(session, address)) {
      add_frame(session, address, true, &naming->frames);
    } else {
      frames_add_line(&naming->frames, line, length);
    }
    line += length + (line[length] == '\n');
  }
  naming->is_done = session;
  dwfl_end(session);
}

void name_recorded_frames(const char *stack, const char *paths, Text *named) {
  Naming *naming = *stack ? map_shared(sizeof *naming) : NULL;
  Child child;
  Error unused;
  if (naming) {
    naming->stack = stack;
    naming->paths = paths;
  }
  if (naming && start_function(&child, run_naming, naming, &unused)) {
    ChildExit ending = finish_child(&child, (Limits){TRACING_SECONDS, TRACING_MEGABYTES});
    ARRAY_FREE(ending.output);
  }
  text_format(named, "%s", naming && naming->is_done ? naming->frames.text : stack);
  if (naming) unmap_shared(naming, sizeof *naming);
}

static int visit_frame(Dwfl_Frame *frame, void *frames) {
  Dwarf_Addr address = 0;
  bool is_exact = false;
  const bool added =
      dwfl_frame_pc(frame, &address, &is_exact) &&
      add_frame(dwfl_thread_dwfl(dwfl_frame_thread(frame)), address, is_exact, frames);
  return added ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static void unwind(pid_t thread, Frames *frames) {
  *frames = (Frames){0};
  Dwfl *session = open_process(thread);
  if (session && dwfl_linux_proc_attach(session, thread, true) == 0) {
    dwfl_getthread_frames(session, thread, visit_frame, frames);
  }
  dwfl_end(session);
}

/* After a call through a wild pointer there is no code to unwind from, so the call is undone
 * meanwhile. False if that is not what happened. */
static bool unwind_wild_call(pid_t thread, void *fault, Frames *frames) {
#ifdef __x86_64__
  struct user_regs_struct actual;
  if (ptrace(PTRACE_GETREGS, thread, NULL, &actual) != 0 || actual.rip != (uintptr_t)fault) {
    return false;
  }
  struct user_regs_struct caller = actual;
  caller.rip = (uint64_t)ptrace(PTRACE_PEEKDATA, thread, actual.rsp, NULL) - 1;
  caller.rsp += sizeof caller.rip;
  ptrace(PTRACE_SETREGS, thread, NULL, &caller);
  unwind(thread, frames);
  ptrace(PTRACE_SETREGS, thread, NULL, &actual);
  return true;
#else
  (void)thread, (void)fault, (void)frames;
  return false;
#endif
}

static void record_signal(pid_t thread, bool is_its_second, Frames *frames) {
  siginfo_t information;
  if (ptrace(PTRACE_GETSIGINFO, thread, NULL, &information) != 0) return;
  const bool was_raised = information.si_code <= 0;
  /* A program's own crash handler ends by raising a signal, far from the fault. */
  if (was_raised && is_its_second) return;
  if (information.si_signo != SIGSEGV || !unwind_wild_call(thread, information.si_addr, frames)) {
    unwind(thread, frames);
  }
}

static void follow(Trace *trace) {
  pid_t unwound = 0;
  int status = 0;
  for (pid_t thread = 0; !trace->died && (thread = waitpid(-1, &status, __WALL)) > 0;) {
    trace->died = WIFSIGNALED(status) && WTERMSIG(status) == trace->signal;
    if (!WIFSTOPPED(status)) continue;
    const bool is_event = status >> 16 != 0;
    /* Each new thread and process starts with a SIGSTOP. */
    const long signal = is_event || WSTOPSIG(status) == SIGSTOP ? 0 : WSTOPSIG(status);
    if (is_crash_signal((int)signal)) {
      record_signal(thread, thread == unwound, &trace->frames);
      unwound = thread;
    }
    ptrace(PTRACE_CONT, thread, NULL, signal);
  }
}

static void run_tracer(void *context) {
  Trace *trace = context;
  const pid_t program = fork();
  if (program == 0) {
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0) {
      become_program(trace->arguments);
    }
    _exit(EXIT_FAILURE);
  }
  const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                       PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
  if (program > 0 && waitpid(program, NULL, 0) == program &&
      ptrace(PTRACE_SETOPTIONS, program, NULL, options) == 0 &&
      ptrace(PTRACE_CONT, program, NULL, NULL) == 0) {
    follow(trace);
  }
}

void trace_crash(const Workspace *workspace, char *const *arguments, Limits limits, int signal,
                 Text *stack) {
  Trace *trace = map_shared(sizeof *trace);
  if (!trace) return;
  trace->arguments = arguments;
  trace->signal = signal;
  limits.seconds += TRACING_SECONDS;
  if (limits.megabytes) limits.megabytes += TRACING_MEGABYTES;
  Child tracer;
  Error unused;
  if (start_function(&tracer, run_tracer, trace, &unused)) {
    ChildExit ending = workspace_finish_child(workspace, &tracer, limits);
    ARRAY_FREE(ending.output);
  }
  if (trace->died) text_format(stack, "%s", trace->frames.text);
  unmap_shared(trace, sizeof *trace);
}
