#include <stdio.h>

#include "fuzz/cli/bench.h"

enum { DIFFERENCES_SHOWN = 20, BUDGET_MARGIN = 16 };

typedef struct {
  RunArgs run;
  OptionalBinding ignored;
} CompareArgs;

/* From the least to the most. */
typedef enum { SAME, ORDER_DEPENDENT, FLOAT_ONLY, NO_VERDICT, DIFFERENT } Result;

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
  EntryRun runs[2];
  Differences differences;
  Result result;
} Comparison;

static Result judge(Comparison *comparison) {
  const Verdict a = comparison->runs[0].outcome.verdict;
  const Verdict b = comparison->runs[1].outcome.verdict;
  if (is_fault(a) || is_fault(b) || (a == VERDICT_DEFINED && b == VERDICT_OUT_OF_BUDGET)) {
    return DIFFERENT;
  }
  if (a || b) return NO_VERDICT;
  switch (compare_runs(&comparison->runs[0], &comparison->runs[1], &comparison->differences)) {
    case DIFFERENCE_NONE: return SAME;
    case DIFFERENCE_ORDER_ONLY: return ORDER_DEPENDENT;
    case DIFFERENCE_FLOAT_ONLY: return FLOAT_ONLY;
    default: return DIFFERENT;
  }
}

static bool run_both(Bench *bench, Comparison *comparison) {
  EntryRun *runs = comparison->runs;
  if (!bench_run(bench, &bench->specimens[0], comparison->entry_points[0], bench->budget,
                 &runs[0])) {
    return false;
  }
  /* A variant does more work than its seed, and must not be blamed because the seed only just fit.
   */
  const Outcome *first = bench->runner.on_vulkan ? &runs[0].explanation : &runs[0].outcome;
  const uint64_t budget =
      first->verdict ? bench->budget : MAX(bench->budget, first->executed * BUDGET_MARGIN);
  if (!bench_run(bench, &bench->specimens[1], comparison->entry_points[1], budget, &runs[1])) {
    return false;
  }
  comparison->result = judge(comparison);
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

static void print_comparison(const Bench *bench, const Comparison *comparison) {
  const size_t named = !comparison->entry_points[0];
  const uint32_t count = comparison->differences.count;
  printf(
      "%s: %s",
      entry_point_phrase(bench->specimens[named].runnable.module, comparison->entry_points[named])
          .text,
      results[comparison->result].words);
  if (count) printf(", at %u site%s", count, count == 1 ? "" : "s");
  printf("\n");
  for (size_t i = 0; i < 2; i++) {
    const Specimen *specimen = &bench->specimens[i];
    if (!comparison->entry_points[i]) printf("  %s: this entry point is missing\n", specimen->path);
    if (!comparison->runs[i].outcome.verdict) continue;
    printf("  %s: ", specimen->path);
    print_verdict(specimen->runnable.module, &comparison->runs[i].outcome);
  }
  print_differences(&comparison->differences);
}

static json_t *comparison_json(const Bench *bench, const Comparison *comparison) {
  static const char *const sides[] = {"a", "b"};
  const size_t named = !comparison->entry_points[0];
  const bool ran = comparison->entry_points[0] && comparison->entry_points[1];
  json_t *json =
      entry_point_json(bench->specimens[named].runnable.module, comparison->entry_points[named]);
  json_object_set_new(json, "result", json_string(results[comparison->result].key));
  if (!ran) json_object_set_new(json, "missingFrom", json_string(sides[!named]));
  for (size_t i = 0; ran && i < 2; i++) {
    json_object_set_new(json, sides[i], run_json(&bench->runner, &comparison->runs[i]));
  }
  json_t *differences = json_array();
  FOR_EACH (const Difference, difference, comparison->differences) {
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

static bool compare_pair(Bench *bench, Handle a, Handle b, Result *greatest) {
  Comparison comparison = {{a, b}, .result = DIFFERENT};
  const bool done = !a || !b || run_both(bench, &comparison);
  if (done && bench->args->common.json) {
    json_array_append_new(bench->entries, comparison_json(bench, &comparison));
  }
  if (done && prints_text(&bench->args->common)) print_comparison(bench, &comparison);
  *greatest = MAX(*greatest, comparison.result);
  for (size_t i = 0; i < 2; i++) entry_run_free(&comparison.runs[i]);
  ARRAY_FREE(comparison.differences);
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

static void print_json_result(const Bench *bench, Result result) {
  json_t *tolerances = json_object();
  for (size_t i = 0; i < LENGTH(float_widths); i++) {
    const Tolerance tolerance = tolerance_of(float_widths[i]);
    json_object_set_new(
        tolerances, type_phrase((Numeric){FLOATING, float_widths[i], 1}).text,
        json_pack("{sf sf}", "absolute", tolerance.absolute, "relative", tolerance.relative));
  }
  json_t *json = json_pack("{ss so}", "result", results[result].key, "tolerance", tolerances);
  json_object_update_new(json, bench_json(bench));
  print_json(json);
}

static ExitStatus compare_entry_points(Bench *bench) {
  const Module *a = bench->specimens[0].runnable.module;
  const Module *b = bench->specimens[1].runnable.module;
  Result result = SAME;
  FOR_EACH_IN_SECTION (handle, a, SECTION_ENTRY_POINTS) {
    if (!compare_pair(bench, handle, paired_entry_point(b, a, handle), &result)) {
      return EXIT_BAD_INPUT;
    }
  }
  FOR_EACH_IN_SECTION (handle, b, SECTION_ENTRY_POINTS) {
    if (!paired_entry_point(a, b, handle)) compare_pair(bench, 0, handle, &result);
  }
  if (bench->args->common.json) print_json_result(bench, result);
  if (prints_text(&bench->args->common)) print_tolerance();
  return result == DIFFERENT ? EXIT_NO : result == NO_VERDICT ? EXIT_BAD_INPUT : EXIT_DONE;
}

static ExitStatus run_compare(const void *parsed) {
  const CompareArgs *args = parsed;
  Bench bench;
  ExitStatus status = bench_init(&bench, &args->run);
  if (args->ignored.given) ARRAY_PUSH(bench.runner.ignored, whole_binding(args->ignored.value));
  if (status == EXIT_DONE) status = compare_entry_points(&bench);
  bench_free(&bench);
  return status;
}

const Command compare_command = {
    .name = "compare",
    .usage = "compare A B [options]",
    .summary =
        "Run two modules or sequences on the same inputs, and show where their outputs differ",
    .example = "spvmorph compare shader.spv variant.transformations --on vulkan",
    .args_size = sizeof(CompareArgs),
    .groups = {RUN_GROUPS, {GROUP_IGNORED_BUFFER, offsetof(CompareArgs, ignored)}},
    .input_count = 2,
    .run = run_compare,
};
