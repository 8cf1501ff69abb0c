/* Judges the module that a target wrote. */
#include <string.h>

#include "base/file.h"
#include "fuzz/oracle/output.h"
#include "fuzz/targets/adapter.h"
#include "fuzz/targets/symptom.h"
#include "ir/encoding.h"
#include "ir/listing.h"

#define INPUTS_NAME "inputs.json"

/* The uniforms that facts have pinned, for a module that comes without its facts. */
static void describe_uniforms(const Inputs *inputs, const Module *module, Text *json) {
  FOR_EACH (const Patch, patch, inputs->patches) {
    if (patch->push_constants || !variable_at_binding(module, patch->binding, 0)) continue;
    text_format(json, "%s{\"set\":%u,\"binding\":%u,\"element\":%u,\"offset\":%u,\"u8\":[",
                json->count ? "," : "", patch->binding.set, patch->binding.binding, patch->element,
                patch->offset);
    for (uint32_t i = 0; i < patch->size; i++) {
      text_format(json, "%s%u", i ? "," : "", patch->bytes[i]);
    }
    text_format(json, "]}");
  }
}

static bool show_inputs(Sitting *sitting) {
  Text *command = &sitting->result->command;
  Module module = {0};
  Text json = {0};
  Error ignored;
  if (module_read(&module, sitting->module, sitting->environment, &ignored)) {
    describe_uniforms(&sitting->exam->expectation->inputs, &module, &json);
  }
  const bool has_inputs = json.count;
  if (has_inputs && !strstr(text_string(command), "> " INPUTS_NAME)) {
    const char *rest = arena_string(&sitting->arena, text_string(command));
    text_truncate(command, 0);
    text_format(command, "echo '{\"buffers\":[%s]}' > " INPUTS_NAME " && %s", json.items, rest);
  }
  ARRAY_FREE(json);
  module_free(&module);
  return has_inputs;
}

void show_run_flags(Sitting *sitting) {
  Text *command = &sitting->result->command;
  text_format(command, " ");
  describe_environment(sitting->environment, command);
  if (show_inputs(sitting)) text_format(command, " --inputs " INPUTS_NAME);
}

static void compare_results(Sitting *sitting, const Module *input, const Module *output) {
  if (!compares_results(sitting->exam)) return;
  Text explanation = {0};
  const Agreement agreement =
      check_compilation(sitting->exam->expectation, input, output, &explanation);
  if (agreement == AGREEMENT_UNKNOWN) {
    set_not_compared(sitting, "the interpreter reaches no verdict on the output",
                     text_string(&explanation));
  } else if (agreement != AGREES) {
    set_difference(sitting, agreement == DISAGREES, text_string(&explanation));
  }
  if (agreement == DISAGREES) {
    sitting->result->symptom =
        symptom_of(sitting->exam->expectation, output, text_string(&explanation));
  }
  ARRAY_FREE(explanation);
}

static void set_breach(Sitting *sitting, const Module *output, const Breaches *breaches,
                       Rules rules) {
  const Rule rule = first_rule(rules);
  Listing listing = list_module(output);
  Text details = {0};
  text_format(&details, "Validators do not check this, but %s:\n  %s\n", breach_phrase(rule),
              line_of(&listing, breaches->first[rule]));
  set_result(sitting, RESULT_INVALID_OUTPUT, signature_of("%s", breach_phrase(rule)),
             details.items);
  Text *command = &sitting->result->command;
  text_format(command, " && ! spvmorph inspect " OUTPUT_NAME " ");
  describe_environment(sitting->environment, command);
  text_format(command, " | grep '%s'", breach_phrase(rule));
  ARRAY_FREE(details);
  listing_free(&listing);
}

/* Without NonUniform the output is undefined, and that is the better name for its failure. An image
 * that strays is the lesser failure, and must not hide a wrong result. */
static void judge_module(Sitting *sitting, const Module *input, const Module *output, Rules rules) {
  Result *result = sitting->result;
  const Breaches breaches = find_breaches(output, input);
  const Rules blamed = breaches.rules & rules & ~sitting->exam->ignored_rules;
  if (sitting->incomparable) {
    set_not_compared(sitting, sitting->incomparable, "");
  } else if (breaches.rules & NON_UNIFORM_RULES) {
    set_not_compared(sitting, "the output lacks a NonUniform", "");
  } else {
    compare_results(sitting, input, output);
  }
  result->breaches = breaches.rules;
  if (blamed && result->type != RESULT_WRONG_RESULT) {
    set_breach(sitting, output, &breaches, blamed);
  } else if (result->type) {
    text_format(&result->command, " && spvmorph compare " REPRODUCER_NAME " " OUTPUT_NAME);
    show_run_flags(sitting);
  }
}

void judge_meaning(Sitting *sitting, const Words *output, Rules rules) {
  Module before = {0};
  Module after = {0};
  Error error;
  if (module_read(&before, sitting->module, sitting->environment, &error) &&
      module_read(&after, output, sitting->environment, &error)) {
    judge_module(sitting, &before, &after, rules);
  } else {
    set_not_compared(sitting, "the output cannot be read", error.message);
  }
  module_free(&before);
  module_free(&after);
}

static Strings validation_of(Sitting *sitting, const char *validator, const char *name) {
  Strings words = {0};
  Text flags = {0};
  describe_environment(sitting->environment, &flags);
  add_word(&words, &sitting->arena, "%s", validator);
  split_at(flags.items, " ", &sitting->arena, &words);
  ARRAY_PUSH(words, path_of(sitting, name));
  ARRAY_FREE(flags);
  return words;
}

/* Runs the spirv-val that came with the tool. */
static bool run_companion(Sitting *sitting, const char *name) {
  Strings words = validation_of(sitting, sitting->target->companion, name);
  const bool ran = run_words(sitting, &words);
  ARRAY_FREE(words);
  return ran;
}

/* Its command names the validator by its path only if it names the tool so. */
static void set_invalid(Sitting *sitting, Signature signature, const char *details) {
  const Target *target = sitting->target;
  const bool has_path = target->companion && strchr(target->command.items[0], '/');
  Strings words = validation_of(sitting, has_path ? target->companion : "spirv-val", OUTPUT_NAME);
  set_result(sitting, RESULT_INVALID_OUTPUT, signature, details);
  show_command(sitting, &words);
  ARRAY_FREE(words);
}

/* The tool may be newer than our validator, and know of a rule that was relaxed since. */
static bool judge_invalid(Sitting *sitting, bool is_binary, const char *message) {
  if (is_binary && sitting->target->companion) {
    if (!run_companion(sitting, OUTPUT_NAME)) return false;
    if (has_succeeded(&sitting->process)) {
      set_not_compared(sitting, "only the tool's own validator accepts the output", message);
      return true;
    }
    const char *theirs = arena_string(&sitting->arena, text_string(&sitting->process.output));
    const bool spoke = sitting->process.end == PROCESS_EXITED && *theirs;
    if (!run_companion(sitting, REPRODUCER_NAME)) return false;
    if (spoke && has_succeeded(&sitting->process)) message = validator_words(theirs);
  }
  if (is_about_a_newer_extension(message)) {
    set_result(sitting, RESULT_UNSUPPORTED,
               signature_of("the output is newer than spvmorph's validator"), message);
    return true;
  }
  /* The lines after the first only quote instructions. */
  char *rule = arena_string(&sitting->arena, message);
  rule[strcspn(rule, "\n")] = 0;
  set_invalid(sitting, message_signature(rule), message);
  return true;
}

bool judge_output(Sitting *sitting) {
  const char *path = path_of(sitting, OUTPUT_NAME);
  Text bytes = {0};
  Words output = {0};
  Error problem;
  bool judged = true;
  if (!file_read(path, &bytes, &problem) || !bytes.count) {
    set_invalid(sitting, signature_of("no output"),
                "It exited with status 0, but wrote no module that can be read.\n");
  } else if (decode_module(bytes.items, bytes.count, &sitting->environment, &output, &problem)) {
    judge_meaning(sitting, &output, ALL_RULES);
  } else {
    judged = judge_invalid(sitting, is_spirv_binary(bytes.items, bytes.count),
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
