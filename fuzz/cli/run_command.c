#include <stdio.h>

#include "fuzz/cli/run_session.h"

enum { ROW_LENGTH = 8, TEXEL_LENGTH = 4 };

static bool continues_row(const Output *last, const Output *output) {
  Site next = last->site;
  const bool in_bytes = next.space == SPACE_BUFFER || next.space == SPACE_ADDRESS;
  next.offset += in_bytes ? last->numeric.width / 8 : 1;
  return compare_sites(&next, &output->site) == 0 &&
         is_same_numeric(last->numeric, output->numeric) &&
         last->order_dependent == output->order_dependent && !output->irrelevant &&
         (next.space != SPACE_IMAGE || next.offset % TEXEL_LENGTH != 0);
}

static void print_rows(const Outcome *outcome) {
  const Output *outputs = outcome->outputs.items;
  for (uint32_t first = 0, end = 1; first < outcome->outputs.count; first = end++) {
    if (outputs[first].irrelevant) continue;
    while (end < MIN(outcome->outputs.count, first + ROW_LENGTH) &&
           continues_row(&outputs[end - 1], &outputs[end])) {
      end++;
    }
    printf("  %s: %s", site_phrase(&outputs[first].site).text,
           type_phrase(outputs[first].numeric).text);
    for (uint32_t i = first; i < end; i++) printf(" %s", value_phrase(&outputs[i]).text);
    printf("%s\n", outputs[first].order_dependent ? " (order-dependent)" : "");
  }
}

static void print_run(const Runner *runner, const EntryPointRun *run) {
  const Outcome *outcome = &run->outcome;
  printf("%s: ", entry_point_phrase(run->request.module, run->request.entry_point).text);
  if (outcome->verdict) {
    print_verdict(run->request.module, outcome);
    return;
  }
  if (runner->vulkan.only_compiles) {
    printf("compiled\n");
    return;
  }
  uint32_t relevant = 0;
  uint32_t order_dependent = 0;
  FOR_EACH (const Output, output, outcome->outputs) {
    relevant += !output->irrelevant;
    order_dependent += !output->irrelevant && output->order_dependent;
  }
  /* A driver cannot tell whether a run was defined. */
  printf("%s, %u output%s", run->explanation.verdict ? "finished" : "defined", relevant,
         relevant == 1 ? "" : "s");
  if (order_dependent) printf(", %u of them order-dependent", order_dependent);
  printf("\n");
  print_rows(outcome);
}

static json_t *entry_json(const Runner *runner, const EntryPointRun *run) {
  json_t *outputs = json_array();
  FOR_EACH (const Output, output, run->outcome.outputs) {
    if (output->irrelevant) continue;
    json_t *json = site_json(output);
    json_object_update_new(json, value_json(output));
    json_object_set_new(json, "orderDependent", json_boolean(output->order_dependent));
    json_array_append_new(outputs, json);
  }
  json_t *entry = entry_point_json(run->request.module, run->request.entry_point);
  json_object_update_new(entry, run_json(runner, run));
  json_object_set_new(entry, "orderDependent",
                      json_boolean(has_order_dependent_output(&run->outcome)));
  json_object_set_new(entry, "outputs", outputs);
  return entry;
}

static ExitStatus run_entry_points(RunSession *session) {
  const LoadedModule *loaded = &session->modules[0];
  ExitStatus status = EXIT_DONE;
  FOR_EACH_IN_SECTION (entry_point, loaded->runnable.module, SECTION_ENTRY_POINTS) {
    if (!is_chosen(session, entry_point)) continue;
    EntryPointRun run;
    const bool ran = run_in_session(session, loaded, entry_point, session->budget, &run);
    const Verdict verdict = run.outcome.verdict;
    if (ran && session->args->common.json) {
      json_array_append_new(session->entries, entry_json(&session->runner, &run));
    }
    if (ran && prints_text(&session->args->common)) print_run(&session->runner, &run);
    entry_run_free(&run);
    if (!ran) return EXIT_BAD_INPUT;
    if (verdict && status != EXIT_NO) status = is_fault(verdict) ? EXIT_NO : EXIT_BAD_INPUT;
  }
  if (session->args->common.json) print_json(run_session_json(session));
  return status;
}

static ExitStatus run_module(const void *parsed) {
  RunSession session;
  ExitStatus status = run_session_init(&session, parsed);
  if (status == EXIT_DONE) {
    status = session.args->output             ? write_results(&session)
             : session.args->results_to_check ? check_results(&session)
                                              : run_entry_points(&session);
  }
  run_session_free(&session);
  return status;
}

static bool check_run(const void *parsed, Error *error) {
  const RunArgs *args = parsed;
  if (args->results_to_check && (args->output || args->on != ON_REFERENCE)) {
    return FAIL(error, "--check-results goes with neither --results nor --on");
  }
  return !args->common.json || !(args->output || args->results_to_check) ||
         FAIL(error, "--json goes with neither --results nor --check-results");
}

const Command run_command = {
    .name = "run",
    .usage = "run IN [options]",
    .summary = "Run each entry point of a module or a sequence, and print its outputs",
    .example = "spvmorph run shader.spv --inputs inputs.json",
    .args_size = sizeof(RunArgs),
    .groups = {{GROUP_RUN},
               SESSION_GROUPS,
               {GROUP_RESULTS},
               TAKES(GROUP_ENTRY_POINT, RunArgs, entry_point),
               TAKES(GROUP_INPUT_SEARCH, RunArgs, found_inputs_file)},
    .input_count = 1,
    .run = run_module,
    .check = check_run,
};
