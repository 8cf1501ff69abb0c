#include "fuzz/formats/shader_source.h"

#include "base/file.h"
#include "fuzz/formats/converter.h"
#include "ir/encoding.h"

const SourceStage source_stages[] = {
    {"comp", "compute", SpvExecutionModelGLCompute},
    {"vert", "vertex", SpvExecutionModelVertex},
    {"frag", "fragment", SpvExecutionModelFragment},
    {"geom", "geometry", SpvExecutionModelGeometry},
    {"tesc", "tessellation_control", SpvExecutionModelTessellationControl},
    {"tese", "tessellation_evaluation", SpvExecutionModelTessellationEvaluation},
    {"task", "task", SpvExecutionModelTaskEXT},
    {"mesh", "mesh", SpvExecutionModelMeshEXT},
    {"rgen", "ray_generation", SpvExecutionModelRayGenerationKHR},
    {"rahit", "any_hit", SpvExecutionModelAnyHitKHR},
    {"rchit", "closest_hit", SpvExecutionModelClosestHitKHR},
    {"rmiss", "miss", SpvExecutionModelMissKHR},
    {"rint", "intersection", SpvExecutionModelIntersectionKHR},
    {"rcall", "callable", SpvExecutionModelCallableKHR},
    {0},
};

/* `stem` gets the length of what comes before the stage's extension. */
static const SourceStage *find_stage_extension(const char *path, size_t *stem) {
  size_t end = strlen(path);
  if (ends_with(path, ".glsl") || ends_with(path, ".hlsl")) end -= strlen(".glsl");
  for (const SourceStage *stage = source_stages; stage->extension; stage++) {
    const size_t length = strlen(stage->extension);
    if (end <= length) continue;
    *stem = end - length - 1;
    if (path[*stem] == '.' && strncmp(path + *stem + 1, stage->extension, length) == 0) {
      return stage;
    }
  }
  return NULL;
}

const SourceStage *stage_of_source(const char *path) {
  size_t stem = 0;
  return find_stage_extension(path, &stem);
}

/* glslang takes a version of Vulkan and one of SPIR-V apart, and knows no universal environment. */
static void add_target(const ShaderSource *source, Arena *arena, Strings *words) {
  const TargetEnv *target = source->target;
  const uint32_t wanted = (target ? target->spirv_version : SPIRV_VERSION(1, 5)) >> 8 & 0xFF;
  /* It makes a BufferBlock of an HLSL buffer, which is invalid from SPIR-V 1.4 on. */
  const uint32_t minor = source->is_hlsl ? MIN(wanted, 3U) : wanted;
  const bool is_opengl = target && target->client == CLIENT_OPENGL;
  add_word(words, arena, "--target-env");
  add_word(words, arena, "%s",
           is_opengl    ? "opengl"
           : minor == 6 ? "vulkan1.3"
           : minor == 5 ? "vulkan1.2"
           : minor      ? "vulkan1.1"
                        : "vulkan1.0");
  add_word(words, arena, "--target-env");
  add_word(words, arena, "spirv1.%u", minor);
}

static Strings command_for(const ShaderSource *source, const char *program, Arena *arena) {
  Strings words = {0};
  const char *slash = strrchr(source->path, '/');
  add_word(&words, arena, "%s", program);
  add_target(source, arena, &words);
  add_word(&words, arena, "-S");
  add_word(&words, arena, "%s", source->stage->extension);
  add_word(&words, arena, "-I%.*s", slash ? (int)(slash + 1 - source->path) : 1,
           slash ? source->path : ".");
  if (source->is_hlsl) {
    split_at("-D --auto-map-bindings -e", " ", arena, &words);
    add_word(&words, arena, "%s", source->entry_point ? source->entry_point : "main");
  }
  return words;
}

bool compile_source(const ShaderSource *source, Text *binary, Error *error) {
  Arena arena = {0};
  const char *program = find_program("glslang", &arena)            ? "glslang"
                        : find_program("glslangValidator", &arena) ? "glslangValidator"
                                                                   : NULL;
  bool compiled = program || FAIL(error, "it is %s, and glslang is not installed, or not on $PATH",
                                  source->is_hlsl ? "HLSL" : "GLSL");
  if (compiled) {
    Strings command = command_for(source, program, &arena);
    binary->count = 0;
    for (uint32_t i = 0; i < source->lines_before; i++) text_format(binary, "\n");
    text_format(binary, "%s", source->text);
    compiled = run_converter(&command, source->path, binary, error);
    ARRAY_FREE(command);
  }
  arena_free(&arena);
  return compiled;
}

/* DXC's users give HLSL the same extensions, and only GLSL must state a version. */
static bool states_a_version(const char *text) {
  for (; (text = strchr(text, '#')); text++) {
    if (starts_with(text + 1 + strspn(text + 1, " \t"), "version")) return true;
  }
  return false;
}

bool compile_source_file(const char *path, const TargetEnv *target, Text *contents, Error *error) {
  Text text = *contents;
  *contents = (Text){0};
  text_normalize_lines(&text);
  const ShaderSource source = {
      path, text_string(&text), .stage = stage_of_source(path), .target = target,
      .is_hlsl = ends_with(path, ".hlsl") ||
                 (!ends_with(path, ".glsl") && !states_a_version(text_string(&text)))};
  const bool compiled =
      (text.count || FAIL(error, "the file is empty")) &&
      (strlen(source.text) == text.count ||
       FAIL(error, "it is neither a module nor text: byte %zu is a NUL", strlen(source.text))) &&
      (compile_source(&source, contents, error) ||
       (source.is_hlsl && !ends_with(path, ".hlsl") &&
        FAIL_IN(error, "with no #version, it is taken for HLSL")));
  ARRAY_FREE(text);
  return compiled;
}

static bool is_module_of_stage(const char *path, const SourceStage *stage) {
  Text contents = {0};
  Words module = {0};
  Error ignored;
  bool has_stage = false;
  if (is_plain_file(path) && file_read(path, &contents, &ignored) &&
      decode_module_if(contents.items, contents.count, &(Environment){0}, &module, is_any_module,
                       &ignored)) {
    for (uint32_t at = HEADER_WORDS; at + 1 < module.count; at += module.items[at] >> 16) {
      has_stage |=
          (module.items[at] & 0xFFFF) == SpvOpEntryPoint && module.items[at + 1] == stage->model;
    }
  }
  ARRAY_FREE(contents);
  ARRAY_FREE(module);
  return has_stage;
}

bool has_compiled_twin(const char *path) {
  size_t stem = 0;
  const SourceStage *stage = find_stage_extension(path, &stem);
  if (!stage) return false;
  Arena arena = {0};
  Strings names = {0};
  add_word(&names, &arena, "%s.spv", path);
  add_word(&names, &arena, "%.*s.%s.spv", (int)stem, path, stage->extension);
  add_word(&names, &arena, "%.*s_%s.spv", (int)stem, path, stage->extension);
  bool has_twin = false;
  FOR_EACH (char *const, name, names) has_twin |= file_exists(*name);
  /* a.spv may come of a.vert or of a.frag. */
  add_word(&names, &arena, "%.*s.spv", (int)stem, path);
  has_twin = has_twin || is_module_of_stage(names.items[names.count - 1], stage);
  ARRAY_FREE(names);
  arena_free(&arena);
  return has_twin;
}
