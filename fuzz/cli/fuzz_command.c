#include <stdio.h>

#include "base/file.h"
#include "fuzz/cli/cli.h"
#include "fuzz/engine/wgsl_limits.h"

/* So many bytes of donors take a few milliseconds to validate. The rest wait until they
 * are drawn. */
enum { DONOR_BYTES_CHECKED = 16384 };

static bool check_spares_donors(const VariantPaths *paths, const DonorSet *donors, Error *error) {
  const char *const outputs[] = {paths->module, paths->binary, paths->json};
  for (size_t i = 0; i < LENGTH(outputs); i++) {
    if (!outputs[i] || !file_exists(outputs[i])) continue;
    FOR_EACH (const DonorFile, file, donors->files) {
      if (!check_output(outputs[i], &file->path, 1, error)) return false;
    }
  }
  return true;
}

static bool load(const FuzzArgs *args, const VariantPaths *paths, Sequence *sequence,
                 Error *error) {
  if (!load_seed(sequence, args->common.inputs[0], args->facts, error)) return false;
  sequence->has_scratch_buffer = args->generation.scratch_buffer.given;
  sequence->scratch_buffer = args->generation.scratch_buffer.value;
  sequence->inexact = args->generation.inexact;
  sequence->inputs_supplied = args->generation.inputs_supplied;
  FOR_EACH (const char *const, name, args->generation.capabilities) {
    ARRAY_PUSH(sequence->allowed_capabilities, arena_string(&sequence->arena, *name));
  }
  const char *const inputs[] = {args->common.inputs[0], sequence->facts_source};
  return check_variant_paths(paths, inputs, LENGTH(inputs), error) &&
         check_variant_paths(paths, args->generation.donors.items, args->generation.donors.count,
                             error);
}

static void print_json_result(const Growth *growth, const VariantPaths *paths, uint64_t seed,
                              StopReason stop, const KindCounts *counts) {
  json_t *by_kind = json_object();
  for (size_t i = 0; i < KIND_COUNT; i++) {
    json_object_set_new(by_kind, kinds[i].name,
                        json_pack("{sI sI}", "attempts", (json_int_t)counts->attempts[i], "applied",
                                  (json_int_t)counts->successes[i]));
  }
  json_t *result = variant_json(growth, paths);
  json_object_set_new(result, "seed", json_seed(seed));
  json_object_set_new(result, "stoppedEarly",
                      stop == STOP_DONE ? json_null() : json_string(describe_stop(stop)));
  json_object_set_new(result, "kinds", by_kind);
  print_json(result);
}

static ExitStatus grow(const FuzzArgs *args, GenerateOptions *generation, Sequence *sequence,
                       const Variant *seed, const VariantPaths *paths) {
  sequence->random_seed = generation->random_seed = choose_random_seed(args->seed);
  if (!args->seed.given) say("using --seed %llu", (unsigned long long)sequence->random_seed);
  generation->all_kinds = args->all_kinds;
  if (args->for_wgsl) generation->avoided = wgsl_limits();
  Growth growth;
  KindCounts counts = {0};
  growth_init(&growth, seed, args->validation);
  growth_use_threads(&growth, job_count(args->threads));
  const StopReason stop = generate(&growth, generation, &sequence->arena, &counts);
  ARRAY_FREE(generation->avoided);
  growth_finish(&growth);
  const ExitStatus status = finish_variant(&growth, sequence, paths);
  if (status == EXIT_DONE && stop != STOP_DONE) {
    say("warning: stopped after %u of %u steps: %s", growth.steps.count, generation->steps,
        describe_stop(stop));
  }
  if (status == EXIT_DONE && args->common.json) {
    print_json_result(&growth, paths, sequence->random_seed, stop, &counts);
  } else if (status == EXIT_DONE && !args->common.quiet) {
    print_variant(&growth, paths);
  }
  growth_free(&growth);
  return status;
}

static ExitStatus run_fuzz(const void *parsed) {
  const FuzzArgs *args = parsed;
  GenerateOptions generation = {.steps = args->steps, .seconds = args->timeout};
  VariantPaths paths = output_paths(&args->common, args->output);
  Sequence sequence = {.environment = args->environment};
  Variant seed = {0};
  DonorSet donors = {0};
  Error error;
  const bool ready =
      choose_generation(&args->generation, args->common.inputs[0], &generation, &donors, &error) &&
      load(args, &paths, &sequence, &error) && check_spares_donors(&paths, &donors, &error) &&
      start_variant_for(&args->common, &sequence, &seed, &error);
  if (ready) donor_set_check(&donors, DONOR_BYTES_CHECKED);
  const ExitStatus status =
      ready ? grow(args, &generation, &sequence, &seed, &paths) : complain(&error);
  if (ready) say_skipped_donors(&donors);
  donor_set_free(&donors);
  variant_free(&seed);
  sequence_free(&sequence);
  variant_paths_free(&paths);
  return status;
}

const Command fuzz_command = {
    .name = "fuzz",
    .usage = "fuzz IN -o OUT.spv [options]",
    .summary = "Apply random steps that keep a module's meaning, and record them beside the result",
    .example = "spvmorph fuzz shader.spv -o variant.spv --seed 1 --steps 200",
    .args_size = sizeof(FuzzArgs),
    .defaults = &(const FuzzArgs){.steps = DEFAULT_FUZZ_STEPS},
    .groups = {{GROUP_FUZZ},
               TAKES(GROUP_OUTPUT, FuzzArgs, output),
               TAKES(GROUP_ENVIRONMENT, FuzzArgs, environment),
               TAKES(GROUP_FACTS, FuzzArgs, facts),
               TAKES(GROUP_VALIDATION, FuzzArgs, validation),
               TAKES(GROUP_SEED, FuzzArgs, seed),
               TAKES(GROUP_GENERATION, FuzzArgs, generation),
               TAKES(GROUP_STEPS, FuzzArgs, steps),
               TAKES(GROUP_THREADS, FuzzArgs, threads)},
    .input_count = 1,
    .run = run_fuzz,
};
