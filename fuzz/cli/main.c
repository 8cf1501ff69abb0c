#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fuzz/cli/cli.h"

static const Command *const commands[] = {
    &campaign_command,   &report_command,  &recheck_command,   &fuzz_command,
    &replay_command,     &shrink_command,  &reduce_command,    &run_command,
    &compare_command,    &inspect_command, &normalize_command, &export_command,
    &synthesize_command, &kinds_command,   &corpus_command,    &compat_command};

static void print_overview(FILE *stream) {
  fprintf(stream,
          "spvmorph changes SPIR-V modules without changing what they compute, to test their "
          "consumers.\n\n"
          "Usage: spvmorph COMMAND [options]\n\n");
  for (size_t i = 0; i < LENGTH(commands); i++) {
    fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
  }
  fprintf(stream,
          "\n`spvmorph COMMAND --help` says more, and `spvmorph --version` gives the "
          "versions.\n\nExample:\n  %s\n",
          campaign_command.example);
}

static ExitStatus dispatch(char *const *arguments) {
  const char *name = arguments[0];
  if (!name) {
    print_overview(stderr);
    return EXIT_BAD_INPUT;
  }
  for (size_t i = 0; i < LENGTH(commands); i++) {
    if (strcmp(name, commands[i]->name) == 0) return parse_and_run(commands[i], arguments + 1);
  }
  if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
    print_overview(stdout);
  } else if (strcmp(name, "--version") == 0) {
    print_version();
  } else {
    say("error: unknown command '%s'; `spvmorph --help` lists them", name);
    return EXIT_BAD_INPUT;
  }
  return EXIT_DONE;
}

static bool is_spirv_fuzz(const char *path) {
  return strcmp(path, "spirv-fuzz") == 0 || ends_with(path, "/spirv-fuzz");
}

/* A closed standard stream would pass its number to the next file or socket, which would then get
 * what is printed. Writing to the stand-in still fails. */
static void fill_closed_streams(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

int main(int count, char **arguments) {
  fill_closed_streams();
  handle_lack_of_memory();
  /* A limit on file size should fail the write, so that the temporary file is removed. */
  signal(SIGXFSZ, SIG_IGN);
  const ExitStatus status = count > 0 && is_spirv_fuzz(arguments[0])
                                ? parse_and_run(&compat_command, arguments + 1)
                                : dispatch(arguments + (count > 0));
  if (fflush(stdout) == 0 && !ferror(stdout)) return (int)status;
  say("error: cannot write to standard output: %s", strerror(errno));
  return EXIT_BAD_INPUT;
}
