#include "fuzz/campaign/finding/recheck.h"

#include "base/file.h"
#include "base/format.h"
#include "fuzz/campaign/control.h"
#include "fuzz/campaign/diagnosis/wrong_result.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/oracle/user_inputs.h"
#include "proto/json.h"

/* A failure that a campaign confirms need not come every time. */
enum { PASSES_TO_BE_FIXED = 10 };

const char *status_name(FindingStatus status) {
  static const char *const names[STATUS_COUNT] = {[STATUS_FAILS] = "fails",
                                                  [STATUS_CHANGED] = "changed",
                                                  [STATUS_FIXED] = "fixed",
                                                  [STATUS_UNTESTED] = "untested"};
  return names[status];
}

static bool has_unnamed_site(const char *signature) { return strstr(signature, "+0x"); }

/* Between a build with symbols and one without, only what comes before the site can be compared.
 * So it is with a crash that did not come again when its stack was to be taken. */
static bool is_same_crash(const char *before, const char *now) {
  const char *site = strstr(before, " in ");
  const size_t length = site ? (size_t)(site - before) : 0;
  return site && strncmp(before, now, length) == 0 &&
         (!now[length] ||
          (starts_with(now + length, " in ") && has_unnamed_site(before) != has_unnamed_site(now)));
}

static bool fails_as_before(const Description *finding, const Recheck *now) {
  const StoredFailure *before = &finding->reproducer;
  return now->type == before->type &&
         (now->type == RESULT_WRONG_RESULT || now->type == RESULT_HANG ||
          strcmp(lasting_signature(before->signature).text,
                 lasting_signature(now->signature.text).text) == 0 ||
          (now->type == RESULT_CRASH && is_same_crash(before->signature, now->signature.text)) ||
          (finding->is_of_format_1 && strcmp(finding->version, now->version.text) == 0));
}

/* A tool that is broken, or was half built, says nothing about the finding. */
static bool fails_on_any_shader(const Reproduction *reproduction, const Result *result) {
  Reproduction same = *reproduction;
  same.type = result->type;
  same.signature = result->signature;
  Words empty = {0};
  Error ignored;
  make_control(&same.setup.expectation->seed->module, 0, &empty);
  const bool fails = empty.count && reproduces(&same, &empty, &ignored) == ANSWER_YES;
  ARRAY_FREE(empty);
  return fails;
}

static FindingStatus judge_failure(const Description *finding, const Reproduction *reproduction,
                                   const Result *result, Recheck *recheck) {
  recheck->type = result->type;
  recheck->signature = result->signature;
  if (fails_as_before(finding, recheck)) return STATUS_FAILS;
  const bool is_broken = fails_on_any_shader(reproduction, result);
  error_set(&recheck->detail, "%s%s: %s", is_broken ? "it fails on an empty shader too: " : "",
            result_name(result->type), result->signature.text);
  return is_broken ? STATUS_UNTESTED : STATUS_CHANGED;
}

static FindingStatus judge_pass(const Reproduction *reproduction, const Result *result,
                                Error *detail) {
  const Expectation *own = reproduction->setup.expectation;
  if (result->type == RESULT_UNSUPPORTED) {
    error_set(detail, "unsupported: %s", result->signature.text);
  } else if (reproduction->type == RESULT_WRONG_RESULT && !result->was_compared) {
    error_set(detail, "its results were not compared: %s",
              own->status != SEED_DEFINED ? own->reason.message
              : result->type              ? result->signature.text
                                          : "this target gives none back");
  } else if (reproduction->type == RESULT_INVALID_OUTPUT && !reproduction->target->is_built_in &&
             !gives_results(reproduction->target)) {
    error_set(detail, "its output was not validated: the command has no {out}");
  }
  return *detail->message ? STATUS_UNTESTED : STATUS_FIXED;
}

static FindingStatus run_again(const Description *finding, const Reproduction *reproduction,
                               const Words *module, Recheck *recheck) {
  Result result = {0};
  FindingStatus status = STATUS_FIXED;
  for (int run = 0; status == STATUS_FIXED && run < PASSES_TO_BE_FIXED; run++) {
    status = !reproduce(reproduction, module, &result, &recheck->detail) ? STATUS_UNTESTED
             : is_failure(result.type) ? judge_failure(finding, reproduction, &result, recheck)
                                       : judge_pass(reproduction, &result, &recheck->detail);
  }
  result_free(&result);
  return status;
}

/* The command has the inputs too, and a finding of format 1 has them nowhere else. On others, the
 * bug may well not show. */
static bool load_own_inputs(const Description *finding, const Workspace *workspace,
                            const char *module_path, const Variant *variant, SeedInputs *inputs,
                            Error *error) {
  if (!load_seed_inputs(inputs, NULL, module_path, variant, error)) return false;
  const char *start = strstr(finding->command, "echo '");
  const char *end = start ? strstr(start, "' > inputs.json") : NULL;
  if (inputs->path || !end) return true;
  start += strlen("echo '");
  Text path = {0};
  append_path(&path, workspace->folder.items, "bug" INPUTS_EXTENSION);
  OutputFile file = {path.items};
  text_append(&file.contents, start, (size_t)(MAX(start, end) - start));
  const bool loaded = files_write(&file, 1, error) &&
                      load_seed_inputs(inputs, path.items, module_path, variant, error);
  ARRAY_FREE(file.contents);
  ARRAY_FREE(path);
  return loaded;
}

/* Format 1 named a wrong result after its steps. */
static void rename_wrong_result(const Reproduction *reproduction, const Words *module,
                                Signature *signature) {
  Reproducer reduced = reproducer_of(reproduction, module);
  Error ignored;
  reduced.failure.signature = *signature;
  if (blame_pass(&reduced, true, 0, &ignored) != ANSWER_FAILED) {
    const Needs needs = find_needs(&reduced);
    *signature = reduced_signature(&reduced, &needs);
  }
  reproducer_free(&reduced);
}

static FindingStatus recheck_module(const Description *finding, Reproduction *reproduction,
                                    Recheck *recheck) {
  Error *error = &recheck->detail;
  Environment environment = finding->environment;
  Text path = {0};
  Words module = {0};
  Variant variant = {0};
  SeedInputs inputs = {0};
  FindingStatus status = STATUS_UNTESTED;
  append_path(&path, finding->folder, REPRODUCER_NAME);
  if (load_module(path.items, &environment, &module, error) &&
      variant_init(&variant, &module, environment, (StatedFacts){0}, NULL, error) &&
      load_own_inputs(finding, reproduction->setup.workspace, path.items, &variant, &inputs,
                      error)) {
    Expectation expectation;
    expectation_init_on(&expectation, &variant, &inputs.inputs, SET_BUDGET);
    ignore_order(&expectation);
    reproduction->setup.expectation = &expectation;
    *error = (Error){0};
    status = run_again(finding, reproduction, &module, recheck);
    if (status == STATUS_FAILS && recheck->type == RESULT_WRONG_RESULT && finding->is_of_format_1) {
      rename_wrong_result(reproduction, &module, &recheck->signature);
    }
    reproduction->setup.expectation = NULL;
    expectation_free(&expectation);
  }
  seed_inputs_free(&inputs);
  variant_free(&variant);
  ARRAY_FREE(module);
  ARRAY_FREE(path);
  return status;
}

static bool is_of_a_runner(const Description *finding, const Target *target) {
  return gives_results(target) && strstr(finding->command, "spvmorph export ") &&
         !strstr(finding->command, " --compile-only ");
}

Recheck recheck_finding(const Description *finding, const Target *target,
                        const Workspace *workspace, Limits limits) {
  const StoredFailure *before = &finding->reproducer;
  Recheck recheck = {STATUS_UNTESTED, .version = literal_signature(target->version)};
  if (before->type < RESULT_UNSUPPORTED) {
    error_set(&recheck.detail, "'%s' is no failure that a run could show",
              result_name(before->type));
    return recheck;
  }
  Target with_patterns = *target;
  with_patterns.patterns = finding->patterns;
  Reproduction reproduction = {{workspace, limits},
                               &with_patterns,
                               .type = before->type,
                               .signature = literal_signature(before->signature),
                               .is_standalone = true};
  /* A driver that has only compiled the shader has not shown that it can run it. */
  if (strstr(finding->command, " --on vulkan ") || is_of_a_runner(finding, target)) {
    reproduction.type = RESULT_WRONG_RESULT;
  }
  const char *recipe = recipe_on(target, before->recipe, &recheck.detail);
  if (!recipe) return recheck;
  set_recipe(&reproduction, recipe);
  recheck.status = recheck_module(finding, &reproduction, &recheck);
  ARRAY_FREE(reproduction.recipe);
  return recheck;
}

bool save_status(const char *folder, const Recheck *recheck, Error *error) {
  Text path = {0};
  append_path(&path, folder, "../../" DATABASE_NAME);
  const bool is_in_campaign = file_exists(path.items);
  path.count = 0;
  append_path(&path, folder, STATUS_NAME);
  json_t *json =
      json_pack("{ss so so}", "status", status_name(recheck->status), "version",
                json_text(recheck->version.text), "detail", json_text(recheck->detail.message));
  OutputFile file = {path.items};
  append_json(json, &file.contents);
  const bool saved = !is_in_campaign || files_write(&file, 1, error);
  ARRAY_FREE(file.contents);
  ARRAY_FREE(path);
  return saved;
}

bool load_status(const char *folder, Recheck *recheck) {
  Text path = {0};
  Error ignored;
  append_path(&path, folder, STATUS_NAME);
  json_t *json = read_json_file(path.items, &ignored);
  const char *status = "";
  const char *version = "";
  const char *detail = "";
  json_unpack(json, "{ss ss ss}", "status", &status, "version", &version, "detail", &detail);
  *recheck = (Recheck){.version = literal_signature(version)};
  error_set(&recheck->detail, "%s", detail);
  while (recheck->status < STATUS_COUNT && strcmp(status_name(recheck->status), status) != 0) {
    recheck->status++;
  }
  json_decref(json);
  ARRAY_FREE(path);
  return recheck->status < STATUS_COUNT;
}
