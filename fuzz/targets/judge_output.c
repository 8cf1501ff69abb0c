/* Judges the module that a target wrote. */
#include <string.h>

#include "base/file.h"
#include "fuzz/oracle/user_inputs.h"
#include "fuzz/oracle/validator_message.h"
#include "fuzz/targets/adapter.h"
#include "fuzz/targets/symptom.h"
#include "ir/disassembly.h"
#include "ir/encoding.h"

#define INPUTS_NAME "inputs.json"

/* They include the uniforms that facts have pinned, since the module comes without its facts. */
static bool show_inputs(Execution *execution) {
  Text *command = &execution->command;
  const TestSetup setup =
      execution->result ? narrow_setup(*execution->setup, execution->result) : *execution->setup;
  Text json = {0};
  describe_inputs_of(&setup.expectation->inputs, execution->module, execution->environment, &json);
  const bool has_inputs = json.count;
  if (has_inputs && !strstr(text_string(command), "> " INPUTS_NAME)) {
    const char *rest = arena_string(&execution->arena, text_string(command));
    text_truncate(command, 0);
    text_format(command, "echo '%s' > " INPUTS_NAME " && %s", json.items, rest);
  }
  ARRAY_FREE(json);
  return has_inputs;
}

void show_run_flags(Execution *execution) {
  Text *command = &execution->command;
  text_format(command, " ");
  describe_environment(execution->environment, command);
  if (show_inputs(execution)) text_format(command, " --inputs " INPUTS_NAME);
}

/* Replaces the result, unless that is worse already. */
static void compare_on(Execution *execution, uint32_t input_set, const Module *input,
                       const Module *output) {
  const TestSetup *setup = execution->setup;
  Expectation *expectation = setup->sets ? &setup->sets->items[input_set] : setup->expectation;
  Result *result = execution->result;
  const TestStatus before = result->type;
  Text explanation = {0};
  const Agreement agreement = check_compilation(expectation, input, output, &explanation);
  if (agreement == AGREEMENT_UNKNOWN) {
    set_not_compared(execution, "the interpreter reaches no verdict on the output",
                     text_string(&explanation));
  } else if (agreement == DISAGREES || (agreement != AGREES && !before)) {
    set_difference(execution, agreement == DISAGREES, text_string(&explanation));
  }
  result->was_compared |= agreement != AGREEMENT_UNKNOWN;
  if (result->type != before) result->input_set = input_set;
  if (agreement == DISAGREES) {
    result->symptom = symptom_of(expectation, output, text_string(&explanation));
  }
  ARRAY_FREE(explanation);
}

static void compare_results(Execution *execution, const Module *input, const Module *output) {
  const TestSetup *setup = execution->setup;
  const uint32_t count = !compares_results(setup) ? 0 : setup->sets ? setup->sets->count : 1;
  for (uint32_t i = 0; i < count && execution->result->type != RESULT_WRONG_RESULT; i++) {
    compare_on(execution, i, input, output);
  }
}

static void set_violation(Execution *execution, const Module *output, const Violations *violations,
                          ResourceRules rules) {
  const ResourceRule rule = first_rule(rules);
  Disassembly disassembly = disassemble_module(output);
  Text details = {0};
  text_format(&details, "Validators do not check this, but %s:\n  %s\n", violation_phrase(rule),
              line_of(&disassembly, violations->first[rule]));
  set_result(execution, RESULT_INVALID_OUTPUT, signature_of("%s", violation_phrase(rule)),
             details.items);
  Text *command = &execution->command;
  text_format(command, " && ! spvmorph inspect " OUTPUT_NAME " ");
  describe_environment(execution->environment, command);
  text_format(command, " | grep '%s'", violation_phrase(rule));
  ARRAY_FREE(details);
  disassembly_free(&disassembly);
}

/* Without NonUniform the output is undefined, and that is the better name for its failure. An image
 * that strays is the lesser failure, and must not hide a wrong result. */
static void judge_module(Execution *execution, const Module *input, const Module *output,
                         ResourceRules rules, const char *incomparable) {
  Result *result = execution->result;
  const Violations violations = find_violations(output, input);
  const ResourceRules blamed = violations.rules & rules & ~execution->setup->ignored_rules;
  if (incomparable) {
    set_not_compared(execution, incomparable, "");
  } else if (violations.rules & NON_UNIFORM_RULES) {
    set_not_compared(execution, "the output lacks a NonUniform", "");
  } else {
    compare_results(execution, input, output);
  }
  result->violations = violations.rules;
  if (blamed && result->type != RESULT_WRONG_RESULT) {
    set_violation(execution, output, &violations, blamed);
  } else if (result->type) {
    text_format(&execution->command, " && spvmorph compare " REPRODUCER_NAME " " OUTPUT_NAME);
    show_run_flags(execution);
  }
}

void judge_semantics(Execution *execution, const Words *output, ResourceRules rules,
                     const char *incomparable) {
  Module before = {0};
  Module after = {0};
  Error error;
  if (module_read(&before, execution->module, execution->environment, &error) &&
      module_read(&after, output, execution->environment, &error)) {
    judge_module(execution, &before, &after, rules, incomparable);
  } else {
    set_not_compared(execution, "the output cannot be read", error.message);
  }
  module_free(&before);
  module_free(&after);
}

static Strings validation_of(Execution *execution, const char *validator, const char *name) {
  Strings words = {0};
  Text flags = {0};
  describe_environment(execution->environment, &flags);
  add_word(&words, &execution->arena, "%s", validator);
  split_at(flags.items, " ", &execution->arena, &words);
  ARRAY_PUSH(words, path_of(execution, name));
  ARRAY_FREE(flags);
  return words;
}

/* Runs the spirv-val that came with the tool. */
static bool run_companion(Execution *execution, const char *name) {
  Strings words = validation_of(execution, execution->target->companion, name);
  const bool ran = run_words(execution, &words);
  ARRAY_FREE(words);
  return ran;
}

/* Its command names the validator by its path only if it names the tool so. */
static void set_invalid(Execution *execution, Signature signature, const char *details) {
  const Target *target = execution->target;
  const bool has_path = target->companion && strchr(target->command.items[0], '/');
  Strings words = validation_of(execution, has_path ? target->companion : "spirv-val", OUTPUT_NAME);
  set_result(execution, RESULT_INVALID_OUTPUT, signature, details);
  show_command(execution, &words);
  ARRAY_FREE(words);
}

/* The tool may be newer than our validator, and know of a rule that was relaxed since. */
static bool judge_invalid(Execution *execution, bool is_binary, const char *message) {
  if (is_binary && execution->target->companion) {
    if (!run_companion(execution, OUTPUT_NAME)) return false;
    if (has_succeeded(&execution->process)) {
      set_not_compared(execution, "only the tool's own validator accepts the output", message);
      return true;
    }
    const char *theirs = arena_string(&execution->arena, text_string(&execution->process.output));
    const bool spoke = execution->process.end == PROCESS_EXITED && *theirs;
    if (!run_companion(execution, REPRODUCER_NAME)) return false;
    if (spoke && has_succeeded(&execution->process)) message = validator_words(theirs);
  }
  const char *doubt = doubt_about_rejection(message);
  if (doubt) {
    set_result(execution, RESULT_UNSUPPORTED, literal_signature(doubt), message);
    return true;
  }
  /* The lines after the first only quote instructions. */
  char *rule = arena_string(&execution->arena, message);
  rule[strcspn(rule, "\n")] = 0;
  set_invalid(execution, message_signature(rule), message);
  return true;
}

bool judge_output(Execution *execution, const char *incomparable) {
  const char *path = path_of(execution, OUTPUT_NAME);
  Text bytes = {0};
  Words output = {0};
  Error problem;
  bool judged = true;
  if (!file_read(path, &bytes, &problem) || !bytes.count) {
    set_invalid(execution, signature_of("no output"),
                "It exited with status 0, but wrote no module that can be read.\n");
  } else if (decode_module(bytes.items, bytes.count, &execution->environment, &output, &problem)) {
    judge_semantics(execution, &output, incomparable ? 0 : ALL_RULES, incomparable);
  } else {
    judged = judge_invalid(execution, is_spirv_binary(bytes.items, bytes.count),
                           validator_words(problem.message));
  }
  ARRAY_FREE(bytes);
  ARRAY_FREE(output);
  return judged;
}

void find_validator(Target *target) {
  char *program = find_program(target->command.items[0], &target->arena);
  if (!program) return;
  Text path = {0};
  text_format(&path, "%.*s/spirv-val", (int)(strrchr(program, '/') - program), program);
  target->companion = find_program(path.items, &target->arena);
  ARRAY_FREE(path);
}
