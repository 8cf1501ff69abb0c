/* Reads a command's arguments into its type, and runs it or prints its help. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "fuzz/cli/option_table.h"

static bool is_named(const char *wanted, const char *name, size_t length) {
  return strlen(wanted) == length && strncmp(wanted, name, length) == 0;
}

/* Null if the command does not take the group. */
static const GroupUse *use_of(const Command *command, OptionGroup group) {
  for (const GroupUse *use = command->groups; use < command->groups + MAX_GROUPS; use++) {
    if (use->group == group) return use;
  }
  return NULL;
}

static void *group_in(const Command *command, CommonArgs *args, OptionGroup group) {
  const GroupUse *use = use_of(command, group);
  return use ? (char *)args + use->offset : NULL;
}

static void *member_in(const Command *command, CommonArgs *args, const Option *option) {
  char *group = group_in(command, args, option->group);
  return group ? group + option->offset : NULL;
}

static const Option *find_option(const Command *command, const char *name, size_t length) {
  for (const Option *option = all_options; option->name; option++) {
    if (use_of(command, option->group) && is_named(option->name, name, length)) return option;
  }
  return NULL;
}

static bool is_relaxation(const char *name, size_t length) {
  for (const Relaxation *relaxation = relaxations; relaxation->flag; relaxation++) {
    if (is_named(relaxation->flag, name, length)) return true;
  }
  return false;
}

/* Consumes one option, and its value if that is the next argument. */
static bool parse_option(const Command *command, char *const **arguments, CommonArgs *args,
                         Error *error) {
  const char *argument = *(*arguments)++;
  const int shown = (int)strcspn(argument, "=");
  const char *value = argument[shown] ? argument + shown + 1 : NULL;
  const char *name = is_named("-o", argument, (size_t)shown)   ? "output"
                     : is_named("-h", argument, (size_t)shown) ? "help"
                     : starts_with(argument, "--")             ? argument + 2
                                                               : "";
  const size_t length = strcspn(name, "=");
  Environment *environment = group_in(command, args, GROUP_ENVIRONMENT);
  if (environment && is_relaxation(name, length)) {
    return value ? FAIL(error, "%.*s takes no value", shown, argument)
                 : environment_relax(environment, name, error);
  }
  const Option *option = find_option(command, name, length);
  if (!option) return FAIL(error, "%s has no option %.*s", command->name, shown, argument);
  if (option->refusal) {
    return FAIL(error, "%.*s is not supported: %s", shown, argument, option->refusal);
  }
  if (option->value) {
    if (!value && **arguments && !starts_with(**arguments, "--")) value = *(*arguments)++;
    if (!value || !*value) {
      return FAIL(error, "%.*s needs a value: %s", shown, argument, option->value);
    }
  } else if (value) {
    return FAIL(error, "%.*s takes no value", shown, argument);
  }
  return !option->read || option->read(member_in(command, args, option), value, error) ||
         FAIL_IN(error, "%.*s", shown, argument);
}

static bool takes_folder(const Command *command) {
  return use_of(command, GROUP_CAMPAIGN) || use_of(command, GROUP_REPORT) ||
         use_of(command, GROUP_RECHECK);
}

static bool check_standard_input(const Command *command, CommonArgs *args, Error *error) {
  /* The rest of `compat`'s are the words of a test. */
  const size_t count = use_of(command, GROUP_COMPAT) ? 1 : args->input_count;
  size_t readers = 0;
  for (size_t i = 0; i < count; i++) readers += args->inputs[i] && is_dash(args->inputs[i]);
  if (readers && takes_folder(command)) {
    return FAIL(error, "%s needs a folder, not standard input; write ./- for one of that name",
                command->name);
  }
  for (const Option *option = all_options; option->name; option++) {
    const char *const *path = is_input(option) ? member_in(command, args, option) : NULL;
    readers += path && *path && is_dash(*path);
  }
  return readers < 2 || FAIL(error, "only one input can be -, which is standard input");
}

static bool claim_standard_output(const Command *command, CommonArgs *args, Error *error) {
  const char **output =
      group_in(command, args, use_of(command, GROUP_PAGE) ? GROUP_PAGE : GROUP_OUTPUT);
  if (!output || !*output || !is_standard_output(*output)) return true;
  if (command->output_is_folder) {
    return FAIL(error, "%s writes a folder, which cannot be standard output", command->name);
  }
  if (args->json) return FAIL(error, "--json and -o %s cannot share standard output", *output);
  *output = "-";
  return reserve_standard_output(error);
}

static bool check_complete(const Command *command, CommonArgs *args, Error *error) {
  if (args->input_count < command->input_count) {
    return FAIL(error, "%s is missing %s", command->name,
                takes_folder(command) ? "a folder" : "an input file");
  }
  if (command->check && !command->check(args, error)) return false;
  const char *const *output = group_in(command, args, GROUP_OUTPUT);
  return !output || *output || command->output_is_optional ||
         FAIL(error, "%s needs an output file: -o OUT.%s", command->name,
              command == &export_command ? "amber" : "spv");
}

static bool parse_args(const Command *command, char *const *arguments, CommonArgs *args,
                       Error *error) {
  size_t argument_count = 0;
  while (arguments[argument_count]) argument_count++;
  args->inputs = allocate(argument_count + 1, sizeof(char *));
  MinimizeArgs *minimize = group_in(command, args, GROUP_MINIMIZE);
  bool takes_options = true;
  while (*arguments && !args->help && !args->version) {
    const bool is_separator = strcmp(*arguments, "--") == 0;
    const bool has_inputs = args->input_count >= command->input_count;
    if (minimize && has_inputs && (is_separator || !takes_options)) {
      minimize->test = arguments + is_separator;
      break;
    }
    if (takes_options && is_separator) {
      takes_options = false;
      arguments++;
    } else if (takes_options && **arguments == '-' && !is_dash(*arguments)) {
      if (!parse_option(command, &arguments, args, error)) return false;
    } else if (!has_inputs || command->takes_more_inputs) {
      args->inputs[args->input_count++] = *arguments++;
    } else {
      return FAIL(error, "unexpected argument '%s'", *arguments);
    }
  }
  return args->help || args->version ||
         (check_complete(command, args, error) && check_standard_input(command, args, error) &&
          claim_standard_output(command, args, error));
}

static void free_args(const Command *command, CommonArgs *args) {
  for (const Option *option = all_options; option->name; option++) {
    Arguments *list = is_list(option) ? member_in(command, args, option) : NULL;
    if (list) ARRAY_FREE(*list);
  }
  free(args->inputs);
  free(args);
}

static void print_command_help(const Command *command) {
  printf("Usage: spvmorph %s\n\n%s.\n\nOptions:\n", command->usage, command->summary);
  for (const Option *option = all_options; option->name; option++) {
    if (!use_of(command, option->group) || option->refusal) continue;
    printf("  --%s %-*s %s\n", option->name, 27 - (int)strlen(option->name),
           option->value ? option->value : "", option->help);
  }
  if (use_of(command, GROUP_ENVIRONMENT)) {
    printf("\nRelaxation flags, as for spirv-val:");
    for (size_t i = 0; relaxations[i].flag; i++) {
      if (relaxations[i].enable) printf("%s--%s", i % 3 ? " " : "\n  ", relaxations[i].flag);
    }
    printf("\n");
  }
  printf("\nExample:\n  %s\n", command->example);
}

ExitStatus parse_and_run(const Command *command, char *const *arguments) {
  CommonArgs *args = allocate(1, command->args_size);
  if (command->defaults) memcpy(args, command->defaults, command->args_size);
  Error error;
  ExitStatus status = EXIT_DONE;
  if (!parse_args(command, arguments, args, &error)) {
    status = complain(&error);
    fprintf(stderr, "Usage: spvmorph %s\n`spvmorph %s --help` lists the options.\n", command->usage,
            command->name);
  } else if (args->help) {
    print_command_help(command);
  } else if (args->version) {
    print_version();
  } else {
    status = command->run(args);
  }
  free_args(command, args);
  return status;
}
