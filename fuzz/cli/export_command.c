#include <stdio.h>

#include "base/file.h"
#include "base/format.h"
#include "fuzz/cli/run_session.h"
#include "fuzz/export/amber.h"

static bool spell_out(const RunSession *session, Handle entry_point, Text *contents, Error *error) {
  const Inputs *inputs = session->runner.vulkan.only_compiles ? NULL : &session->inputs;
  Job job;
  Outcome outcome = {0};
  json_t *json =
      portable_job_init(&job, session->modules[0].runnable.module, entry_point, inputs, &outcome)
          ? spell_out_job(&job, &outcome)
          : NULL;
  job_free(&job);
  if (json) append_json_line(json, contents);
  return json || FAIL(error, "a runner cannot be given this: %s", outcome.reason.message);
}

static bool make_script(const RunSession *session, Handle entry_point, AmberExport *exported,
                        Error *error) {
  const ExportRequest request = {
      request_for(&session->modules[0].runnable, entry_point, &session->inputs, session->budget),
      &session->runner.ignored, session->runner.vulkan.only_compiles};
  if (export_to_amber(request, exported, error)) {
    return request.only_compiles || exported->exact || exported->inexact ||
           FAIL(error, "the script would check nothing: %s; --compile-only asks for such a one",
                exported->unchecked ? "a device may give any value to each output"
                                    : "the shader writes nothing on these inputs");
  }
  const Error cause = *error;
  return exported->lacks_results && FAIL(error,
                                         "%.1800s\n--compile-only needs none, and `spvmorph run "
                                         "--search-inputs` may find inputs that give some",
                                         cause.message);
}

static void print_export(const RunArgs *args, const AmberExport *exported) {
  say_lines("warning: ", text_string(&exported->warnings));
  if (exported->has_lost_mip_levels) {
    say_lines("warning: ",
              "Amber takes no data for mip levels, so the script's images have only one\n");
  }
  if (args->common.json) {
    print_json(json_pack("{so ss sI sI sI}", "output", json_text(args->output), "flags",
                         text_string(&exported->flags), "exact", (json_int_t)exported->exact,
                         "inexact", (json_int_t)exported->inexact, "unchecked",
                         (json_int_t)exported->unchecked));
  }
  if (!prints_text(&args->common)) return;
  Text path = {0};
  quote_word(is_dash(args->output) ? "FILE" : args->output, &path);
  if (args->on != ON_VULKAN_COMPILE) {
    printf("It checks %u output%s exactly and %u within a tolerance", exported->exact,
           plural(exported->exact), exported->inexact);
    if (exported->unchecked) printf("; %u more may have any value", exported->unchecked);
    printf(".\n");
  }
  printf("To run it: amber %s %s\n", text_string(&exported->flags), path.items);
  ARRAY_FREE(path);
}

static ExitStatus export_entry_point(const RunSession *session, Handle entry_point) {
  const RunArgs *args = session->args;
  const LoadedModule *loaded = &session->modules[0];
  const char *const read[] = {loaded->path, loaded->sequence.facts_source, session->inputs_path};
  const bool is_for_runner = ends_with(args->output, ".json");
  AmberExport exported = {0};
  Error error;
  const bool done = check_output(args->output, read, LENGTH(read), &error) &&
                    ((is_for_runner ? spell_out(session, entry_point, &exported.script, &error)
                                    : make_script(session, entry_point, &exported, &error)) ||
                     FAIL_IN(&error, "%s", loaded->path)) &&
                    files_write(&(OutputFile){args->output, exported.script}, 1, &error);
  if (done && !is_for_runner) print_export(args, &exported);
  if (done && is_for_runner && args->common.json) {
    print_json(json_pack("{so}", "output", json_text(args->output)));
  }
  amber_export_free(&exported);
  return done ? EXIT_DONE : complain(&error);
}

static ExitStatus run_export(const void *parsed) {
  RunSession session;
  ExitStatus status = run_session_init(&session, parsed);
  if (status == EXIT_DONE) {
    const Handle entry_point = choose_entry_point(&session);
    status = entry_point ? export_entry_point(&session, entry_point) : EXIT_BAD_INPUT;
  }
  run_session_free(&session);
  return status;
}

const Command export_command = {
    .name = "export",
    .usage = "export IN -o OUT.amber|OUT.json [options]",
    .summary = "Write a shader with its inputs and results for Amber, or its inputs for a runner",
    .example = "spvmorph export shader.spv -o shader.amber --inputs inputs.json",
    .args_size = sizeof(RunArgs),
    .groups = {TAKES(GROUP_OUTPUT, RunArgs, output),
               SESSION_GROUPS,
               {GROUP_EXPORT},
               TAKES(GROUP_ENTRY_POINT, RunArgs, entry_point)},
    .input_count = 1,
    .run = run_export,
};
