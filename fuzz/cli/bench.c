#include "fuzz/cli/bench.h"

#include <math.h>
#include <stdio.h>

#include "fuzz/oracle/user_inputs.h"

/* The interpreter counts instructions and reads no clock, so that a verdict does not depend on the
 * machine's load. */
static const double instructions_per_second = 5e6;

static uint64_t budget_of(const RunArgs *args) {
  if (args->on_vulkan || args->timeout == 0) {
    return args->budget ? args->budget : DEFAULT_BUDGET;
  }
  const uint64_t timed = (uint64_t)fmin(ceil(args->timeout * instructions_per_second), 0x1p62);
  return args->budget ? MIN(args->budget, timed) : timed;
}

static ExitStatus load_specimen(Specimen *specimen, const char *facts) {
  Sequence *sequence = &specimen->sequence;
  Growth *growth = &specimen->growth;
  Error error;
  if (!load_seed_or_sequence(sequence, specimen->path, facts, &error) ||
      !start_variant(sequence, &specimen->seed, &error)) {
    return complain(&error);
  }
  if (opcode_at(&specimen->seed.module,
                section_start(&specimen->seed.module, SECTION_ENTRY_POINTS)) != SpvOpEntryPoint) {
    say("error: %s: the module has no entry point to run", specimen->path);
    return EXIT_BAD_INPUT;
  }
  const bool valid = replay_input(growth, sequence, &specimen->seed);
  say_skips(growth, sequence, "warning");
  return valid ? EXIT_DONE : EXIT_OUR_FAULT;
}

static bool load_inputs_file(Bench *bench, Error *error) {
  const RunArgs *args = bench->args;
  if (!args->inputs_file) return true;
  const Module *const modules[] = {&bench->specimens[0].growth.variant.module,
                                   &bench->specimens[1].growth.variant.module};
  return load_inputs(args->inputs_file, &bench->inputs, modules, args->common.input_count, error);
}

ExitStatus bench_init(Bench *bench, const RunArgs *args) {
  *bench = (Bench){args, .runner = {args->on_vulkan, {args->device, args->timeout}},
                   .budget = budget_of(args), .entries = json_array()};
  if (args->device && !args->on_vulkan) {
    say("error: --device needs --on vulkan");
    return EXIT_BAD_INPUT;
  }
  for (size_t i = 0; i < args->common.input_count; i++) {
    bench->specimens[i] = (Specimen){args->common.inputs[i], {.environment = args->environment}};
    const ExitStatus status = load_specimen(&bench->specimens[i], i == 0 ? args->facts : NULL);
    if (status != EXIT_DONE) return status;
  }
  Error error;
  if (!load_inputs_file(bench, &error)) return complain(&error);
  for (Specimen *specimen = bench->specimens;
       specimen < bench->specimens + args->common.input_count; specimen++) {
    const Variant *variant = &specimen->growth.variant;
    if (!runnable_variant_init(&specimen->runnable, variant, &bench->inputs, &error)) {
      error_add_context(&error, "%s", specimen->sequence.facts_source);
      return complain(&error);
    }
    add_irrelevant_regions(variant, &bench->inputs, &bench->runner.ignored);
  }
  return EXIT_DONE;
}

void bench_free(Bench *bench) {
  for (Specimen *specimen = bench->specimens; specimen < bench->specimens + MAX_SPECIMENS;
       specimen++) {
    runnable_variant_free(&specimen->runnable);
    if (specimen->growth.seed) growth_free(&specimen->growth);
    variant_free(&specimen->seed);
    sequence_free(&specimen->sequence);
  }
  inputs_free(&bench->inputs);
  ARRAY_FREE(bench->runner.ignored);
  json_decref(bench->entries);
}

static void say_doubts(const Specimen *specimen, const EntryRun *run) {
  const Phrase name = entry_point_phrase(run->job.module, run->job.entry_point);
  const Outcome *outcome = &run->outcome;
  const Outcome *explanation = &run->explanation;
  if (outcome->verdict && !is_fault(outcome->verdict)) {
    say("%s: %s: %s: %s%s", specimen->path, name.text, verdict_words(outcome->verdict),
        outcome->reason.message,
        outcome->verdict == VERDICT_OUT_OF_BUDGET ? "; --budget and --timeout set the limit" : "");
  } else if (is_fault(explanation->verdict)) {
    say("warning: %s: %s: the driver's result may mean nothing, since the interpreter finds %s: %s",
        specimen->path, name.text, verdict_words(explanation->verdict),
        explanation->reason.message);
  } else if (explanation->verdict && !outcome->verdict) {
    say("warning: %s: %s: float sensitivity is unknown, and so is dependence on order, since the "
        "interpreter cannot run it (%s: %s)",
        specimen->path, name.text, verdict_words(explanation->verdict),
        explanation->reason.message);
  }
}

bool bench_run(Bench *bench, const Specimen *specimen, Handle entry_point, uint64_t budget,
               EntryRun *run) {
  Error error;
  /* A child process must not inherit output that is still to be written. */
  fflush(stdout);
  if (!run_entry_point(&bench->runner,
                       job_for(&specimen->runnable, entry_point, &bench->inputs, budget), run,
                       &error)) {
    complain(&error);
    return false;
  }
  if (*bench->runner.device.text && !bench->device_named && prints_text(&bench->args->common)) {
    printf("device: %s\n", bench->runner.device.text);
    bench->device_named = true;
  }
  say_doubts(specimen, run);
  return true;
}

json_t *bench_json(const Bench *bench) {
  const Runner *runner = &bench->runner;
  return json_pack("{ss so* sO}", "on", runner->on_vulkan ? "vulkan" : "reference", "device",
                   *runner->device.text ? json_text(runner->device.text) : NULL, "entryPoints",
                   bench->entries);
}
