#include "fuzz/cli/option_table.h"

#include <math.h>
#include <string.h>

#include "ir/grammar.h"

enum { MAX_COUNT = 1024, MAX_SHARDS = 1000000 };

static bool read_number(const char *value, uint64_t limit, uint64_t *number, Error *error) {
  return parse_unsigned(value, limit, number) ||
         FAIL(error, "'%s' is not a whole number from 0 to %llu", value, (unsigned long long)limit);
}

static bool read_seed(Options *options, const char *value, Error *error) {
  options->has_seed = true;
  return read_number(value, UINT64_MAX, &options->seed, error);
}

static bool read_steps(Options *options, const char *value, Error *error) {
  uint64_t steps = 0;
  const bool valid = read_number(value, MAX_SEQUENCE_STEPS, &steps, error);
  options->has_steps = true;
  options->steps = (uint32_t)steps;
  return valid;
}

static bool read_range(Options *options, const char *value, Error *error) {
  uint64_t size = 0;
  const bool negative = *value == '-';
  if (!parse_unsigned(value + negative, UINT32_MAX, &size)) {
    return FAIL(error, "'%s' is not a number of steps", value);
  }
  options->has_range = true;
  options->range = negative ? -(int64_t)size : (int64_t)size;
  return true;
}

static bool read_kinds(const char *value, bool *chosen, Error *error) {
  Text name = {0};
  const Kind *kind = NULL;
  do {
    value += strspn(value, " ");
    name.count = 0;
    text_append(&name, value, strcspn(value, ", "));
    value += name.count + strspn(value + name.count, " ");
    kind = kind_named(name.items);
    if (kind) chosen[kind - kinds] = true;
  } while (kind && *value && (*value != ',' || *++value));
  if (!kind) error_set(error, "unknown kind '%s'; `spvmorph kinds` lists them", name.items);
  ARRAY_FREE(name);
  return kind != NULL;
}

static bool read_only(Options *options, const char *value, Error *error) {
  options->has_only = true;
  return read_kinds(value, options->only, error);
}

static bool read_except(Options *options, const char *value, Error *error) {
  return read_kinds(value, options->except, error);
}

static bool read_capability(Options *options, const char *value, Error *error) {
  uint32_t capability = 0;
  ARRAY_PUSH(options->capabilities, value);
  return enumerant_value(capability_names, value, &capability) ||
         FAIL(error, "unknown capability '%s'; spell it as SPIR-V does, such as Int64", value);
}

static bool parse_pair(const char *value, char separator, uint64_t limit, uint64_t numbers[2]) {
  char *first = copy_string(value);
  char *middle = strchr(first, separator);
  if (middle) *middle = '\0';
  const bool valid = middle && parse_unsigned(first, limit, &numbers[0]) &&
                     parse_unsigned(middle + 1, limit, &numbers[1]);
  free(first);
  return valid;
}

static bool read_scratch_buffer(Options *options, const char *value, Error *error) {
  uint64_t numbers[2] = {0};
  const bool valid = parse_pair(value, ':', UINT32_MAX, numbers);
  options->has_scratch_buffer = true;
  options->scratch_buffer = (Binding){(uint32_t)numbers[0], (uint32_t)numbers[1]};
  return valid || FAIL(error, "'%s' is not SET:BINDING, such as 0:7", value);
}

static bool read_target_env(Options *options, const char *value, Error *error) {
  return environment_set_target(&options->environment, value, error);
}

static bool read_validation(Options *options, const char *value, Error *error) {
  static const Enumerant modes[] = {
      {"step", VALIDATE_STEP}, {"final", VALIDATE_FINAL}, {"none", VALIDATE_NONE}, {0}};
  uint32_t mode = 0;
  if (!enumerant_value(modes, value, &mode)) {
    return FAIL(error, "'%s' is not step, final or none", value);
  }
  options->validation = (Validation)mode;
  return true;
}

static bool read_timeout(Options *options, const char *value, Error *error) {
  char *end = NULL;
  options->timeout = strtod(value, &end);
  return (!*end && options->timeout > 0 && isfinite(options->timeout)) ||
         FAIL(error, "'%s' is not a positive number of seconds", value);
}

static bool read_on(Options *options, const char *value, Error *error) {
  options->on_vulkan = strcmp(value, "vulkan") == 0;
  return options->on_vulkan || strcmp(value, "reference") == 0 ||
         FAIL(error, "'%s' is not reference or vulkan", value);
}

static bool read_budget(Options *options, const char *value, Error *error) {
  return (parse_unsigned(value, UINT64_MAX, &options->budget) && options->budget) ||
         FAIL(error, "'%s' is not a positive number of instructions", value);
}

static bool read_positive(const char *value, uint64_t limit, uint64_t *number, Error *error) {
  return (parse_unsigned(value, limit, number) && *number) ||
         FAIL(error, "'%s' is not a whole number from 1 to %llu", value, (unsigned long long)limit);
}

static bool read_size(const char *value, uint32_t limit, uint32_t *size, Error *error) {
  uint64_t number = 0;
  const bool valid = read_positive(value, limit, &number, error);
  *size = (uint32_t)number;
  return valid;
}

static bool read_jobs(Options *options, const char *value, Error *error) {
  return read_size(value, MAX_COUNT, &options->jobs, error);
}

static bool read_repeats(Options *options, const char *value, Error *error) {
  return read_size(value, MAX_COUNT, &options->repeats, error);
}

static bool read_stage(Options *options, const char *value, Error *error) {
  return read_size(value, MAX_SEQUENCE_STEPS, &options->stage, error);
}

static bool read_size_budget(Options *options, const char *value, Error *error) {
  return read_size(value, UINT32_MAX, &options->size_budget, error);
}

static bool read_variants(Options *options, const char *value, Error *error) {
  return read_positive(value, INT64_MAX, &options->variants, error);
}

static bool read_memory_limit(Options *options, const char *value, Error *error) {
  return read_positive(value, UINT32_MAX, &options->megabytes, error);
}

static bool read_duration(const char *value, double *seconds, Error *error) {
  static const Enumerant units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {0}};
  char *end = NULL;
  uint32_t unit = 0;
  const double number = strtod(value, &end);
  const bool has_unit = enumerant_value(units, end, &unit);
  *seconds = number * unit;
  return (has_unit && number > 0 && isfinite(*seconds)) ||
         FAIL(error, "'%s' is not a time such as 90s, 10m, 8h or 2d", value);
}

static bool read_time(Options *options, const char *value, Error *error) {
  return read_duration(value, &options->seconds, error);
}

static bool read_total_time(Options *options, const char *value, Error *error) {
  return read_duration(value, &options->total_seconds, error);
}

static bool read_minimize_time(Options *options, const char *value, Error *error) {
  return read_duration(value, &options->minimize_seconds, error);
}

/* Shards may be counted from 0 or from 1: N/N is 0/N. */
static bool read_shard(Options *options, const char *value, Error *error) {
  uint64_t numbers[2] = {0};
  if (!parse_pair(value, '/', MAX_SHARDS, numbers) || !numbers[1] || numbers[0] > numbers[1]) {
    return FAIL(error, "'%s' is not I/N with I at most N, such as 0/8", value);
  }
  options->shard = (uint32_t)(numbers[0] % numbers[1]);
  options->shard_count = (uint32_t)numbers[1];
  return true;
}

static bool read_target(Options *options, const char *value, Error *error) {
  (void)error;
  ARRAY_PUSH(options->targets, value);
  return true;
}

static bool read_corpus(Options *options, const char *value, Error *error) {
  (void)error;
  ARRAY_PUSH(options->corpora, value);
  return true;
}

static bool read_donors(Options *options, const char *value, Error *error) {
  (void)error;
  ARRAY_PUSH(options->donors, value);
  return true;
}

/* To spirv-fuzz, a later list of donors replaces an earlier one. */
static bool read_donor_list(Options *options, const char *value, Error *error) {
  options->donors.count = 0;
  return read_donors(options, value, error);
}

/* To spirv-fuzz, a range of 0 is all the steps. */
static bool read_replay_range(Options *options, const char *value, Error *error) {
  const bool valid = read_range(options, value, error);
  options->has_range = options->range != 0;
  return valid;
}

static bool read_step_limit(Options *options, const char *value, Error *error) {
  uint64_t limit = 0;
  const bool valid = parse_unsigned(value, UINT32_MAX, &limit);
  /* The test of the input is no step. */
  options->max_tests = limit + 1;
  return valid || FAIL(error, "'%s' is not a number of tests", value);
}

static bool read_fuzzing_target(Options *options, const char *value, Error *error) {
  options->for_wgsl = strcmp(value, "wgsl") == 0;
  return options->for_wgsl || strcmp(value, "spir-v") == 0 ||
         FAIL(error, "'%s' is not spir-v or wgsl", value);
}

static bool read_step_validation(Options *options, const char *value, Error *error) {
  (void)value;
  return read_validation(options, "step", error);
}

#define SETS(member) NULL, offsetof(Options, member)

const Option all_options[] = {
    {"output", "OUT", TAKES_OUTPUT, "where to write; -o for short", SETS(output)},
    {"output", "PAGE", TAKES_PAGE,
     "where to write the page (default: in the first DIR); -o for short", SETS(output)},
    {"target", "TARGET", TAKES_TARGETS,
     "NAME[:RECIPE,..][@PROGRAM], or a command line with {in} and perhaps {out}", read_target},
    {"corpus", "PATH", TAKES_CAMPAIGN, "a seed or a folder of seeds (default: builtin:)",
     read_corpus},
    {"time", "TIME", TAKES_CAMPAIGN, "run for 90s, 10m, 8h or 2d (default: until interrupted)",
     read_time},
    {"total-time", "TIME", TAKES_CAMPAIGN, "stop once all runs on DIR add up to this",
     read_total_time},
    {"variants", "N", TAKES_CAMPAIGN, "stop once DIR has this many", read_variants},
    {"jobs", "N", TAKES_CAMPAIGN, "processes at once (default: one for each processor)", read_jobs},
    {"shard", "I/N", TAKES_CAMPAIGN, "do the I-th of N disjoint shares of the work", read_shard},
    {"timeout", "SECONDS", TAKES_CAMPAIGN, "a target's time for one variant (default 10)",
     read_timeout},
    {"memory-limit", "MB", TAKES_TARGETS, "a target's memory (default 2048)", read_memory_limit},
    {"minimize-time", "TIME", TAKES_CAMPAIGN, "for shrinking and reducing a finding (default 30s)",
     read_minimize_time},
    {"no-minimize", NULL, TAKES_CAMPAIGN, "leave that to a later run", SETS(no_minimize)},
    {"fail-on-finding", NULL, TAKES_CAMPAIGN, "exit 1 if DIR has a finding at the end",
     SETS(fail_on_finding)},
    {"max-growth", "N", TAKES_CAMPAIGN, "instructions that a variant may gain (default 5000)",
     read_size_budget},
    {"stage", "N", TAKES_CAMPAIGN, "also test a variant every N steps while it grows", read_stage},
    {"steps", "N", TAKES_CAMPAIGN, "how far to grow a variant (default 50)", read_steps},
    {"seed", "N", TAKES_GENERATION | TAKES_COMPAT, "random seed (default: drawn, and printed)",
     read_seed},
    {"steps", "N", TAKES_STEPS, "how many steps to apply (default 100)", read_steps},
    {"only", "KIND,..", TAKES_GENERATION, "use only these kinds", read_only},
    {"except", "KIND,..", TAKES_GENERATION, "leave these kinds out", read_except},
    {"scratch-buffer", "SET:BINDING", TAKES_GENERATION,
     "steps may write a 128-byte storage buffer there", read_scratch_buffer},
    {"allow-capability", "NAME", TAKES_GENERATION,
     "steps may add and use this capability; repeatable", read_capability},
    {"inexact", NULL, TAKES_GENERATION, "steps may change the low bits of float results",
     SETS(inexact)},
    {"inputs-supplied", NULL, TAKES_GENERATION,
     "every declared input will be supplied in full, so steps may read any", SETS(inputs_supplied)},
    {"donors", "PATH", TAKES_GENERATION,
     "a folder, module or list of modules to take code from (default: the corpus)", read_donors},
    {"on", "WHAT", TAKES_RUNNING, "reference (the interpreter; default) or vulkan (a driver)",
     read_on},
    {"inputs", "FILE", TAKES_RUNNING, "JSON with buffers, constants and the dispatch size",
     SETS(inputs_file)},
    {"device", "DEVICE", TAKES_RUNNING, "Vulkan device, by index or part of its name",
     SETS(device)},
    {"budget", "N", TAKES_RUNNING, "instructions that the interpreter may run (default 50 million)",
     read_budget},
    {"timeout", "SECONDS", TAKES_RUNNING,
     "a driver's time (default 30); on the reference, sets the budget", read_timeout},
    {"scratch-buffer", "SET:BINDING", TAKES_COMPARISON, "ignore the buffer there",
     read_scratch_buffer},
    {"facts", "FILE", TAKES_FACTS, "facts about the seed (default: its .facts file)", SETS(facts)},
    {"module", "IN", TAKES_MODULE, "the seed, for a sequence that holds none", SETS(module)},
    {"range", "N", TAKES_REPLAY, "only the first N steps; if negative, all but the last N",
     read_range},
    {"strict", NULL, TAKES_REPLAY, "exit 1, writing nothing, if a step is skipped", SETS(strict)},
    {"validate", "WHEN", TAKES_VALIDATE, "run spirv-val after each step (default), final or none",
     read_validation},
    {"jobs", "N", TAKES_THREADS, "threads that validate steps (default: one for each processor)",
     read_jobs},
    {"target-env", "ENV", TAKES_ENVIRONMENT,
     "as for spirv-val (default: the lowest Vulkan one that fits)", read_target_env},
    {"timeout", "SECONDS", TAKES_TIMEOUT, "stop adding steps after this time", read_timeout},
    {"keep-defined", NULL, TAKES_REDUCTION, "candidates must run without undefined behaviour",
     SETS(keep_defined)},
    {"inputs", "FILE", TAKES_REDUCTION, "the inputs for --keep-defined and --target, as for run",
     SETS(inputs_file)},
    {"jobs", "N", TAKES_TEST, "tests to run at once (default: one for each processor)", read_jobs},
    {"repeat", "N", TAKES_TEST, "for a flaky test: interesting if any of N runs says so",
     read_repeats},
    {"timeout", "SECONDS", TAKES_TEST,
     "limit for each test (default: from the first test's time) or target (10)", read_timeout},
    {"donors", "LIST", TAKES_COMPAT,
     "a list of modules to take code from (default: the built-in seeds)", read_donor_list},
    {"enable-all-passes", NULL, TAKES_COMPAT, "use every kind, not a random subset",
     SETS(all_kinds)},
    {"fuzzing-target", "TARGET", TAKES_COMPAT, "spir-v (default), or wgsl to avoid what naga lacks",
     read_fuzzing_target},
    {"fuzzer-pass-validation", NULL, TAKES_COMPAT, "validate each step, which is done anyway",
     read_step_validation},
    {"replay", "SEQUENCE", TAKES_COMPAT, "replay this sequence on IN", SETS(to_replay)},
    {"replay-range", "N", TAKES_COMPAT,
     "only the first N steps; if negative, all but the last N; if 0, all", read_replay_range},
    {"replay-validation", NULL, TAKES_COMPAT, "validate each step, which is done anyway",
     read_step_validation},
    {"shrink", "SEQUENCE", TAKES_COMPAT, "shrink this sequence on IN", SETS(to_shrink)},
    {"shrinker-step-limit", "N", TAKES_COMPAT, "stop after this many tests (default: no limit)",
     read_step_limit},
    {"shrinker-temp-file-prefix", "P", TAKES_COMPAT, "keep the candidates, as P0000.spv and so on",
     SETS(candidate_prefix)},
    {"force-render-red", NULL, TAKES_COMPAT,
     .refusal = "spvmorph makes only variants that keep a shader's meaning"},
    {"repeated-pass-strategy", NULL, TAKES_COMPAT,
     .refusal = "spvmorph draws each step by itself, and has no passes to repeat; leave it out"},
    {"version", NULL, TAKES_COMPAT, "print the versions", SETS(version)},
    {"json", NULL, TAKES_REPORTING, "print the result as JSON", SETS(json)},
    {"quiet", NULL, TAKES_REPORTING, "print only warnings and errors", SETS(quiet)},
    {"help", NULL, TAKES_REPORTING, "print this text", SETS(help)},
    {0},
};
