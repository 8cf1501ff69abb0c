#include "fuzz/cli/option_table.h"

#include <math.h>
#include <regex.h>
#include <string.h>

#include "base/file.h"
#include "ir/grammar.h"

enum { MAX_COUNT = 1024, MAX_SHARDS = 1000000 };

static bool set_flag(void *member, const char *value, Error *error) {
  (void)value, (void)error;
  *(bool *)member = true;
  return true;
}

static bool set_compile_only(void *member, const char *value, Error *error) {
  (void)value, (void)error;
  *(Executor *)member = ON_VULKAN_COMPILE;
  return true;
}

static bool read_string(void *member, const char *value, Error *error) {
  (void)error;
  *(const char **)member = value;
  return true;
}

static bool read_list(void *member, const char *value, Error *error) {
  (void)error;
  ARRAY_PUSH(*(Arguments *)member, value);
  return true;
}

/* It differs from read_string only for is_input. */
static bool read_input(void *member, const char *value, Error *error) {
  return read_string(member, value, error);
}

static bool check_is_not_dash(const char *value, Error *error) {
  return !is_dash(value) ||
         FAIL(error, "it cannot be standard input; write ./- for a file of that name");
}

static bool read_path(void *member, const char *value, Error *error) {
  return check_is_not_dash(value, error) && read_string(member, value, error);
}

static bool read_paths(void *member, const char *value, Error *error) {
  return check_is_not_dash(value, error) && read_list(member, value, error);
}

static bool read_number(const char *value, unsigned least, uint64_t most, uint64_t *number,
                        Error *error) {
  return (parse_unsigned(value, most, number) && *number >= least) ||
         FAIL(error, "'%s' is not a whole number from %u to %llu", value, least,
              (unsigned long long)most);
}

static bool read_uint32(const char *value, unsigned least, uint32_t most, uint32_t *member,
                        Error *error) {
  uint64_t number = 0;
  const bool valid = read_number(value, least, most, &number, error);
  *member = (uint32_t)number;
  return valid;
}

static bool read_count(void *member, const char *value, Error *error) {
  return read_uint32(value, 1, MAX_COUNT, member, error);
}

static bool read_size(void *member, const char *value, Error *error) {
  return read_uint32(value, 1, UINT32_MAX, member, error);
}

static bool read_steps(void *member, const char *value, Error *error) {
  return read_uint32(value, 0, MAX_SEQUENCE_STEPS, member, error);
}

static bool read_stage(void *member, const char *value, Error *error) {
  return read_uint32(value, 1, MAX_SEQUENCE_STEPS, member, error);
}

static bool read_variants(void *member, const char *value, Error *error) {
  return read_number(value, 1, INT64_MAX, member, error);
}

static bool read_seed(void *member, const char *value, Error *error) {
  OptionalSeed *seed = member;
  seed->given = true;
  return read_number(value, 0, UINT64_MAX, &seed->value, error);
}

static bool read_range(void *member, const char *value, Error *error) {
  uint64_t size = 0;
  const bool negative = *value == '-';
  const bool valid = parse_unsigned(value + negative, UINT32_MAX, &size);
  *(int64_t *)member = negative ? -(int64_t)size : (int64_t)size;
  return valid || FAIL(error, "'%s' is not a number of steps", value);
}

static bool read_kinds(void *member, const char *value, Error *error) {
  KindList *list = member;
  list->given = true;
  Text name = {0};
  const Kind *kind = NULL;
  do {
    value += strspn(value, " ");
    name.count = 0;
    text_append(&name, value, strcspn(value, ", "));
    value += name.count + strspn(value + name.count, " ");
    kind = kind_named(name.items);
    if (kind) list->has[kind - kinds] = true;
  } while (kind && *value && (*value != ',' || *++value));
  if (!kind) error_set(error, "unknown kind '%s'; `spvmorph kinds` lists them", name.items);
  ARRAY_FREE(name);
  return kind != NULL;
}

static bool read_capability(void *member, const char *value, Error *error) {
  read_list(member, value, error);
  return is_capability_name(value) ||
         FAIL(error, "unknown capability '%s'; spell it as SPIR-V does, such as Int64", value);
}

static bool read_pattern(void *member, const char *value, Error *error) {
  regex_t pattern;
  char problem[100];
  read_list(member, value, error);
  const int status = regcomp(&pattern, value, REG_EXTENDED);
  if (status == 0) {
    regfree(&pattern);
    return *value || FAIL(error, "an empty pattern would match every message");
  }
  regerror(status, &pattern, problem, sizeof problem);
  return FAIL(error, "'%s' is no extended regular expression: %s", value, problem);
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

static bool read_binding(void *member, const char *value, Error *error) {
  uint64_t numbers[2] = {0};
  const bool valid = parse_pair(value, ':', UINT32_MAX, numbers);
  *(OptionalBinding *)member =
      (OptionalBinding){true, {(uint32_t)numbers[0], (uint32_t)numbers[1]}};
  return valid || FAIL(error, "'%s' is not SET:BINDING, such as 0:7", value);
}

static bool read_target_env(void *member, const char *value, Error *error) {
  return environment_set_target(member, value, error);
}

static bool read_validation(void *member, const char *value, Error *error) {
  static const Enumerant modes[] = {
      {"step", VALIDATE_STEP}, {"final", VALIDATE_FINAL}, {"none", VALIDATE_NONE}, {0}};
  uint32_t mode = 0;
  if (!enumerant_value(modes, value, &mode)) {
    return FAIL(error, "'%s' is not step, final or none", value);
  }
  *(Validation *)member = (Validation)mode;
  return true;
}

static bool read_timeout(void *member, const char *value, Error *error) {
  char *end = NULL;
  double *seconds = member;
  *seconds = strtod(value, &end);
  return (!*end && *seconds > 0 && isfinite(*seconds)) ||
         FAIL(error, "'%s' is not a positive number of seconds", value);
}

static bool read_either(const char *value, const char *no, const char *yes, bool *member,
                        Error *error) {
  *member = strcmp(value, yes) == 0;
  return *member || strcmp(value, no) == 0 || FAIL(error, "'%s' is not %s or %s", value, no, yes);
}

static bool read_on(void *member, const char *value, Error *error) {
  static const Enumerant executors[] = {{"reference", ON_REFERENCE},
                                        {"vulkan", ON_VULKAN},
                                        {"vulkan-compile", ON_VULKAN_COMPILE},
                                        {0}};
  uint32_t executor = 0;
  if (!enumerant_value(executors, value, &executor)) {
    return FAIL(error, "'%s' is not reference, vulkan or vulkan-compile", value);
  }
  *(Executor *)member = (Executor)executor;
  return true;
}

static bool read_word(const Enumerant *words, uint32_t *member, const char *value, Error *error) {
  if (enumerant_value(words, value, member)) return true;
  Text list = {0};
  for (; words->name; words++) {
    text_format(&list, "%s%s", !list.count ? "" : words[1].name ? ", " : " or ", words->name);
  }
  error_set(error, "'%s' is not %s", value, list.items);
  ARRAY_FREE(list);
  return false;
}

static bool read_policy(void *member, const char *value, Error *error) {
  return read_word(policy_names, member, value, error);
}

static bool read_shader_stage(void *member, const char *value, Error *error) {
  return read_word(synthesized_stage_names, member, value, error);
}

static bool read_program_size(void *member, const char *value, Error *error) {
  return read_uint32(value, SMALLEST_PROGRAM, LARGEST_PROGRAM, member, error);
}

static bool read_budget(void *member, const char *value, Error *error) {
  return (parse_unsigned(value, UINT64_MAX, member) && *(uint64_t *)member) ||
         FAIL(error, "'%s' is not a positive number of instructions", value);
}

static bool read_duration(void *member, const char *value, Error *error) {
  static const Enumerant units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {0}};
  char *end = NULL;
  uint32_t unit = 0;
  const double number = strtod(value, &end);
  const bool has_unit = enumerant_value(units, end, &unit);
  *(double *)member = number * unit;
  return (has_unit && number > 0 && isfinite(number * unit)) ||
         FAIL(error, "'%s' is not a time such as 90s, 10m, 8h or 2d", value);
}

/* Shards may be counted from 0 or from 1: N/N is 0/N. */
static bool read_shard(void *member, const char *value, Error *error) {
  uint64_t numbers[2] = {0};
  if (!parse_pair(value, '/', MAX_SHARDS, numbers) || !numbers[1] || numbers[0] > numbers[1]) {
    return FAIL(error, "'%s' is not I/N with I at most N, such as 0/8", value);
  }
  *(Shard *)member = (Shard){(uint32_t)(numbers[0] % numbers[1]), (uint32_t)numbers[1]};
  return true;
}

/* To spirv-fuzz, a range of 0 is all the steps. */
static bool read_replay_range(void *member, const char *value, Error *error) {
  const bool valid = read_range(member, value, error);
  if (*(int64_t *)member == 0) *(int64_t *)member = ALL_STEPS;
  return valid;
}

static bool read_step_limit(void *member, const char *value, Error *error) {
  uint64_t limit = 0;
  const bool valid = parse_unsigned(value, UINT32_MAX, &limit);
  /* The test of the input is no step. */
  *(uint64_t *)member = limit + 1;
  return valid || FAIL(error, "'%s' is not a number of tests", value);
}

static bool read_fuzzing_target(void *member, const char *value, Error *error) {
  return read_either(value, "spir-v", "wgsl", member, error);
}

bool is_list(const Option *option) {
  return option->read == read_list || option->read == read_paths ||
         option->read == read_capability || option->read == read_pattern;
}

bool is_input(const Option *option) { return option->read == read_input; }

#define COMMON(member) GROUP_COMMON, offsetof(CommonArgs, member)
#define GENERATION(member) GROUP_GENERATION, offsetof(GenerationArgs, member)
#define TARGET(member) GROUP_TARGET, offsetof(TargetArgs, member)
#define CAMPAIGN(member) GROUP_CAMPAIGN, offsetof(CampaignArgs, member)
#define RECHECK(member) GROUP_RECHECK, offsetof(RecheckArgs, member)
#define REPLAY(member) GROUP_REPLAY, offsetof(ReplayArgs, member)
#define MINIMIZE(member) GROUP_MINIMIZE, offsetof(MinimizeArgs, member)
#define REDUCE(member) GROUP_REDUCE, offsetof(ReduceArgs, member)
#define RUN(member) GROUP_RUN, offsetof(RunArgs, member)
#define SYNTHESIZE(member) GROUP_SYNTHESIZE, offsetof(SynthesizeArgs, member)
#define COMPAT(member) GROUP_COMPAT, offsetof(CompatArgs, member)

const Option all_options[] = {
    {"output", "OUT", "where to write, or - for standard output; -o for short", read_string,
     GROUP_OUTPUT},
    {"output", "PAGE", "where to write the page (default: in the first DIR); -o for short",
     read_string, GROUP_PAGE},
    {"target", "TARGET", "[LABEL=] and NAME[:RECIPE,..][@PROGRAM], or a command line with {in}",
     read_list, TARGET(names)},
    {"unsupported", "REGEX", "a refusal with a line that matches is no finding; repeatable",
     read_pattern, TARGET(patterns.unsupported)},
    {"signature", "REGEX", "name a failure by what matches, or by its groups; repeatable",
     read_pattern, TARGET(patterns.signatures)},
    {"corpus", "PATH", "a seed or a folder of seeds (default: builtin: and synthetic:)", read_paths,
     CAMPAIGN(corpora)},
    {"time", "TIME", "run for 90s, 10m, 8h or 2d (default: until interrupted)", read_duration,
     CAMPAIGN(seconds)},
    {"total-time", "TIME", "stop once all runs on DIR add up to this", read_duration,
     CAMPAIGN(total_seconds)},
    {"variants", "N", "stop once DIR has this many", read_variants, CAMPAIGN(variants)},
    {"jobs", "N", "processes at once (default: one for each processor)", read_count,
     CAMPAIGN(jobs)},
    {"shard", "I/N", "do the I-th of N disjoint shares of the work", read_shard, CAMPAIGN(shard)},
    {"timeout", "SECONDS", "a target's time for one variant (default 10)", read_timeout,
     CAMPAIGN(timeout)},
    {"memory-limit", "MB", "a target's memory (default 2048)", read_size, TARGET(megabytes)},
    {"minimize-time", "TIME", "for shrinking and reducing a finding (default 30s)", read_duration,
     CAMPAIGN(minimize_seconds)},
    {"no-minimize", NULL, "leave that to a later run", set_flag, CAMPAIGN(no_minimize)},
    {"no-learning", NULL, "draw blindly, so that --seed settles every variant", set_flag,
     CAMPAIGN(no_learning)},
    {"fail-on-finding", NULL, "exit 1 if DIR has a finding that is not known", set_flag,
     CAMPAIGN(fail_on_finding)},
    {"known", "FILE|DIR", "a list of findings' names, or an earlier campaign; repeatable",
     read_paths, CAMPAIGN(known)},
    {"names", NULL, "print the findings' names, as a list for --known", set_flag, GROUP_REPORT,
     offsetof(ReportArgs, names)},
    {"target", "TARGET", "another build, for the findings with its label; repeatable", read_list,
     RECHECK(targets)},
    {"timeout", "SECONDS", "a target's time for one run (default: the campaign's)", read_timeout,
     RECHECK(timeout)},
    {"memory-limit", "MB", "a target's memory (default: the campaign's)", read_size,
     RECHECK(megabytes)},
    {"junit", "FILE", "also write the result there, as JUnit XML", read_path, GROUP_JUNIT},
    {"max-growth", "N", "instructions that a variant may gain (default 5000)", read_size,
     CAMPAIGN(max_growth)},
    {"stage", "N", "test a variant on every target after every N steps", read_stage,
     CAMPAIGN(stage)},
    {"steps", "N", "how far to grow a variant (default: 50, or what pays)", read_steps,
     CAMPAIGN(steps)},
    {"seed", "N", "random seed (default: drawn, and printed)", read_seed, GROUP_SEED},
    {"stage", "STAGE", "compute, vertex or fragment (default: drawn)", read_shader_stage,
     SYNTHESIZE(stage)},
    {"policy", "POLICY", "what it has much of, such as loops or pointers (default: drawn)",
     read_policy, SYNTHESIZE(policy)},
    {"size", "N", "about how many instructions, from 50 to 5000 (default: drawn)",
     read_program_size, SYNTHESIZE(size)},
    {"allow-capability", "NAME", "it may use this capability; repeatable", read_capability,
     SYNTHESIZE(capabilities)},
    {"steps", "N", "how many steps to apply (default 100)", read_steps, GROUP_STEPS},
    {"only", "KIND,..", "use only these kinds", read_kinds, GENERATION(only)},
    {"except", "KIND,..", "leave these kinds out", read_kinds, GENERATION(except)},
    {"scratch-buffer", "SET:BINDING", "steps may write a 128-byte storage buffer there",
     read_binding, GENERATION(scratch_buffer)},
    {"allow-capability", "NAME", "steps may add and use this capability; repeatable",
     read_capability, GENERATION(capabilities)},
    {"inexact", NULL, "steps may change the low bits of float results", set_flag,
     GENERATION(inexact)},
    {"inputs-supplied", NULL,
     "every declared input will be supplied in full, so steps may read any", set_flag,
     GENERATION(inputs_supplied)},
    {"donors", "PATH",
     "a folder, module or list of modules to take code from (default: the corpus)", read_paths,
     GENERATION(donors)},
    {"on", "WHAT", "reference (the interpreter; default), vulkan (a driver) or vulkan-compile",
     read_on, RUN(on)},
    {"inputs", "FILE", "JSON with buffers, constants and so on (default: the .inputs.json file)",
     read_input, GROUP_INPUTS},
    {"entry-point", "NAME[:STAGE]", "only this one, such as main or main:Fragment", read_string,
     GROUP_ENTRY_POINT},
    {"results", "FILE", "write the outputs there, as a runner does", read_string, GROUP_RESULTS,
     offsetof(RunArgs, output)},
    {"check-results", "FILE", "hold a runner's results against the interpreter's", read_path,
     GROUP_RESULTS, offsetof(RunArgs, results_to_check)},
    {"compile-only", NULL, "ask only for a pipeline; any stage and any inputs will do",
     set_compile_only, GROUP_EXPORT, offsetof(RunArgs, on)},
    {"search-inputs", "FILE",
     "search for inputs as a campaign does; write the best, and run on them", read_path,
     GROUP_INPUT_SEARCH},
    {"device", "DEVICE", "Vulkan device, by index or part of its name", read_string, RUN(device)},
    {"budget", "N", "instructions that the interpreter may run (default 50 million)", read_budget,
     RUN(budget)},
    {"timeout", "SECONDS", "a driver's time (default 30); on the reference, sets the budget",
     read_timeout, RUN(timeout)},
    {"scratch-buffer", "SET:BINDING", "ignore the buffer there", read_binding,
     GROUP_IGNORED_BUFFER},
    {"facts", "FILE", "facts about the seed (default: its .facts file)", read_input, GROUP_FACTS},
    {"module", "IN", "the seed, for a sequence that holds none", read_input, GROUP_MODULE},
    {"range", "N", "only the first N steps; if negative, all but the last N", read_range,
     REPLAY(range)},
    {"strict", NULL, "exit 1, writing nothing, if a step is skipped", set_flag, REPLAY(strict)},
    {"validate", "WHEN", "run spirv-val after each step (default), final or none", read_validation,
     GROUP_VALIDATION},
    {"jobs", "N", "threads that validate steps (default: one for each processor)", read_count,
     GROUP_THREADS},
    {"target-env", "ENV", "as for spirv-val (default: the lowest Vulkan one that fits)",
     read_target_env, GROUP_ENVIRONMENT},
    {"timeout", "SECONDS", "stop adding steps after this time", read_timeout, GROUP_FUZZ,
     offsetof(FuzzArgs, timeout)},
    {"keep-defined", NULL, "candidates must run without undefined behaviour", set_flag,
     REDUCE(keep_defined)},
    {"inputs", "FILE", "the only inputs to run on (default: IN's .inputs.json, and a search)",
     read_input, MINIMIZE(inputs_file)},
    {"jobs", "N", "tests to run at once (default: one for each processor)", read_count,
     MINIMIZE(jobs)},
    {"repeat", "N", "for a flaky test: interesting if any of N runs says so", read_count,
     MINIMIZE(repeats)},
    {"timeout", "SECONDS",
     "limit for each test (default: from the first test's time) or target (10)", read_timeout,
     MINIMIZE(timeout)},
    {"donors", "LIST", "a list of modules to take code from (default: the built-in seeds)",
     read_path, COMPAT(donors)},
    {"enable-all-passes", NULL, "use every kind, not a random subset", set_flag, COMPAT(all_kinds)},
    {"fuzzing-target", "TARGET", "spir-v (default), or wgsl to avoid what naga lacks",
     read_fuzzing_target, COMPAT(for_wgsl)},
    {"fuzzer-pass-validation", NULL, "validate each step, which is done anyway", NULL,
     GROUP_COMPAT},
    {"replay", "SEQUENCE", "replay this sequence on IN", read_input, COMPAT(to_replay)},
    {"replay-range", "N", "only the first N steps; if negative, all but the last N; if 0, all",
     read_replay_range, COMPAT(range)},
    {"replay-validation", NULL, "validate each step, which is done anyway", NULL, GROUP_COMPAT},
    {"shrink", "SEQUENCE", "shrink this sequence on IN", read_input, COMPAT(to_shrink)},
    {"shrinker-step-limit", "N", "stop after this many tests (default: no limit)", read_step_limit,
     COMPAT(max_tests)},
    {"shrinker-temp-file-prefix", "P", "keep the candidates, as P0000.spv and so on", read_string,
     COMPAT(candidate_prefix)},
    {"force-render-red", .group = GROUP_COMPAT,
     .refusal = "spvmorph makes only variants that keep a shader's meaning"},
    {"repeated-pass-strategy", .group = GROUP_COMPAT,
     .refusal = "spvmorph draws each step by itself, and has no passes to repeat; leave it out"},
    {"version", NULL, "print the versions", set_flag, COMPAT(common.version)},
    {"json", NULL, "print the result as JSON", set_flag, COMMON(json)},
    {"quiet", NULL, "print only warnings and errors", set_flag, COMMON(quiet)},
    {"help", NULL, "print this text", set_flag, COMMON(help)},
    {0},
};
