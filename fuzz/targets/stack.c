#include "fuzz/targets/stack.h"

#include <elfutils/libdwfl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRACING_SECONDS = 5, TRACING_MEGABYTES = 512 };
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

/* The usual finder may ask a debuginfod server. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **path) {
  (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum;
  (void)path;
  return -1;
}

/* Null if the process's files cannot be listed. */
static Dwfl *open_process(pid_t process) {
  static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                           .find_debuginfo = find_no_debug_file};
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
    if (found.function && frames->count < FRAMES_WITH_LINES) {
      find_source_line(module, address, &found);
    }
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
