#include "fuzz/cli/run_session.h"

#include <math.h>
#include <stdio.h>

#include "base/file.h"
#include "base/format.h"
#include "fuzz/oracle/candidate_inputs.h"
#include "fuzz/oracle/input_search.h"
#include "fuzz/oracle/user_inputs.h"

/* The interpreter counts instructions and reads no clock, so that a verdict does not depend on the
 * machine's load. */
static const double instructions_per_second = 5e6;

static uint64_t budget_of(const RunArgs *args) {
  if (args->on != ON_REFERENCE || args->timeout == 0) {
    return args->budget ? args->budget : DEFAULT_BUDGET;
  }
  const uint64_t timed = (uint64_t)fmin(ceil(args->timeout * instructions_per_second), 0x1p62);
  return args->budget ? MIN(args->budget, timed) : timed;
}

static ExitStatus load_runnable(LoadedModule *loaded, const char *facts) {
  Sequence *sequence = &loaded->sequence;
  Growth *growth = &loaded->growth;
  Error error;
  if (!load_seed_or_sequence(sequence, loaded->path, facts, &error) ||
      !start_variant(sequence, &loaded->seed, &error)) {
    return complain(&error);
  }
  if (opcode_at(&loaded->seed.module, section_start(&loaded->seed.module, SECTION_ENTRY_POINTS)) !=
      SpvOpEntryPoint) {
    say("error: %s: the module has no entry point to run", loaded->path);
    return EXIT_BAD_INPUT;
  }
  const bool valid = replay_input(growth, sequence, &loaded->seed);
  say_skips(growth, sequence, "warning");
  return valid ? EXIT_DONE : EXIT_OUR_FAULT;
}

/* A runner's file also says how to load the module. Any other is read, and judged, later. */
static bool load_origin(RunSession *session, Error *error) {
  const char *path = session->args->inputs_file;
  Text text = {0};
  Error ignored;
  json_t *file =
      path && file_read_input(path, &text, &ignored) ? parse_json_text(&text, &ignored) : NULL;
  ARRAY_FREE(text);
  if (!is_spelt_out(file)) {
    json_decref(file);
    return true;
  }
  const bool loaded = read_job_origin(file, &session->origin, &session->inputs, error);
  session->runner.vulkan.only_compiles |=
      session->origin.only_compiles && session->runner.on_vulkan;
  return loaded || FAIL_IN(error, "%s", path);
}

static bool is_named(const Module *module, Handle entry_point, const char *name,
                     const char *stage) {
  Text own = {0};
  string_at(module, entry_point, 2, &own);
  const bool is_same = strcmp(text_string(&own), name) == 0 &&
                       (!stage || strcmp(stage_name(module, entry_point), stage) == 0);
  ARRAY_FREE(own);
  return is_same;
}

bool is_chosen(const RunSession *session, Handle entry_point) {
  const Module *module = &session->modules[0].growth.variant.module;
  const JobOrigin *origin = &session->origin;
  const char *wanted = session->args->entry_point;
  return (!origin->file || is_named(module, entry_point, origin->entry_point, origin->stage)) &&
         (!wanted || is_named(module, entry_point, wanted, NULL) ||
          strcmp(entry_point_selector(module, entry_point).text, wanted) == 0);
}

/* Returns the last that is chosen. */
static Handle count_chosen(const RunSession *session, uint32_t *count, Text *all) {
  const Module *module = &session->modules[0].growth.variant.module;
  Handle last = 0;
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    text_format(all, "%s%s", all->count ? ", " : "",
                entry_point_selector(module, entry_point).text);
    if (!is_chosen(session, entry_point)) continue;
    last = entry_point;
    ++*count;
  }
  return last;
}

Handle choose_entry_point(const RunSession *session) {
  uint32_t count = 0;
  Text all = {0};
  const Handle last = count_chosen(session, &count, &all);
  if (count > 1) {
    say("error: %s: choose one of %s with --entry-point", session->modules[0].path, all.items);
  }
  ARRAY_FREE(all);
  return count == 1 ? last : 0;
}

static bool check_choice(RunSession *session, Error *error) {
  const LoadedModule *loaded = &session->modules[0];
  uint32_t count = 0;
  Text all = {0};
  const Handle last = count_chosen(session, &count, &all);
  bool fits =
      count || FAIL(error, "%s has no such entry point; it has %s", loaded->path, all.items);
  if (fits && session->origin.file) {
    Job job;
    Outcome outcome = {0};
    fits = (portable_job_init(&job, &loaded->growth.variant.module, last,
                              session->origin.only_compiles ? NULL : &session->inputs, &outcome)
                ? check_is_same_job(&session->origin, &job, error)
                : FAIL(error, "it cannot be for this module: %s", outcome.reason.message)) ||
           FAIL_IN(error, "%s", session->inputs_path);
    job_free(&job);
  }
  ARRAY_FREE(all);
  return fits;
}

static bool load_inputs_file(RunSession *session, Error *error) {
  const RunArgs *args = session->args;
  const size_t count = args->common.input_count;
  if (args->inputs_file) session->inputs_path = copy_string(args->inputs_file);
  for (size_t i = 0; i < count && !session->inputs_path; i++) {
    session->inputs_path = inputs_source_of(args->common.inputs[i]);
  }
  const Module *const modules[] = {&session->modules[0].growth.variant.module,
                                   &session->modules[1].growth.variant.module};
  return !session->inputs_path || session->origin.file ||
         (args->inputs_file ? load_inputs : load_found_inputs)(
             session->inputs_path, &session->inputs, modules, count, error);
}

static void adopt_candidate(Inputs *inputs, const Module *module, uint32_t number) {
  InputHints hints = gather_hints(module);
  Inputs candidate = candidate_inputs(&hints, inputs, number);
  /* It holds the bytes of the overrides. */
  candidate.arena = inputs->arena;
  inputs->arena = (Arena){0};
  inputs_free(inputs);
  *inputs = candidate;
  hints_free(&hints);
}

static bool search_and_save_inputs(RunSession *session, Error *error) {
  const RunArgs *args = session->args;
  if (!args->found_inputs_file) return true;
  const LoadedModule *loaded = &session->modules[0];
  const char *const read[] = {loaded->path, loaded->sequence.facts_source, session->inputs_path};
  if (!check_output(args->found_inputs_file, read, LENGTH(read), error)) return false;
  const InputSearch search =
      search_inputs(&loaded->seed, session->inputs_path ? &session->inputs : NULL);
  if (search.best) adopt_candidate(&session->inputs, &loaded->seed.module, search.best);
  OutputFile file = {args->found_inputs_file};
  inputs_write(&session->inputs, &file.contents);
  text_format(&file.contents, "\n");
  const bool written = files_write(&file, 1, error);
  ARRAY_FREE(file.contents);
  if (written && !args->common.quiet) {
    say("%s: the best of %u set%s; its defined runs reach %u of %u blocks, against %u at first",
        file.path, search.tried, plural(search.tried), search.blocks_of_best, search.blocks,
        search.blocks_of_given);
  }
  return written;
}

ExitStatus run_session_init(RunSession *session, const RunArgs *args) {
  *session = (RunSession){
      args,
      .runner = {args->on != ON_REFERENCE,
                 {args->device, args->timeout, .only_compiles = args->on == ON_VULKAN_COMPILE}},
      .budget = budget_of(args), .entries = json_array()};
  if (args->device && args->on == ON_REFERENCE) {
    say("error: --device needs --on vulkan");
    return EXIT_BAD_INPUT;
  }
  if (args->on == ON_VULKAN_COMPILE && args->common.input_count > 1) {
    say("error: --on vulkan-compile gives nothing to compare");
    return EXIT_BAD_INPUT;
  }
  Error error;
  session->runner.vulkan.postmortem = &session->death;
  if (!load_origin(session, &error)) return complain(&error);
  const Environment environment =
      session->origin.file ? session->origin.environment : args->environment;
  for (size_t i = 0; i < args->common.input_count; i++) {
    session->modules[i] = (LoadedModule){args->common.inputs[i], {.environment = environment}};
    const ExitStatus status = load_runnable(&session->modules[i], i == 0 ? args->facts : NULL);
    if (status != EXIT_DONE) return status;
  }
  if (!load_inputs_file(session, &error) || !check_choice(session, &error) ||
      !search_and_save_inputs(session, &error)) {
    return complain(&error);
  }
  for (LoadedModule *loaded = session->modules;
       loaded < session->modules + args->common.input_count; loaded++) {
    const Variant *variant = &loaded->growth.variant;
    if (!runnable_variant_init(&loaded->runnable, variant, &session->inputs, &error)) {
      error_add_context(&error, "%s", loaded->sequence.facts_source);
      if (session->inputs_path) error_add_context(&error, "%s", session->inputs_path);
      return complain(&error);
    }
    add_irrelevant_regions(variant, &session->inputs, &session->runner.ignored);
  }
  return EXIT_DONE;
}

void run_session_free(RunSession *session) {
  for (LoadedModule *loaded = session->modules; loaded < session->modules + MAX_MODULES; loaded++) {
    runnable_variant_free(&loaded->runnable);
    if (loaded->growth.seed) growth_free(&loaded->growth);
    variant_free(&loaded->seed);
    sequence_free(&loaded->sequence);
  }
  inputs_free(&session->inputs);
  free(session->inputs_path);
  json_decref(session->origin.file);
  ARRAY_FREE(session->runner.ignored);
  json_decref(session->entries);
}

static void say_doubts(const LoadedModule *loaded, const EntryPointRun *run) {
  const Phrase name = entry_point_phrase(run->request.module, run->request.entry_point);
  const Outcome *outcome = &run->outcome;
  const Outcome *explanation = &run->explanation;
  if (outcome->verdict && !is_fault(outcome->verdict)) {
    say("%s: %s: %s: %s%s", loaded->path, name.text, verdict_words(outcome->verdict),
        outcome->reason.message,
        outcome->verdict == VERDICT_OUT_OF_BUDGET ? "; --budget and --timeout set the limit" : "");
  } else if (is_fault(explanation->verdict)) {
    say("warning: %s: %s: the driver's result may mean nothing, since the interpreter finds %s: %s",
        loaded->path, name.text, verdict_words(explanation->verdict), explanation->reason.message);
  } else if (explanation->verdict && !outcome->verdict) {
    say("warning: %s: %s: float sensitivity is unknown, and so is dependence on order, since the "
        "interpreter cannot run it (%s: %s)",
        loaded->path, name.text, verdict_words(explanation->verdict), explanation->reason.message);
  }
}

bool run_in_session(RunSession *session, const LoadedModule *loaded, Handle entry_point,
                    uint64_t budget, EntryPointRun *run) {
  Error error;
  /* A child process must not inherit output that is still to be written. */
  fflush(stdout);
  if (!run_entry_point(&session->runner,
                       request_for(&loaded->runnable, entry_point, &session->inputs, budget), run,
                       &error)) {
    complain(&error);
    return false;
  }
  if (*session->runner.device.text && !session->device_named &&
      prints_text(&session->args->common)) {
    Text name = {0};
    append_printable(&name, session->runner.device.text, false);
    printf("device: %s\n", name.items);
    ARRAY_FREE(name);
    session->device_named = true;
  }
  say_doubts(loaded, run);
  return true;
}

json_t *run_session_json(const RunSession *session) {
  const Runner *runner = &session->runner;
  return json_pack("{ss so* sO}", "on",
                   runner->vulkan.only_compiles ? "vulkan-compile"
                   : runner->on_vulkan          ? "vulkan"
                                                : "reference",
                   "device", *runner->device.text ? json_text(runner->device.text) : NULL,
                   "entryPoints", session->entries);
}
