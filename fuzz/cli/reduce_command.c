#include <stdio.h>

#include "base/file.h"
#include "fuzz/campaign/diagnosis/cause.h"
#include "fuzz/cli/minimization.h"
#include "fuzz/minimize/reduce/reduce.h"
#include "fuzz/minimize/reduce/well_formed.h"
#include "ir/limits.h"

typedef struct {
  Minimization minimization;
  Words words;
  Variant variant; /* With no facts and no steps. Of an invalid input, only the module. */
  bool is_invalid;
  Definedness definedness;
  PassName pass;
  Name cause;
  Needs needs;
} Reduction;

static const TargetEnv *universal_target(uint32_t version) {
  const TargetEnv *target = target_envs;
  while (target->name && (target->client != CLIENT_UNIVERSAL || target->spirv_version != version)) {
    target++;
  }
  return target->name ? target : NULL;
}

/* Takes the words that load_module has refused with `error`, and left behind, if they parse. The
 * file is not read again, for it may be a pipe. */
static bool take_invalid_input(const ReduceArgs *args, Reduction *reduction, Error *error) {
  Module *module = &reduction->variant.module;
  Error ignored;
  if (!read_invalid_module(module, &reduction->words, args->minimize.environment, &ignored) ||
      !check_limits(&reduction->words, &ignored)) {
    return false;
  }
  if (!module->environment.target) module->environment.target = universal_target(module->version);
  if (!module->environment.target) return false;
  if (args->keep_defined || args->minimize.targets.names.count) {
    return FAIL_IN(error, "%s needs a valid module; a test of your own, after --, does not",
                   args->keep_defined ? "--keep-defined" : "--target");
  }
  say("warning: the input is invalid, so the test may get any module that parses: %s",
      error->message);
  reduction->is_invalid = true;
  return true;
}

static bool load_input(const ReduceArgs *args, Reduction *reduction, Error *error) {
  const char *path = args->minimize.common.inputs[0];
  Environment environment = args->minimize.environment;
  if (!load_module(path, &environment, &reduction->words, error)) {
    return take_invalid_input(args, reduction, error);
  }
  return variant_init(&reduction->variant, &reduction->words, environment, (StatedFacts){0}, NULL,
                      error) ||
         FAIL_IN(error, "%s", path);
}

static bool load_inputs_file(const ReduceArgs *args, Reduction *reduction, Error *error) {
  if (args->keep_defined || args->minimize.targets.names.count) {
    return load_given_inputs(&reduction->minimization, &reduction->variant, error);
  }
  return !args->minimize.inputs_file || FAIL(error, "--inputs needs --keep-defined or --target");
}

static bool check_defined(const ReduceArgs *args, Reduction *reduction, Error *error) {
  return !args->keep_defined ||
         definedness_init(&reduction->definedness, &reduction->variant.module,
                          &reduction->minimization.given.inputs, error) ||
         FAIL_IN(error, "%s: --keep-defined needs an input that is defined on the interpreter",
                 args->minimize.common.inputs[0]);
}

static bool write_best(const char *output, const Words *best, Error *error) {
  OutputFile file = {output};
  const bool written =
      encode_module_for(output, best, &file.contents, error) && files_write(&file, 1, error);
  ARRAY_FREE(file.contents);
  return written;
}

static void save_best(Reducer *reducer) {
  Minimization *minimization = reducer->context;
  Error error;
  if (minimization->writes_once ||
      (write_best(minimization->args->output, &reducer->best, &error) &&
       save_needed_inputs(minimization, &reducer->best, &error))) {
    show_progress(minimization, reducer->instructions, "instructions");
  } else {
    tester_stop(reducer->tester, &error);
  }
}

static void print_result(const Reduction *reduction, const Reducer *reducer) {
  const MinimizeArgs *args = reduction->minimization.args;
  const uint32_t original = instruction_count(&reduction->variant.module);
  Text needs = {0};
  text_append(&needs, "", 0);
  describe_needs(&reduction->needs, &needs);
  if (args->common.json) {
    json_t *result =
        json_pack("{so ss sI sI}", "output", json_text(args->output), "targetEnv",
                  reduction->variant.module.environment.target->name, "instructions",
                  (json_int_t)reducer->instructions, "originalInstructions", (json_int_t)original);
    add_test_record(&reduction->minimization, result);
    if (args->targets.names.count) {
      json_object_set_new(result, "pass", json_text_or_null(reduction->pass.text));
      json_object_set_new(result, "cause", json_text_or_null(reduction->cause.text));
      json_object_set_new(result, "needs", json_text(needs.items));
    }
    print_json(result);
  } else if (!args->common.quiet) {
    printf("%s: %u of %u instructions remain, after %u tests\n", args->output,
           reducer->instructions, original, reduction->minimization.record.calls);
    if (args->targets.names.count) print_failure(&reduction->minimization.failure);
    if (*reduction->pass.text) printf("pass: %s\n", reduction->pass.text);
    if (needs.count) printf("needs: %s\n", needs.items);
    if (*reduction->cause.text) printf("cause: %s\n", reduction->cause.text);
  }
  ARRAY_FREE(needs);
}

/* A wrong result means nothing in a module that is undefined. */
static bool keeps_defined(const ReduceArgs *args, Reduction *reduction, const Module *module) {
  const Reproduction *failure = &reduction->minimization.failure.reproduction;
  if (failure->type != RESULT_WRONG_RESULT) return args->keep_defined;
  Error error;
  definedness_free(&reduction->definedness);
  return definedness_init(&reduction->definedness, module, &failure->setup.expectation->inputs,
                          &error);
}

/* Returns whether the best module has moved on to another recipe, and may reduce further. */
static bool blame(Reduction *reduction, Reducer *reducer) {
  Reproduction *failure = &reduction->minimization.failure.reproduction;
  TestRecord *record = &reduction->minimization.record;
  Reproducer reproducer = {*failure, reducer->best};
  const Answer answer = blame_pass(&reproducer, true, 0, &record->error);
  *failure = reproducer.failure;
  reducer->best = reproducer.module;
  reduction->pass = reproducer.pass;
  record->failed = answer == ANSWER_FAILED;
  if (answer == ANSWER_NO) {
    reduction->needs = find_needs(&reproducer);
    reduction->cause = name_cause(&reproducer, &reduction->needs);
  }
  return answer == ANSWER_YES;
}

static void reduce_again(const ReduceArgs *args, Reduction *reduction, Reducer *reducer) {
  Module module;
  Error error;
  reducer->tester = reduction->minimization.tester;
  if (module_read(&module, &reducer->best, reduction->variant.module.environment, &error)) {
    reducer->definedness = keeps_defined(args, reduction, &module) ? &reduction->definedness : NULL;
    reducer->instructions = instruction_count(&module);
    save_best(reducer);
    reduce(reducer, &module);
  } else {
    tester_stop(reducer->tester, &error);
  }
  module_free(&module);
}

static ExitStatus search(const ReduceArgs *args, Reduction *reduction) {
  Minimization *minimization = &reduction->minimization;
  const MinimizeInput original = {&reduction->words, &reduction->variant,
                                  given_inputs(&minimization->given)};
  if (start_minimization(minimization, &original)) {
    Reducer reducer = {
        minimization->tester,
        keeps_defined(args, reduction, &reduction->variant.module) ? &reduction->definedness : NULL,
        save_best,
        minimization,
        .instructions = instruction_count(&reduction->variant.module),
        .input_is_invalid = reduction->is_invalid};
    ARRAY_COPY(reducer.best, reduction->words);
    save_best(&reducer);
    warn_if_empty_module_is_interesting(minimization, &reduction->variant.module);
    reduce(&reducer, &reduction->variant.module);
    while (end_search(minimization) && blame(reduction, &reducer) && start_testing(minimization)) {
      reduce_again(args, reduction, &reducer);
    }
    TestRecord *record = &minimization->record;
    if (minimization->writes_once) {
      record->failed |= !write_best(args->minimize.output, &reducer.best, &record->error);
    }
    if (!record->failed) print_result(reduction, &reducer);
    ARRAY_FREE(reducer.best);
  }
  return finish_minimization(minimization);
}

static ExitStatus run_reduce(const void *parsed) {
  const ReduceArgs *args = parsed;
  Reduction reduction = {0};
  const Arguments *inputs = &reduction.minimization.inputs;
  Error error;
  const bool ready = minimization_init(&reduction.minimization, &args->minimize, NULL, &error) &&
                     check_output(args->minimize.output, inputs->items, inputs->count, &error) &&
                     load_input(args, &reduction, &error) &&
                     load_inputs_file(args, &reduction, &error) &&
                     check_defined(args, &reduction, &error);
  const ExitStatus status = ready ? search(args, &reduction) : complain(&error);
  minimization_free(&reduction.minimization);
  definedness_free(&reduction.definedness);
  variant_free(&reduction.variant);
  ARRAY_FREE(reduction.words);
  return status;
}

const Command reduce_command = {
    .name = "reduce",
    .usage = "reduce IN -o OUT.spv [options] (--target TARGET | -- TEST ARGS..)",
    .summary =
        "Make a module as small as it can be while a target fails or a test finds it interesting",
    .example = "spvmorph reduce crash.spv -o small.spv -- ./still_crashes.sh",
    .args_size = sizeof(ReduceArgs),
    .groups = {MINIMIZE_GROUPS, {GROUP_REDUCE}},
    .input_count = 1,
    .run = run_reduce,
    .check = check_test_or_target,
};
