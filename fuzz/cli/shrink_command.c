#include <stdio.h>

#include "base/file.h"
#include "base/format.h"
#include "fuzz/cli/minimization.h"
#include "fuzz/minimize/shrink.h"
#include "ir/disassembly.h"

typedef struct {
  Minimization minimization;
  Sequence sequence;
  /* A rejected sequence has a name of its own, so that the best so far stays. */
  VariantPaths paths, passing_paths, rejected_paths;
  uint32_t original_steps;
  bool has_passing;
} Shrinking;

/* Nothing goes beside a stream. */
static VariantPaths paths_beside(const MinimizeArgs *args, const char *infix) {
  if (is_stream(args->output)) return (VariantPaths){0};
  char *own_stem = output_stem(&args->common, args->output);
  Text stem = {0};
  Text module = {0};
  text_format(&stem, "%s.%s", own_stem, infix);
  text_format(&module, "%s%s", stem.items, ends_with(args->output, ".spvasm") ? ".spvasm" : ".spv");
  const VariantPaths paths = variant_paths(module.items, stem.items);
  ARRAY_FREE(module);
  ARRAY_FREE(stem);
  free(own_stem);
  return paths;
}

static bool save(Shrinking *shrinking, const VariantPaths *paths, const Growth *growth) {
  Error error;
  if (save_variant(paths, &growth->words, &shrinking->sequence, &growth->steps, &error)) {
    return true;
  }
  tester_stop(shrinking->minimization.tester, &error);
  return false;
}

static void save_best(Shrinker *shrinker) {
  Shrinking *shrinking = shrinker->context;
  if (shrinking->minimization.writes_once || save(shrinking, &shrinking->paths, shrinker->best)) {
    show_progress(&shrinking->minimization, shrinker->best->steps.count, "steps");
  }
}

static void warn_if_test_is_too_easy(Shrinking *shrinking, const Module *seed) {
  if (!is_interesting(shrinking->minimization.tester, &shrinking->sequence.seed)) return;
  say("warning: the bare seed is interesting too, so no step is needed; `spvmorph reduce` makes a "
      "module smaller");
  warn_if_empty_module_is_interesting(&shrinking->minimization, seed);
}

static void print_result(const Shrinking *shrinking, const Growth *best) {
  const MinimizeArgs *args = shrinking->minimization.args;
  Text diff = {0};
  Text steps = {0};
  describe_edits(&best->seed->module, &best->variant.module, &diff);
  json_t *remaining = json_array();
  for (uint32_t i = 0; i < best->steps.count; i++) {
    text_format(&steps, "  %u. %s ", i + 1, kind_of(best->steps.items[i])->name);
    message_to_json_line(message_of(best->steps.items[i]), &steps);
    text_format(&steps, "\n");
    json_array_append_new(remaining, json_string(kind_of(best->steps.items[i])->name));
  }
  if (args->common.json) {
    json_t *result = variant_json(best, &shrinking->paths);
    json_object_set_new(result, "originalSteps", json_integer(shrinking->original_steps));
    json_object_set(result, "kinds", remaining);
    json_object_set_new(result, "diff", json_text(text_string(&diff)));
    json_object_set_new(
        result, "passing",
        shrinking->has_passing ? json_text(shrinking->passing_paths.module) : json_null());
    add_test_record(&shrinking->minimization, result);
    print_json(result);
  } else if (!args->common.quiet) {
    printf("%s: %u of %u steps remain, after %u tests\n%s", args->output, best->steps.count,
           shrinking->original_steps, shrinking->minimization.record.calls, text_string(&steps));
    if (args->targets.names.count) print_failure(&shrinking->minimization.failure);
    if (diff.count) printf("\nThe variant differs from its seed thus:\n%s", diff.items);
    if (shrinking->has_passing) {
      printf("\n%s is the nearest variant that is not interesting.\n",
             shrinking->passing_paths.module);
    }
  }
  json_decref(remaining);
  ARRAY_FREE(diff);
  ARRAY_FREE(steps);
}

static void save_passing(Shrinking *shrinking, Shrinker *shrinker) {
  if (!shrinking->passing_paths.module || tester_has_stopped(shrinker->tester)) return;
  Growth passing;
  growth_init(&passing, shrinker->best->seed, VALIDATE_NONE);
  shrinking->has_passing = find_nearest_passing(shrinker, &passing) &&
                           save(shrinking, &shrinking->passing_paths, &passing);
  growth_free(&passing);
}

/* The search validates only whole candidates, since that is all that a test sees. */
static bool validate_each_step(const MinimizeArgs *args, Growth *best) {
  Steps steps = {0};
  ARRAY_COPY(steps, best->steps);
  if (!args->common.quiet) say("validating each of %u step%s", steps.count, plural(steps.count));
  best->validation = VALIDATE_STEP;
  growth_restart(best);
  growth_use_threads(best, job_count(args->jobs));
  growth_replay(best, steps.items, steps.count);
  ARRAY_FREE(steps);
  return growth_finish(best);
}

static void deliver_result(Shrinking *shrinking, Validation validation, Growth *best) {
  Minimization *minimization = &shrinking->minimization;
  TestRecord *record = &minimization->record;
  if (end_search(minimization)) {
    /* It comes last, so that the variant also fails with the recipe that the user gave. */
    TargetFailure *failure = &minimization->failure;
    record->failed = !shrink_recipe(&failure->reproduction, &best->words, failure->passing_seed, 0,
                                    &record->error);
  }
  if (minimization->writes_once) {
    record->failed |= !save_variant(&shrinking->paths, &best->words, &shrinking->sequence,
                                    &best->steps, &record->error);
  }
  if (record->failed) return;
  if (validation != VALIDATE_STEP || record->signal ||
      validate_each_step(minimization->args, best)) {
    print_result(shrinking, best);
  }
}

static void search(Shrinking *shrinking, Validation validation, Growth *best) {
  Shrinker shrinker = {shrinking->minimization.tester, &shrinking->sequence.arena, save_best,
                       shrinking, best};
  /* One from an earlier run would not belong with the new result. */
  const VariantPaths *passing = &shrinking->passing_paths;
  const char *const stale[] = {passing->module, passing->binary, passing->json};
  for (size_t i = 0; i < LENGTH(stale) && stale[i]; i++) remove_output(stale[i]);
  Error error;
  if (!save_needed_inputs(&shrinking->minimization, &shrinking->sequence.seed, &error)) {
    tester_stop(shrinker.tester, &error);
  }
  save_best(&shrinker);
  warn_if_test_is_too_easy(shrinking, &best->seed->module);
  shrink(&shrinker);
  if (best->rejected) return;
  save_passing(shrinking, &shrinker);
  deliver_result(shrinking, validation, best);
}

static ExitStatus shrink_from(Validation validation, Shrinking *shrinking, const Variant *seed) {
  const Steps *steps = &shrinking->sequence.steps;
  ExitStatus status = EXIT_DONE;
  Growth best;
  if (!shrinking->minimization.args->common.quiet) {
    say("replaying %u step%s", steps->count, plural(steps->count));
  }
  growth_init(&best, seed, validation == VALIDATE_NONE ? VALIDATE_NONE : VALIDATE_FINAL);
  growth_replay(&best, steps->items, steps->count);
  say_skips(&best, &shrinking->sequence, "warning");
  shrinking->original_steps = steps->count;
  if (growth_finish(&best)) {
    const MinimizeInput original = {&best.words, seed, given_inputs(&shrinking->minimization.given),
                                    &best.variant, &shrinking->sequence.seed};
    if (start_minimization(&shrinking->minimization, &original)) {
      search(shrinking, validation, &best);
    }
    status = finish_minimization(&shrinking->minimization);
  }
  if (best.rejected) {
    status = finish_variant(&best, &shrinking->sequence, &shrinking->rejected_paths);
  }
  growth_free(&best);
  return status;
}

static bool check_outputs(Shrinking *shrinking, Error *error) {
  Arguments *inputs = &shrinking->minimization.inputs;
  ARRAY_PUSH(*inputs, shrinking->sequence.facts_source);
  const VariantPaths *passing = &shrinking->passing_paths;
  const VariantPaths *rejected = &shrinking->rejected_paths;
  if (!check_variant_paths(&shrinking->paths, inputs->items, inputs->count, error)) return false;
  if (!passing->module) return true;
  if (is_same_destination(shrinking->paths.module, passing->module)) {
    return FAIL(error, "%s and %s lead to one file", shrinking->paths.module, passing->module);
  }
  return check_variant_paths(passing, inputs->items, inputs->count, error) &&
         (!rejected->binary ||
          (check_output(rejected->binary, inputs->items, inputs->count, error) &&
           check_output(rejected->json, inputs->items, inputs->count, error)));
}

static bool load_inputs_file(Shrinking *shrinking, const Variant *seed, Error *error) {
  const MinimizeArgs *args = shrinking->minimization.args;
  if (args->targets.names.count) return load_given_inputs(&shrinking->minimization, seed, error);
  return !args->inputs_file || FAIL(error, "--inputs needs --target");
}

static ExitStatus run_shrink(const void *parsed) {
  const ShrinkArgs *args = parsed;
  const CommonArgs *common = &args->minimize.common;
  Shrinking shrinking = {.sequence.environment = args->minimize.environment,
                         .paths = output_paths(common, args->minimize.output),
                         .passing_paths = paths_beside(&args->minimize, "passing"),
                         .rejected_paths = paths_beside(&args->minimize, "rejected")};
  Sequence *sequence = &shrinking.sequence;
  Variant seed = {0};
  Error error;
  const bool ready =
      load_sequence(sequence, common->inputs[0], args->module, args->facts, &error) &&
      minimization_init(&shrinking.minimization, &args->minimize, args->module, &error) &&
      check_outputs(&shrinking, &error) && start_variant_for(common, sequence, &seed, &error) &&
      load_inputs_file(&shrinking, &seed, &error);
  const ExitStatus status =
      ready ? shrink_from(args->validation, &shrinking, &seed) : complain(&error);
  minimization_free(&shrinking.minimization);
  variant_free(&seed);
  sequence_free(sequence);
  variant_paths_free(&shrinking.paths);
  variant_paths_free(&shrinking.passing_paths);
  variant_paths_free(&shrinking.rejected_paths);
  return status;
}

const Command shrink_command = {
    .name = "shrink",
    .usage = "shrink SEQUENCE -o OUT.spv [options] (--target TARGET | -- TEST ARGS..)",
    .summary = "Cut a sequence down to the steps that a target's failure or a test needs",
    .example = "spvmorph shrink variant.transformations -o small.spv -- ./still_crashes.sh",
    .args_size = sizeof(ShrinkArgs),
    .groups = {MINIMIZE_GROUPS, TAKES(GROUP_FACTS, ShrinkArgs, facts),
               TAKES(GROUP_MODULE, ShrinkArgs, module),
               TAKES(GROUP_VALIDATION, ShrinkArgs, validation)},
    .input_count = 1,
    .run = run_shrink,
    .check = check_test_or_target,
};
