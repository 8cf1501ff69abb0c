/* Reads a command's arguments, and prints its help. */
#include <stdio.h>
#include <string.h>

#include "fuzz/cli/option_table.h"

static bool is_named(const char *wanted, const char *name, size_t length) {
  return strlen(wanted) == length && strncmp(wanted, name, length) == 0;
}

static bool takes(const Command *command, const Option *option) {
  return option->groups & (command->groups | TAKES_REPORTING);
}

static const Option *find_option(const Command *command, const char *name, size_t length) {
  for (const Option *option = all_options; option->name; option++) {
    if (takes(command, option) && is_named(option->name, name, length)) return option;
  }
  return NULL;
}

static bool is_relaxation(const char *name, size_t length) {
  for (const Relaxation *relaxation = relaxations; relaxation->flag; relaxation++) {
    if (is_named(relaxation->flag, name, length)) return true;
  }
  return false;
}

static void set_member(Options *options, const Option *option, const char *value) {
  void *member = (char *)options + option->offset;
  if (option->value) {
    *(const char **)member = value;
  } else {
    *(bool *)member = true;
  }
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
  if (option->read) {
    return option->read(options, value, error) || FAIL_IN(error, "%.*s", shown, argument);
  }
  set_member(options, option, value);
  return true;
}

static bool check_complete(const Command *command, const Options *options, Error *error) {
  if (options->input_count < command->input_count) {
    return FAIL(error, "%s is missing %s", command->name,
                command->groups & (TAKES_CAMPAIGN | TAKES_PAGE) ? "a folder" : "an input file");
  }
  if (command->check && !command->check(options, error)) return false;
  return options->output || !command->needs_output ||
         FAIL(error, "%s needs an output file: -o OUT.spv", command->name);
}

bool parse_options(const Command *command, char *const *arguments, Options *options, Error *error) {
  size_t argument_count = 0;
  while (arguments[argument_count]) argument_count++;
  *options = (Options){.inputs = allocate(argument_count + 1, sizeof(char *))};
  while (*arguments && !options->help && !options->version && !options->test) {
    if ((command->groups & (TAKES_TEST | TAKES_COMPAT)) && strcmp(*arguments, "--") == 0) {
      options->test = arguments + 1;
    } else if (**arguments == '-') {
      if (!parse_option(command, &arguments, options, error)) return false;
    } else if (options->input_count < command->input_count || command->takes_more_inputs) {
      options->inputs[options->input_count++] = *arguments++;
    } else {
      return FAIL(error, "unexpected argument '%s'", *arguments);
    }
  }
  return options->help || options->version || check_complete(command, options, error);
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
  for (const Option *option = all_options; option->name; option++) {
    if (!takes(command, option) || option->refusal) continue;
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
