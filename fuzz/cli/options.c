#include <math.h>
#include <stdio.h>
#include <string.h>

#include "fuzz/cli/cli.h"
#include "ir/grammar.h"

enum { MAX_COUNT = 1024, MAX_SHARDS = 1000000 };

typedef bool OptionReader(Options *options, const char *value, Error *error);

/* An option without a reader sets the member at `offset`: a path to its value, or a bool. */
typedef struct {
  const char *name, *value;
  OptionGroup group;
  const char *help;
  OptionReader *read;
  size_t offset;
} Option;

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

#define SETS(member) NULL, offsetof(Options, member)

static const Option all_options[] = {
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
    {"seed", "N", TAKES_GENERATION, "random seed (default: drawn, and printed)", read_seed},
    {"steps", "N", TAKES_STEPS, "how many steps to apply (default 100)", read_steps},
    {"only", "KIND,..", TAKES_GENERATION, "use only these kinds", read_only},
    {"except", "KIND,..", TAKES_GENERATION, "leave these kinds out", read_except},
    {"scratch-buffer", "SET:BINDING", TAKES_GENERATION,
     "steps may write a 128-byte storage buffer there", read_scratch_buffer},
    {"allow-capability", "NAME", TAKES_GENERATION,
     "steps may add and use this capability; repeatable", read_capability},
    {"inexact", NULL, TAKES_GENERATION, "steps may change the low bits of float results",
     SETS(inexact)},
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
    {"timeout", "SECONDS", TAKES_TIMEOUT, "time limit", read_timeout},
    {"keep-defined", NULL, TAKES_REDUCTION, "candidates must run without undefined behaviour",
     SETS(keep_defined)},
    {"inputs", "FILE", TAKES_REDUCTION, "the inputs for --keep-defined and --target, as for run",
     SETS(inputs_file)},
    {"jobs", "N", TAKES_TEST, "tests to run at once (default: one for each processor)", read_jobs},
    {"repeat", "N", TAKES_TEST, "for a flaky test: interesting if any of N runs says so",
     read_repeats},
    {"timeout", "SECONDS", TAKES_TEST,
     "limit for each test (default: from the first test's time) or target (10)", read_timeout},
    {"json", NULL, TAKES_REPORTING, "print the result as JSON", SETS(json)},
    {"quiet", NULL, TAKES_REPORTING, "print only warnings and errors", SETS(quiet)},
    {"help", NULL, TAKES_REPORTING, "print this text", SETS(help)},
};

static bool is_named(const char *wanted, const char *name, size_t length) {
  return strlen(wanted) == length && strncmp(wanted, name, length) == 0;
}

static bool takes(const Command *command, const Option *option) {
  return option->group & (command->groups | TAKES_REPORTING);
}

static const Option *find_option(const Command *command, const char *name, size_t length) {
  for (size_t i = 0; i < LENGTH(all_options); i++) {
    const Option *option = &all_options[i];
    if (takes(command, option) && is_named(option->name, name, length)) return option;
  }
  return NULL;
}

bool is_relaxation(const char *name, size_t length) {
  for (const Relaxation *relaxation = relaxations; relaxation->flag; relaxation++) {
    if (is_named(relaxation->flag, name, length)) return true;
  }
  return false;
}

/* Consumes one option, and its value if that is the next argument. */
static bool parse_option(const Command *command, char *const **arguments, Options *options,
                         Error *error) {
  const char *argument = *(*arguments)++;
  const int shown = (int)strcspn(argument, "=");
  const char *value = argument[shown] ? argument + shown + 1 : NULL;
  const char *name = is_named("-o", argument, (size_t)shown)   ? "output"
                     : is_named("-h", argument, (size_t)shown) ? "help"
                     : starts_with(argument, "--")             ? argument + 2
                                                               : "";
  const size_t length = strcspn(name, "=");
  if ((command->groups & TAKES_ENVIRONMENT) && is_relaxation(name, length)) {
    return value ? FAIL(error, "%.*s takes no value", shown, argument)
                 : environment_relax(&options->environment, name, error);
  }
  const Option *option = find_option(command, name, length);
  if (!option) return FAIL(error, "%s has no option %.*s", command->name, shown, argument);
  void *member = (char *)options + option->offset;
  if (!option->value) {
    *(bool *)member = true;
    return !value || FAIL(error, "%.*s takes no value", shown, argument);
  }
  if (!value && **arguments && !starts_with(**arguments, "--")) value = *(*arguments)++;
  if (!value || !*value) {
    return FAIL(error, "%.*s needs a value: %s", shown, argument, option->value);
  }
  if (option->read) {
    return option->read(options, value, error) || FAIL_IN(error, "%.*s", shown, argument);
  }
  *(const char **)member = value;
  return true;
}

bool parse_options(const Command *command, char *const *arguments, Options *options, Error *error) {
  size_t argument_count = 0;
  while (arguments[argument_count]) argument_count++;
  *options = (Options){.inputs = allocate(argument_count + 1, sizeof(char *))};
  while (*arguments && !options->help && !options->test) {
    if ((command->groups & TAKES_TEST) && strcmp(*arguments, "--") == 0) {
      options->test = arguments + 1;
    } else if (**arguments == '-') {
      if (!parse_option(command, &arguments, options, error)) return false;
    } else if (options->input_count < command->input_count || command->takes_more_inputs) {
      options->inputs[options->input_count++] = *arguments++;
    } else {
      return FAIL(error, "unexpected argument '%s'", *arguments);
    }
  }
  if (options->help) return true;
  if (options->input_count < command->input_count) {
    return FAIL(error, "%s is missing %s", command->name,
                command->groups & (TAKES_CAMPAIGN | TAKES_PAGE) ? "a folder" : "an input file");
  }
  if ((command->groups & TAKES_TEST) &&
      options->targets.count + (options->test && *options->test) != 1) {
    return FAIL(error,
                "%s needs a test after --, which exits 0 for an interesting module, or else one "
                "--target",
                command->name);
  }
  return options->output || !command->needs_output ||
         FAIL(error, "%s needs an output file: -o OUT.spv", command->name);
}

void free_options(Options *options) {
  free(options->inputs);
  ARRAY_FREE(options->capabilities);
  ARRAY_FREE(options->targets);
  ARRAY_FREE(options->corpora);
  ARRAY_FREE(options->donors);
}

void print_command_help(const Command *command) {
  printf("Usage: spvmorph %s\n\n%s.\n\nOptions:\n", command->usage, command->summary);
  for (size_t i = 0; i < LENGTH(all_options); i++) {
    const Option *option = &all_options[i];
    if (!takes(command, option)) continue;
    printf("  --%s %-*s %s\n", option->name, 27 - (int)strlen(option->name),
           option->value ? option->value : "", option->help);
  }
  if (command->groups & TAKES_ENVIRONMENT) {
    printf("\nRelaxation flags, as for spirv-val:");
    for (size_t i = 0; relaxations[i].flag; i++) {
      if (relaxations[i].enable) printf("%s--%s", i % 3 ? " " : "\n  ", relaxations[i].flag);
    }
    printf("\n");
  }
  printf("\nExample:\n  %s\n", command->example);
}
