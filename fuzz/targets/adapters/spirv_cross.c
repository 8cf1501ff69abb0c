/* SPIRV-Cross. A recipe is a language, perhaps with options. Vulkan GLSL is compiled back with
 * glslang, and run. */
#include <string.h>

#include "base/file.h"
#include "fuzz/targets/adapter.h"
#include "fuzz/targets/adapters/spirv_cross_recipes.h"
#include "fuzz/targets/adapters/spirv_cross_refusals.h"
#include "fuzz/targets/diagnostic.h"
#include "ir/encoding.h"

/* As both tools name them. */
static const struct {
  SpvExecutionModel model;
  const char *name;
} stages[] = {
    {SpvExecutionModelVertex, "vert"},
    {SpvExecutionModelTessellationControl, "tesc"},
    {SpvExecutionModelTessellationEvaluation, "tese"},
    {SpvExecutionModelGeometry, "geom"},
    {SpvExecutionModelFragment, "frag"},
    {SpvExecutionModelGLCompute, "comp"},
};

/* What glslang says of its own limits, of extensions that it does not know, and of what SPIR-V
 * allows: in code that never runs, and as the index of a tessellation control shader's output. */
static const char excuses[] =
    "too large|too long|memory exhausted|no extension available|out of range|"
    "must be indexed with";
/* What it says when it has lost its way, whatever the language lacks. */
static const char slips[] =
    "Bad cast|nullptr|Maximum compilation loops|Cannot resolve expression|SPIRV-Cross bug";
/* How it says that an #extension line is missing. */
static const char omissions[] = "extension not requested|the enabled extensions";

static const char *stage_of(const Module *module, Handle entry_point) {
  for (size_t i = 0; i < LENGTH(stages); i++) {
    if (stages[i].model == operand_at(module, entry_point, 0)) return stages[i].name;
  }
  return NULL;
}

/* No language has variable pointers. */
static bool translates(const Target *target, SpvCapability capability) {
  (void)target;
  return capability != SpvCapabilityVariablePointers &&
         capability != SpvCapabilityVariablePointersStorageBuffer;
}

static bool open_target(Target *target, const char *location, Error *error) {
  if (!locate_tool(target, location, error)) return false;
  if (!ask_version(target, "--revision", error)) return false;
  Error ignored;
  target->help = ask_tool(target, "--help", &ignored);
  if (!target->help) target->help = "";
  FOR_EACH (char *const, recipe, target->recipes) {
    if (!check_options(target, *recipe, error)) return false;
  }
  offer_capabilities(target, translates);
  offer_debug_information(target);
  target->companion = find_program("glslangValidator", &target->arena);
  if (!target->companion) target->companion = find_program("glslang", &target->arena);
  return true;
}

static char *source_path(Execution *execution) {
  return path_of(execution, replace_all("out.*", "*", language_of(execution->recipe)->name,
                                        &execution->arena));
}

/* Empty if there is none. */
static const char *read_source(Execution *execution) {
  Text text = {0};
  Error ignored;
  const bool read = file_read(source_path(execution), &text, &ignored);
  const char *source = arena_string(&execution->arena, read ? text_string(&text) : "");
  ARRAY_FREE(text);
  return source;
}

/* `entry_point` is 0 where the module has just one. */
static bool translate(Execution *execution, const Module *module, Handle entry_point) {
  Arena *arena = &execution->arena;
  Strings words = {0};
  ARRAY_COPY(words, execution->target->command);
  ARRAY_PUSH(words, path_of(execution, REPRODUCER_NAME));
  spell_options(execution->recipe, arena, &words);
  if (entry_point) {
    Text name = {0};
    string_at(module, entry_point, 2, &name);
    add_word(&words, arena, "--entry");
    add_word(&words, arena, "%s", text_string(&name));
    add_word(&words, arena, "--stage");
    add_word(&words, arena, "%s", stage_of(module, entry_point));
    ARRAY_FREE(name);
  }
  add_word(&words, arena, "--output");
  ARRAY_PUSH(words, source_path(execution));
  execution->output_path = source_path(execution);
  const bool ran = run_tool(execution, &words);
  ARRAY_FREE(words);
  return ran;
}

/* For a workgroup size that can be specialized it writes the id alone, and leaves the value to the
 * application. */
static bool has_lost_workgroup_size(const char *glsl) {
  return strstr(glsl, "local_size_x_id") || strstr(glsl, "local_size_y_id") ||
         strstr(glsl, "local_size_z_id");
}

static bool compile_back(Execution *execution, const char *stage) {
  Arena *arena = &execution->arena;
  const char *environment = execution->environment.target->name;
  Strings words = {0};
  add_word(&words, arena, "%s", strrchr(execution->target->companion, '/') + 1);
  split_at("--quiet -V --target-env", " ", arena, &words);
  split_at(strcmp(environment, "vulkan1.1spv1.4") == 0 ? "vulkan1.1 --target-env spirv1.4"
           : strcmp(environment, "vulkan1.4") == 0     ? "vulkan1.3"
                                                       : environment,
           " ", arena, &words);
  add_word(&words, arena, "-S");
  add_word(&words, arena, "%s", stage);
  ARRAY_PUSH(words, source_path(execution));
  add_word(&words, arena, "-o");
  ARRAY_PUSH(words, path_of(execution, OUTPUT_NAME));
  const bool ran = run_tool(execution, &words);
  ARRAY_FREE(words);
  return ran;
}

/* How far one entry point has come. */
typedef struct {
  Text command;
  const char *gap; /* Where the GLSL says that it lacks an instruction; else null. */
  bool was_compiled;
  const char *incomparable; /* As judge_semantics takes it. */
  Text output;              /* glslang's. */
  Error unreadable;         /* Empty, unless that could not be read. */
} Translation;

/* They end at the first that a tool fails on. The execution's process is that of the last. */
typedef struct {
  const char *obstacle; /* Why it was not run; else null. */
  ARRAY(Translation) list;
} Translations;

static void free_translations(void *details) {
  Translations *translations = details;
  FOR_EACH (Translation, translation, translations->list) {
    ARRAY_FREE(translation->command);
    ARRAY_FREE(translation->output);
  }
  ARRAY_FREE(translations->list);
  free(translations);
}

/* `entry_point` is as translate takes it. */
static bool translate_and_compile(Execution *execution, const Module *module, Handle entry_point,
                                  const char *stage, Translation *translation) {
  if (!translate(execution, module, entry_point)) return false;
  if (!has_succeeded(&execution->process) || !language_of(execution->recipe)->is_compiled_back ||
      !stage || !execution->target->companion ||
      execution->environment.target->client != CLIENT_VULKAN) {
    return true;
  }
  const char *glsl = read_source(execution);
  translation->gap = strstr(glsl, "// unimplemented");
  if (translation->gap) return true;
  translation->was_compiled = true;
  translation->incomparable =
      entry_point ? "GLSL has just one of the entry points"
      : has_lost_workgroup_size(glsl)
          ? "GLSL has no default for a workgroup size that can be specialized"
          : NULL;
  if (!compile_back(execution, stage)) return false;
  file_read(path_of(execution, OUTPUT_NAME), &translation->output, &translation->unreadable);
  return true;
}

static bool has_imports(const Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_ANNOTATIONS) {
    if (own_decoration_at(module, handle) == SpvDecorationLinkageAttributes &&
        operand_at(module, handle, operands_at(module, handle).count - 1) == SpvLinkageTypeImport) {
      return true;
    }
  }
  return false;
}

static void run_entry_points(Execution *execution, const Module *module) {
  Translations *translations = execution->details = allocate(1, sizeof(Translations));
  const bool is_alone =
      section_start(module, SECTION_ENTRY_POINTS) == module->section_end[SECTION_ENTRY_POINTS];
  translations->obstacle = !has_capability(module, SpvCapabilityShader)
                               ? "a module that is no shader"
                           : has_imports(module) ? "a module that is not linked yet"
                                                 : NULL;
  if (translations->obstacle) return;
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    const char *stage = stage_of(module, entry_point);
    /* Only these stages can be chosen by name. */
    if (!stage && !is_alone) continue;
    Translation translation = {0};
    const bool ran =
        translate_and_compile(execution, module, is_alone ? 0 : entry_point, stage, &translation);
    if (!ran) {
      execution->interruption = *execution->error;
      process_free(&execution->process);
      execution->process = (Process){0};
      break;
    }
    translation.command = execution->command;
    execution->command = (Text){0};
    ARRAY_PUSH(translations->list, translation);
    if (translation.gap || !has_succeeded(&execution->process)) break;
  }
}

static bool run(Execution *execution) {
  if (!language_of(execution->recipe)) {
    return FAIL(execution->error, "spirv-cross has no recipe '%s'", execution->recipe);
  }
  Module module = {0};
  const bool ran =
      module_read(&module, execution->module, execution->environment, execution->error) &&
      write_module(execution);
  if (ran) run_entry_points(execution, &module);
  module_free(&module);
  return ran;
}

static void judge_refusal(Execution *execution) {
  Result *result = execution->result;
  judge_process(execution);
  if (result->type != RESULT_REJECTED && result->type != RESULT_UNSUPPORTED) return;
  Diagnostic error = find_diagnostic(text_string(&execution->process.output));
  const char *prose = error.prose.items;
  const bool is_limit = may_admit_a_limit(&error) &&
                        (spirv_cross_states_a_limit(prose) ||
                         (narrows_language(execution->recipe) && !has_phrase(prose, slips)));
  result->type = is_limit ? RESULT_UNSUPPORTED : RESULT_REJECTED;
  diagnostic_free(&error);
}

static bool is_excused(const Diagnostic *error) {
  const char *prose = error->prose.items;
  return !has_phrase(prose, omissions) &&
         (admits_a_limit(error, excuses) || strstr(prose, "gl_Max"));
}

static void judge_compilation(Execution *execution) {
  const char *output = text_string(&execution->process.output);
  const char *first = strstr(output, "ERROR: ");
  if (execution->process.end != PROCESS_EXITED || !first || strstr(output, "INTERNAL ERROR: ")) {
    set_result(execution, RESULT_UNSUPPORTED, signature_of("glslang itself fails"), output);
    return;
  }
  /* Later errors follow from the first. A list of extensions starts on the line after it. */
  char *line = arena_string(&execution->arena, first);
  char *end = line + strcspn(line, "\n");
  if (starts_with(end, "\nGL_")) *end = ' ';
  line[strcspn(line, "\n")] = 0;
  Diagnostic error = find_diagnostic(line);
  /* It leaves it to its user to choose a version that has what the module needs. */
  set_result(execution,
             is_excused(&error) || narrows_language(execution->recipe) ? RESULT_UNSUPPORTED
                                                                       : RESULT_INVALID_OUTPUT,
             signature_of("glslang: %s", message_signature(line).text), output);
  diagnostic_free(&error);
}

/* An invalid module from valid GLSL is glslang's fault. It also decides where an image is loaded,
 * and which instructions a nonuniformEXT reaches. */
static void judge_round_trip(Execution *execution, const Translation *translation) {
  const Text *bytes = &translation->output;
  Words output = {0};
  Error problem = translation->unreadable;
  if (!*problem.message &&
      decode_module(bytes->items, bytes->count, &execution->environment, &output, &problem)) {
    judge_semantics(execution, &output, 1U << RULE_NON_UNIFORM_KEPT, translation->incomparable);
  } else {
    set_not_compared(execution, "glslang's output is invalid", problem.message);
  }
  ARRAY_FREE(output);
}

static bool judge(Execution *execution) {
  const Translations *translations = execution->details;
  if (translations->obstacle) {
    set_result(execution, RESULT_UNSUPPORTED, literal_signature(translations->obstacle), "");
  }
  for (uint32_t i = 0; i < translations->list.count; i++) {
    const Translation *translation = &translations->list.items[i];
    if (execution->result->type >= RESULT_UNSUPPORTED) break;
    result_free(execution->result);
    text_truncate(&execution->command, 0);
    text_format(&execution->command, "%s", text_string(&translation->command));
    if (i + 1 == translations->list.count && !has_succeeded(&execution->process)) {
      (translation->was_compiled ? judge_compilation : judge_refusal)(execution);
    } else if (translation->gap) {
      set_result(execution, RESULT_UNSUPPORTED, signature_of("an unimplemented instruction"),
                 translation->gap);
    } else if (translation->was_compiled) {
      judge_round_trip(execution, translation);
    }
  }
  return true;
}

const Adapter spirv_cross_adapter = {"spirv-cross",
                                     "glsl,hlsl,msl",
                                     open_target,
                                     run,
                                     judge,
                                     free_translations,
                                     .draw = draw_options,
                                     .split = split_options,
                                     .adapt_recipe = check_options};
