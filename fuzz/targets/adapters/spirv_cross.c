/* SPIRV-Cross. A recipe is a language. GLSL is compiled back with glslang, and run. */
#include <string.h>

#include "base/file.h"
#include "fuzz/targets/adapter.h"
#include "fuzz/targets/adapters/spirv_cross_refusals.h"
#include "fuzz/targets/message.h"
#include "ir/encoding.h"

static const struct {
  const char *name, *flags;
} languages[] = {
    {"glsl", "--vulkan-semantics --version 460 --no-es"},
    {"hlsl", "--hlsl --shader-model 62 --hlsl-enable-16bit-types"},
    {"msl", "--msl --msl-version 30000"},
};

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

/* What glslang says of its own limits, of extensions, whose rules differ between its versions, and
 * of what SPIR-V allows in code that never runs. */
static const char *const excuses[] = {"too large",        "too long",  "gl_Max",
                                      "memory exhausted", "extension", "out of range"};

static const char *flags_of(const char *language) {
  for (size_t i = 0; i < LENGTH(languages); i++) {
    if (strcmp(languages[i].name, language) == 0) return languages[i].flags;
  }
  return NULL;
}

static const char *stage_of(const Module *module, Handle entry_point) {
  for (size_t i = 0; i < LENGTH(stages); i++) {
    if (stages[i].model == operand_at(module, entry_point, 0)) return stages[i].name;
  }
  return NULL;
}

static bool prepare(Target *target, const char *location, Error *error) {
  FOR_EACH (char *const, recipe, target->recipes) {
    if (!flags_of(*recipe)) {
      return FAIL(error, "unknown recipe '%s'; use glsl, hlsl or msl", *recipe);
    }
  }
  if (!locate_tool(target, location, error)) return false;
  if (!ask_version(target, "--revision", error)) return false;
  target->companion = find_program("glslangValidator", &target->arena);
  if (!target->companion) target->companion = find_program("glslang", &target->arena);
  return true;
}

static char *source_path(Execution *execution) {
  return path_of(execution, replace_all("out.*", "*", execution->recipe, &execution->arena));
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
  split_at(flags_of(execution->recipe), " ", arena, &words);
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
  const bool ran = run_tool(execution, &words);
  ARRAY_FREE(words);
  const char *output = text_string(&execution->process.output);
  if (execution->result->type == RESULT_REJECTED &&
      contains_any(output, spirv_cross_refusals, LENGTH(spirv_cross_refusals))) {
    execution->result->type = RESULT_UNSUPPORTED;
  }
  return ran;
}

static void judge_compilation(Execution *execution) {
  const char *output = text_string(&execution->process.output);
  const char *first = strstr(output, "ERROR: ");
  if (execution->process.end != PROCESS_EXITED || !first) {
    set_result(execution, RESULT_UNSUPPORTED, signature_of("glslang itself fails"), output);
    return;
  }
  char *line = arena_string(&execution->arena, first);
  line[strcspn(line, "\n")] = 0;
  const bool is_excused = admits_a_limit(line) || contains_any(line, excuses, LENGTH(excuses)) ||
                          strstr(output, "extension not supported");
  set_result(execution, is_excused ? RESULT_UNSUPPORTED : RESULT_INVALID_OUTPUT,
             signature_of("glslang: %s", message_signature(line).text), output);
}

/* For a workgroup size that can be specialized it writes the id alone, and leaves the value to the
 * application. */
static bool has_lost_workgroup_size(const char *glsl) {
  return strstr(glsl, "local_size_x_id") || strstr(glsl, "local_size_y_id") ||
         strstr(glsl, "local_size_z_id");
}

static void judge_round_trip(Execution *execution) {
  Text bytes = {0};
  Words output = {0};
  Error problem;
  /* An invalid module from valid GLSL is glslang's fault. It also decides where an image is loaded,
   * and which instructions a nonuniformEXT reaches. */
  if (file_read(path_of(execution, OUTPUT_NAME), &bytes, &problem) &&
      decode_module(bytes.items, bytes.count, &execution->environment, &output, &problem)) {
    judge_meaning(execution, &output, 1U << RULE_NON_UNIFORM_KEPT);
  } else {
    set_not_compared(execution, "glslang's output is invalid", problem.message);
  }
  ARRAY_FREE(bytes);
  ARRAY_FREE(output);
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
  show_command(execution, &words);
  const bool ran = run_words(execution, &words);
  ARRAY_FREE(words);
  if (ran && !has_succeeded(&execution->process)) judge_compilation(execution);
  return ran;
}

static bool examine_entry_point(Execution *execution, const Module *module, Handle entry_point) {
  const bool is_alone =
      section_start(module, SECTION_ENTRY_POINTS) == module->section_end[SECTION_ENTRY_POINTS];
  const char *stage = stage_of(module, entry_point);
  /* Only these stages can be chosen by name. */
  if (!stage && !is_alone) return true;
  result_free(execution->result);
  if (!translate(execution, module, is_alone ? 0 : entry_point)) return false;
  if (execution->result->type || strcmp(execution->recipe, "glsl") != 0 || !stage ||
      !execution->target->companion || execution->environment.target->client != CLIENT_VULKAN) {
    return true;
  }
  const char *glsl = read_source(execution);
  const char *gap = strstr(glsl, "// unimplemented");
  if (gap) {
    set_result(execution, RESULT_UNSUPPORTED, signature_of("an unimplemented instruction"), gap);
    return true;
  }
  if (!compile_back(execution, stage)) return false;
  execution->incomparable = !is_alone ? "GLSL has just one of the entry points"
                            : has_lost_workgroup_size(glsl)
                                ? "GLSL has no default for a workgroup size that can be specialized"
                                : NULL;
  if (!execution->result->type) judge_round_trip(execution);
  return true;
}

static bool examine_translator(Execution *execution) {
  if (!flags_of(execution->recipe)) {
    return FAIL(execution->error, "spirv-cross has no recipe '%s'", execution->recipe);
  }
  Module module = {0};
  bool examined =
      module_read(&module, execution->module, execution->environment, execution->error) &&
      write_module(execution);
  if (examined && !has_capability(&module, SpvCapabilityShader)) {
    set_result(execution, RESULT_UNSUPPORTED, signature_of("a module that is no shader"), "");
  }
  for (Handle handle = examined ? section_start(&module, SECTION_ENTRY_POINTS) : 0;
       examined && execution->result->type < RESULT_UNSUPPORTED &&
       opcode_at(&module, handle) == SpvOpEntryPoint;
       handle = next_of(&module, handle)) {
    examined = examine_entry_point(execution, &module, handle);
  }
  module_free(&module);
  return examined;
}

const Adapter spirv_cross_adapter = {"spirv-cross", "glsl,hlsl,msl", prepare, examine_translator};
