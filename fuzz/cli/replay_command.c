#include "fuzz/cli/cli.h"

bool replay_input(Growth *growth, const Sequence *sequence, const Variant *seed) {
  growth_init(growth, seed, VALIDATE_FINAL);
  growth_replay(growth, sequence->steps.items, sequence->steps.count);
  if (growth_finish(growth)) return true;
  say_rejection(growth);
  say("%s reproduces it", sequence->seed_source);
  return false;
}

static size_t steps_in_range(int64_t range, const Steps *steps) {
  const int64_t wanted = range < 0 ? steps->count + range : range;
  return wanted < 0 ? 0 : (size_t)MIN(wanted, (int64_t)steps->count);
}

static json_t *skips_json(const Growth *growth, const Sequence *sequence) {
  json_t *skips = json_array();
  FOR_EACH (const SkippedStep, skip, growth->skipped) {
    json_array_append_new(
        skips, json_pack("{sI ss ss}", "step", (json_int_t)skip->index + 1, "kind",
                         kind_of(sequence->steps.items[skip->index])->name, "field", skip->field));
  }
  return skips;
}

static ExitStatus replay(const ReplayArgs *args, const Sequence *sequence, const Variant *seed,
                         const VariantPaths *paths) {
  Growth growth;
  growth_init(&growth, seed, args->validation);
  growth_use_threads(&growth, job_count(args->threads));
  growth_replay(&growth, sequence->steps.items, steps_in_range(args->range, &sequence->steps));
  const bool refused = growth_finish(&growth) && args->strict && growth.skipped.count;
  say_skips(&growth, sequence, refused ? "error" : "warning");
  const ExitStatus status = refused ? EXIT_NO : finish_variant(&growth, sequence, paths);
  if (args->common.json && (status == EXIT_DONE || refused)) {
    json_t *result = refused ? json_object() : variant_json(&growth, paths);
    json_object_set_new(result, "skipped", skips_json(&growth, sequence));
    print_json(result);
  } else if (status == EXIT_DONE && !args->common.quiet) {
    print_variant(&growth, paths);
  }
  growth_free(&growth);
  return status;
}

static ExitStatus run_replay(const void *parsed) {
  const ReplayArgs *args = parsed;
  VariantPaths paths = output_paths(&args->common, args->output);
  Sequence sequence = {.environment = args->environment};
  Variant seed = {0};
  Error error;
  bool ready = load_sequence(&sequence, args->common.inputs[0], args->module, args->facts, &error);
  const char *const inputs[] = {args->common.inputs[0], args->module, sequence.facts_source};
  ready = ready && check_variant_paths(&paths, inputs, LENGTH(inputs), &error) &&
          start_variant_for(&args->common, &sequence, &seed, &error);
  const ExitStatus status = ready ? replay(args, &sequence, &seed, &paths) : complain(&error);
  variant_free(&seed);
  sequence_free(&sequence);
  variant_paths_free(&paths);
  return status;
}

const Command replay_command = {
    .name = "replay",
    .usage = "replay SEQUENCE -o OUT.spv [options]",
    .summary = "Make a variant again from its sequence, skipping steps whose precondition fails",
    .example = "spvmorph replay variant.transformations_json -o first_ten.spv --range 10",
    .args_size = sizeof(ReplayArgs),
    .defaults = &(const ReplayArgs){.range = ALL_STEPS},
    .groups = {{GROUP_REPLAY},
               TAKES(GROUP_OUTPUT, ReplayArgs, output),
               TAKES(GROUP_ENVIRONMENT, ReplayArgs, environment),
               TAKES(GROUP_FACTS, ReplayArgs, facts),
               TAKES(GROUP_VALIDATION, ReplayArgs, validation),
               TAKES(GROUP_MODULE, ReplayArgs, module),
               TAKES(GROUP_THREADS, ReplayArgs, threads)},
    .input_count = 1,
    .run = run_replay,
};
