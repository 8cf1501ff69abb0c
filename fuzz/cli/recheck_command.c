#include <stdio.h>

#include "base/format.h"
#include "fuzz/campaign/finding/name.h"
#include "fuzz/campaign/finding/recheck.h"
#include "fuzz/cli/cli.h"
#include "fuzz/report/junit.h"

/* A tool that some findings are run on. It is opened once, whether or not that works. */
typedef struct {
  Target target;
  bool is_given, is_open, is_used;
  Error error;
} Tool;

typedef struct {
  const RecheckArgs *args;
  Arena arena;
  Strings folders;
  ARRAY(Description) findings;
  ARRAY(Error) problems; /* For each of those: why it cannot be read, or else empty. */
  ARRAY(Tool *) tools;
  Workspace workspace;
  uint32_t counts[STATUS_COUNT];
  json_t *list;
  TestSuite suite;
} Rechecking;

static Tool *open_tool(Rechecking *rechecking, const char *text, bool is_given) {
  Tool *tool = allocate(1, sizeof *tool);
  tool->is_given = is_given;
  tool->is_open = target_open(&tool->target, text, &tool->error);
  ARRAY_PUSH(rechecking->tools, tool);
  return tool;
}

/* Among the findings of a program; for null, among all. */
static bool have_one_label(Rechecking *rechecking, const char *program) {
  const char *label = "";
  Arena arena = {0};
  bool is_one = true;
  FOR_EACH (const Description, finding, rechecking->findings) {
    if (!*finding->label ||
        (program && strcmp(default_label(finding->definition, &arena), program) != 0)) {
      continue;
    }
    is_one &= !*label || strcmp(label, finding->label) == 0;
    label = finding->label;
  }
  arena_free(&arena);
  return is_one;
}

/* By its label; else by what the program is called; or the only one, for findings of one tool.
 * Two command lines of one program differ in their flags, and two drivers in all but the name, so
 * one must not stand for both. */
static Tool *given_tool(Rechecking *rechecking, const Description *finding) {
  const char *program = default_label(finding->definition, &rechecking->arena);
  const bool is_built_in = !strstr(finding->definition, "{in}");
  const bool is_one_tool = is_built_in && !starts_with(program, "vulkan");
  Tool *alike = NULL;
  for (uint32_t i = 0; i < rechecking->args->targets.count; i++) {
    Tool *tool = rechecking->tools.items[i];
    const Target *target = &tool->target;
    if (strcmp(target->name, finding->label) == 0) return tool;
    const bool is_only = rechecking->args->targets.count == 1 && !is_built_in &&
                         !target->is_built_in && have_one_label(rechecking, NULL);
    const bool is_namesake = !target->is_labelled && strcmp(target->name, program) == 0 &&
                             (is_one_tool || have_one_label(rechecking, program));
    if (!alike && (is_only || is_namesake)) alike = tool;
  }
  return alike;
}

static Tool *tool_for(Rechecking *rechecking, const Description *finding) {
  Tool *given = given_tool(rechecking, finding);
  if (given) return given;
  FOR_EACH (Tool *const, tool, rechecking->tools) {
    if (!(*tool)->is_given && strcmp((*tool)->target.text, finding->definition) == 0) return *tool;
  }
  return open_tool(rechecking, finding->definition, false);
}

/* As in a campaign, so that its --target options can be given again. */
static void settle_labels(Rechecking *rechecking) {
  Strings taken = {0};
  for (int is_labelled = 1; is_labelled >= 0; is_labelled--) {
    FOR_EACH (Tool *const, tool, rechecking->tools) {
      Target *target = &(*tool)->target;
      if (target->is_labelled != is_labelled) continue;
      target->name = claim_label(target->name, &taken, &target->arena);
    }
  }
  ARRAY_FREE(taken);
}

/* A --target that stands for none would leave the findings to the old build, in silence. */
static bool open_given_tools(Rechecking *rechecking, Error *error) {
  FOR_EACH (const char *const, text, rechecking->args->targets) {
    const Tool *tool = open_tool(rechecking, *text, true);
    if (!tool->is_open) return FAIL(error, "--target: %s", tool->error.message);
  }
  settle_labels(rechecking);
  FOR_EACH (const Description, finding, rechecking->findings) {
    Tool *tool = given_tool(rechecking, finding);
    if (tool) tool->is_used = true;
  }
  bool is_any_used = !rechecking->findings.count || !rechecking->tools.count;
  FOR_EACH (Tool *const, tool, rechecking->tools) is_any_used |= (*tool)->is_used;
  FOR_EACH (Tool *const, tool, rechecking->tools) {
    if ((*tool)->is_used || !rechecking->findings.count) continue;
    const char *label = rechecking->findings.items[0].label;
    if (!*label && !is_any_used) return FAIL(error, "%s", rechecking->problems.items[0].message);
    error_set(error, "--target: no finding is of %s; say which it stands for, as in %s=TARGET",
              (*tool)->target.name, *label ? label : "LABEL");
    if (!is_any_used) return false;
    say("warning: %s", error->message);
  }
  return true;
}

static bool load_findings(Rechecking *rechecking, Error *error) {
  const CommonArgs *args = &rechecking->args->common;
  for (size_t i = 0; i < args->input_count; i++) {
    if (!list_findings(args->inputs[i], &rechecking->arena, &rechecking->folders, error)) {
      return false;
    }
  }
  ARRAY_RESIZE(rechecking->findings, rechecking->folders.count);
  ARRAY_RESIZE(rechecking->problems, rechecking->folders.count);
  for (uint32_t i = 0; i < rechecking->folders.count; i++) {
    Error *problem = &rechecking->problems.items[i];
    if (read_description(&rechecking->findings.items[i], rechecking->folders.items[i], problem)) {
      *problem = (Error){0};
    }
  }
  return true;
}

static Recheck run_finding(Rechecking *rechecking, uint32_t index) {
  const RecheckArgs *args = rechecking->args;
  const Description *finding = &rechecking->findings.items[index];
  const Error *problem = &rechecking->problems.items[index];
  if (*problem->message) return (Recheck){STATUS_UNTESTED, .detail = *problem};
  const Tool *tool = tool_for(rechecking, finding);
  if (!tool->is_open) return (Recheck){STATUS_UNTESTED, .detail = tool->error};
  const Limits limits = {args->timeout > 0 ? args->timeout : finding->limits.seconds,
                         args->megabytes ? args->megabytes : finding->limits.megabytes};
  return recheck_finding(finding, &tool->target, &rechecking->workspace, limits);
}

static void print_status(const Description *finding, const Recheck *recheck) {
  Text line = {0};
  text_format(&line, "%-8s  ", status_name(recheck->status));
  append_printable(&line, finding->folder, false);
  if (*recheck->detail.message) {
    text_format(&line, "\n%10s", "");
    append_printable(&line, recheck->detail.message, false);
  }
  printf("%s\n", line.items);
  fflush(stdout);
  ARRAY_FREE(line);
}

static void note_status(Rechecking *rechecking, const Description *finding,
                        const Recheck *recheck) {
  static const CaseOutcome outcomes[STATUS_COUNT] = {[STATUS_FAILS] = CASE_FAILURE,
                                                     [STATUS_CHANGED] = CASE_FAILURE,
                                                     [STATUS_FIXED] = CASE_PASSED,
                                                     [STATUS_UNTESTED] = CASE_ERROR};
  const char *status = status_name(recheck->status);
  const char *detail = recheck->detail.message;
  Error error;
  if (!save_status(finding->folder, recheck, &error)) say("warning: %s", error.message);
  rechecking->counts[recheck->status]++;
  json_array_append_new(
      rechecking->list,
      json_pack("{so ss so so so so}", "path", json_text(finding->folder), "status", status,
                "detail", json_text_or_null(detail), "target", json_text(finding->label), "version",
                json_text(recheck->version.text), "cause", json_text_or_null(finding->cause)));
  Text message = {0};
  text_format(&message, "%s: %s", status,
              *detail           ? detail
              : *finding->title ? finding->title
                                : finding->variant.signature);
  add_test_case(&rechecking->suite, finding->label, base_name(finding->folder),
                outcomes[recheck->status], message.items, message.items);
  ARRAY_FREE(message);
  if (prints_text(&rechecking->args->common)) print_status(finding, recheck);
}

static ExitStatus conclude_recheck(Rechecking *rechecking) {
  const RecheckArgs *args = rechecking->args;
  const uint32_t *counts = rechecking->counts;
  const uint32_t total = rechecking->findings.count;
  if (args->common.json) print_json(json_pack("{sO}", "findings", rechecking->list));
  if (prints_text(&args->common)) {
    printf("%u finding%s: %u fail%s, %u changed, %u fixed, %u untested\n", total, plural(total),
           counts[STATUS_FAILS], counts[STATUS_FAILS] == 1 ? "s" : "", counts[STATUS_CHANGED],
           counts[STATUS_FIXED], counts[STATUS_UNTESTED]);
  }
  Error error;
  if (args->junit && !write_test_suite(&rechecking->suite, args->junit, &error)) {
    return complain(&error);
  }
  return counts[STATUS_FIXED] == total ? EXIT_DONE : EXIT_NO;
}

static void rechecking_free(Rechecking *rechecking) {
  FOR_EACH (Tool *const, tool, rechecking->tools) {
    target_close(&(*tool)->target);
    free(*tool);
  }
  FOR_EACH (Description, finding, rechecking->findings) description_free(finding);
  if (rechecking->workspace.folder.count) workspace_close(&rechecking->workspace);
  ARRAY_FREE(rechecking->tools);
  ARRAY_FREE(rechecking->findings);
  ARRAY_FREE(rechecking->problems);
  ARRAY_FREE(rechecking->folders);
  ARRAY_FREE(rechecking->suite.cases);
  json_decref(rechecking->list);
  arena_free(&rechecking->arena);
}

static ExitStatus run_recheck(const void *parsed) {
  Rechecking rechecking = {parsed, .list = json_array()};
  Error error;
  const bool ready = start_junit(rechecking.args->junit, &error) &&
                     load_findings(&rechecking, &error) && open_given_tools(&rechecking, &error) &&
                     workspace_open(&rechecking.workspace, &error);
  for (uint32_t i = 0; ready && i < rechecking.findings.count; i++) {
    const Recheck recheck = run_finding(&rechecking, i);
    note_status(&rechecking, &rechecking.findings.items[i], &recheck);
  }
  const ExitStatus status =
      ready ? conclude_recheck(&rechecking) : give_up(rechecking.args->junit, &error);
  rechecking_free(&rechecking);
  return status;
}

const Command recheck_command = {
    .name = "recheck",
    .usage = "recheck DIR.. [--target TARGET].. [options]",
    .summary = "Run findings again, and say of each: fails, changed, fixed or untested",
    .example = "spvmorph recheck out --target spirv-opt@build/tools/spirv-opt",
    .args_size = sizeof(RecheckArgs),
    .groups = {{GROUP_RECHECK}, TAKES(GROUP_JUNIT, RecheckArgs, junit)},
    .input_count = 1,
    .takes_more_inputs = true,
    .run = run_recheck,
};
