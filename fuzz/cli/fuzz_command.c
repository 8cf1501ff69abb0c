#include <stdio.h>

#include "base/file.h"
#include "fuzz/cli/cli.h"
#include "fuzz/targets/adapters/naga_obstacles.h"

/* So many bytes of donors take a few milliseconds to validate. The rest wait until they
 * are drawn. */
enum { DEFAULT_STEPS = 100, DONOR_BYTES_CHECKED = 16384 };

static bool check_spares_donors(const VariantPaths *paths, const DonorSet *donors, Error *error) {
  const char *const outputs[] = {paths->module, paths->binary, paths->json};
  for (size_t i = 0; i < LENGTH(outputs); i++) {
    if (!file_exists(outputs[i])) continue;
    FOR_EACH (const DonorFile, file, donors->files) {
      if (is_same_file(outputs[i], file->path)) {
        return check_output(outputs[i], &file->path, 1, error);
      }
    }
  }
  return true;
}

static bool load(const Options *options, const VariantPaths *paths, Sequence *sequence,
                 Error *error) {
  if (!load_seed(sequence, options->inputs[0], options->facts, error)) return false;
  sequence->has_scratch_buffer = options->has_scratch_buffer;
  sequence->scratch_buffer = options->scratch_buffer;
  sequence->inexact = options->inexact;
  sequence->inputs_supplied = options->inputs_supplied;
  FOR_EACH (const char *const, name, options->capabilities) {
    ARRAY_PUSH(sequence->allowed_capabilities, arena_string(&sequence->arena, *name));
  }
  const char *const inputs[] = {options->inputs[0], sequence->facts_source};
  return check_variant_paths(paths, inputs, LENGTH(inputs), error) &&
         check_variant_paths(paths, options->donors.items, options->donors.count, error);
}

static void print_json_result(const Growth *growth, const VariantPaths *paths, uint64_t seed,
                              Stop stop, const KindCounts *counts) {
  json_t *by_kind = json_object();
  for (size_t i = 0; i < KIND_COUNT; i++) {
    json_object_set_new(by_kind, kinds[i].name,
                        json_pack("{sI sI}", "attempts", (json_int_t)counts->attempts[i], "applied",
                                  (json_int_t)counts->successes[i]));
  }
  json_t *result = variant_json(growth, paths);
  json_object_set_new(result, "seed",
                      seed <= INT64_MAX ? json_integer((json_int_t)seed)
                                        : json_sprintf("%llu", (unsigned long long)seed));
  json_object_set_new(result, "stoppedEarly",
                      stop == STOP_DONE ? json_null() : json_string(describe_stop(stop)));
  json_object_set_new(result, "kinds", by_kind);
  print_json(result);
}

static ExitStatus grow(const Options *options, GenerateOptions *generation, Sequence *sequence,
                       const Variant *seed, const VariantPaths *paths) {
  sequence->random_seed = generation->random_seed = options->has_seed ? options->seed : draw_seed();
  if (!options->has_seed) say("using --seed %llu", (unsigned long long)sequence->random_seed);
  generation->all_kinds = options->all_kinds;
  if (options->for_wgsl) {
    generation->find_obstacles = find_naga_obstacles;
    generation->tolerated = find_naga_obstacles(&seed->module);
  }
  Growth growth;
  KindCounts counts = {0};
  growth_init(&growth, seed, options->validation);
  growth_use_threads(&growth, job_count(options));
  const Stop stop = generate(&growth, generation, &sequence->arena, &counts);
  growth_finish(&growth);
  const ExitStatus status = finish_variant(&growth, sequence, paths);
  if (status == EXIT_DONE && stop != STOP_DONE) {
    say("warning: stopped after %u of %u steps: %s", growth.steps.count, generation->steps,
        describe_stop(stop));
  }
  if (status == EXIT_DONE && options->json) {
    print_json_result(&growth, paths, sequence->random_seed, stop, &counts);
  } else if (status == EXIT_DONE && !options->quiet) {
    print_variant(&growth, paths);
  }
  growth_free(&growth);
  return status;
}

static ExitStatus run_fuzz(const Options *options) {
  GenerateOptions generation = {.steps = options->has_steps ? options->steps : DEFAULT_STEPS,
                                .seconds = options->timeout};
  VariantPaths paths = variant_paths(options->output);
  Sequence sequence = {.environment = options->environment};
  Variant seed = {0};
  DonorSet donors = {0};
  Error error;
  const bool ready = choose_generation(options, &generation, &donors, &error) &&
                     load(options, &paths, &sequence, &error) &&
                     check_spares_donors(&paths, &donors, &error) &&
                     start_variant(&sequence, &seed, &error);
  if (ready) donor_set_check(&donors, DONOR_BYTES_CHECKED);
  const ExitStatus status =
      ready ? grow(options, &generation, &sequence, &seed, &paths) : complain(&error);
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
    .groups = TAKES_OUTPUT | TAKES_ENVIRONMENT | TAKES_FACTS | TAKES_VALIDATE | TAKES_GENERATION |
              TAKES_STEPS | TAKES_TIMEOUT | TAKES_THREADS,
    .input_count = 1,
    .needs_output = true,
    .run = run_fuzz,
};
