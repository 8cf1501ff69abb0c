#include <stdio.h>

#include "fuzz/cli/run_session.h"

enum { DIFFERENCES_SHOWN = 20, BUDGET_MARGIN = 16 };

typedef struct {
  RunArgs run;
  OptionalBinding ignored;
} CompareArgs;

/* From the least to the most. */
typedef enum { SAME, ORDER_DEPENDENT, FLOAT_ONLY, NO_VERDICT, DIFFERENT } ComparisonResult;

static const struct {
  const char *words, *key;
} results[] = {
    [SAME] = {"same", "same"},
    [ORDER_DEPENDENT] = {"order-dependent", "order-dependent"},
    [FLOAT_ONLY] = {"float-only", "float-only"},
    [NO_VERDICT] = {"no verdict", "no-verdict"},
    [DIFFERENT] = {"different", "different"},
};

static const char *const severities[] = {[DIFFERENCE_ORDER_ONLY] = "order-dependent",
                                         [DIFFERENCE_FLOAT_ONLY] = "float-only",
                                         [DIFFERENCE_REAL] = "real"};

static const uint32_t float_widths[] = {16, 32, 64};

/* Of a pair of entry points. One of them is 0 if its module lacks it; nothing is run then. */
typedef struct {
  Handle entry_points[2];
  EntryPointRun runs[2];
  Differences differences;
  ComparisonResult result;
} EntryPointPair;

static ComparisonResult judge(EntryPointPair *pair) {
  const Verdict a = pair->runs[0].outcome.verdict;
  const Verdict b = pair->runs[1].outcome.verdict;
  if (is_fault(a) || is_fault(b) || (a == VERDICT_DEFINED && b == VERDICT_OUT_OF_BUDGET)) {
    return DIFFERENT;
  }
  if (a || b) return NO_VERDICT;
  switch (compare_runs(&pair->runs[0], &pair->runs[1], &pair->differences)) {
    case DIFFERENCE_NONE: return SAME;
    case DIFFERENCE_ORDER_ONLY: return ORDER_DEPENDENT;
    case DIFFERENCE_FLOAT_ONLY: return FLOAT_ONLY;
    default: return DIFFERENT;
  }
}

static bool run_both(RunSession *session, EntryPointPair *pair) {
  EntryPointRun *runs = pair->runs;
  if (!run_in_session(session, &session->modules[0], pair->entry_points[0], session->budget,
                      &runs[0])) {
    return false;
  }
  /* A variant does more work than its seed, and must not be blamed because the seed only just fit.
   */
  const Outcome *first = session->runner.on_vulkan ? &runs[0].explanation : &runs[0].outcome;
  const uint64_t budget =
      first->verdict ? session->budget : MAX(session->budget, first->executed * BUDGET_MARGIN);
  if (!run_in_session(session, &session->modules[1], pair->entry_points[1], budget, &runs[1])) {
    return false;
  }
  pair->result = judge(pair);
  return true;
}

/* The most severe come first, so that the limit hides no real difference behind harmless ones. */
static void print_differences(const Differences *differences) {
  uint32_t shown = 0;
  for (Severity severity = DIFFERENCE_REAL; severity != DIFFERENCE_NONE; severity--) {
    FOR_EACH (const Difference, difference, *differences) {
      if (difference->severity != severity || shown++ >= DIFFERENCES_SHOWN) continue;
      const Output *output = &difference->outputs[0];
      printf("  %s: %s %s vs %s", site_phrase(&output->site).text,
             type_phrase(output->numeric).text, side_phrase(difference, 0).text,
             side_phrase(difference, 1).text);
      if (severity != DIFFERENCE_REAL) printf(" (%s)", severities[severity]);
      printf("\n");
    }
  }
  if (shown > DIFFERENCES_SHOWN) {
    printf("  and %u more; --json lists them all\n", shown - DIFFERENCES_SHOWN);
  }
}

static void print_comparison(const RunSession *session, const EntryPointPair *pair) {
  const size_t named = !pair->entry_points[0];
  const uint32_t count = pair->differences.count;
  printf(
      "%s: %s",
      entry_point_phrase(session->modules[named].runnable.module, pair->entry_points[named]).text,
      results[pair->result].words);
  if (count) printf(", at %u site%s", count, count == 1 ? "" : "s");
  printf("\n");
  for (size_t i = 0; i < 2; i++) {
    const LoadedModule *loaded = &session->modules[i];
    if (!pair->entry_points[i]) printf("  %s: this entry point is missing\n", loaded->path);
    if (!pair->runs[i].outcome.verdict) continue;
    printf("  %s: ", loaded->path);
    print_verdict(loaded->runnable.module, &pair->runs[i].outcome);
  }
  print_differences(&pair->differences);
}

static json_t *comparison_json(const RunSession *session, const EntryPointPair *pair) {
  static const char *const sides[] = {"a", "b"};
  const size_t named = !pair->entry_points[0];
  const bool ran = pair->entry_points[0] && pair->entry_points[1];
  json_t *json =
      entry_point_json(session->modules[named].runnable.module, pair->entry_points[named]);
  json_object_set_new(json, "result", json_string(results[pair->result].key));
  if (!ran) json_object_set_new(json, "missingFrom", json_string(sides[!named]));
  for (size_t i = 0; ran && i < 2; i++) {
    json_object_set_new(json, sides[i], run_json(&session->runner, &pair->runs[i]));
  }
  json_t *differences = json_array();
  FOR_EACH (const Difference, difference, pair->differences) {
    json_t *item = site_json(&difference->outputs[0]);
    json_object_set_new(item, "severity", json_string(severities[difference->severity]));
    for (size_t i = 0; i < 2; i++) {
      json_object_set_new(
          item, sides[i],
          difference->present[i] ? value_json(&difference->outputs[i]) : json_null());
    }
    json_array_append_new(differences, item);
  }
  json_object_set_new(json, "differences", differences);
  return json;
}

static bool compare_pair(RunSession *session, Handle a, Handle b, ComparisonResult *greatest) {
  EntryPointPair pair = {{a, b}, .result = DIFFERENT};
  const bool done = !a || !b || run_both(session, &pair);
  if (done && session->args->common.json) {
    json_array_append_new(session->entries, comparison_json(session, &pair));
  }
  if (done && prints_text(&session->args->common)) print_comparison(session, &pair);
  *greatest = MAX(*greatest, pair.result);
  for (size_t i = 0; i < 2; i++) entry_run_free(&pair.runs[i]);
  ARRAY_FREE(pair.differences);
  return done;
}

static void print_tolerance(void) {
  printf("tolerance: exact, but for floats that rounding can reach; absolute + relative:");
  for (size_t i = 0; i < LENGTH(float_widths); i++) {
    const Tolerance tolerance = tolerance_of(float_widths[i]);
    printf("%s f%u %g + %g", i ? "," : "", float_widths[i], tolerance.absolute, tolerance.relative);
  }
  printf("\n");
}

static void print_json_result(const RunSession *session, ComparisonResult result) {
  json_t *tolerances = json_object();
  for (size_t i = 0; i < LENGTH(float_widths); i++) {
    const Tolerance tolerance = tolerance_of(float_widths[i]);
    json_object_set_new(
        tolerances, type_phrase((Numeric){FLOATING, float_widths[i], 1}).text,
        json_pack("{sf sf}", "absolute", tolerance.absolute, "relative", tolerance.relative));
  }
  json_t *json = json_pack("{ss so}", "result", results[result].key, "tolerance", tolerances);
  json_object_update_new(json, run_session_json(session));
  print_json(json);
}

static ExitStatus compare_entry_points(RunSession *session) {
  const Module *a = session->modules[0].runnable.module;
  const Module *b = session->modules[1].runnable.module;
  ComparisonResult result = SAME;
  FOR_EACH_IN_SECTION (handle, a, SECTION_ENTRY_POINTS) {
    if (!compare_pair(session, handle, paired_entry_point(b, a, handle), &result)) {
      return EXIT_BAD_INPUT;
    }
  }
  FOR_EACH_IN_SECTION (handle, b, SECTION_ENTRY_POINTS) {
    if (!paired_entry_point(a, b, handle)) compare_pair(session, 0, handle, &result);
  }
  if (session->args->common.json) print_json_result(session, result);
  if (prints_text(&session->args->common)) print_tolerance();
  return result == DIFFERENT ? EXIT_NO : result == NO_VERDICT ? EXIT_BAD_INPUT : EXIT_DONE;
}

static ExitStatus run_compare(const void *parsed) {
  const CompareArgs *args = parsed;
  RunSession session;
  ExitStatus status = run_session_init(&session, &args->run);
  if (args->ignored.given) ARRAY_PUSH(session.runner.ignored, whole_binding(args->ignored.value));
  if (status == EXIT_DONE) status = compare_entry_points(&session);
  run_session_free(&session);
  return status;
}

const Command compare_command = {
    .name = "compare",
    .usage = "compare A B [options]",
    .summary =
        "Run two modules or sequences on the same inputs, and show where their outputs differ",
    .example = "spvmorph compare shader.spv variant.transformations --on vulkan",
    .args_size = sizeof(CompareArgs),
    .groups = {{GROUP_RUN}, SESSION_GROUPS, TAKES(GROUP_IGNORED_BUFFER, CompareArgs, ignored)},
    .input_count = 2,
    .run = run_compare,
};
