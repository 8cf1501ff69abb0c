#include "fuzz/formats/amber/seeds.h"

#include "base/file.h"
#include "fuzz/formats/amber/pipeline.h"
#include "fuzz/formats/converter.h"
#include "fuzz/formats/shader_source.h"
#include "ir/encoding.h"

size_t script_path_length(const char *name) {
  if (ends_with(name, AMBER_EXTENSION)) return strlen(name);
  const char *mark = NULL;
  for (const char *next = name; (next = strstr(next, AMBER_EXTENSION ":")); next++) mark = next;
  return mark && !file_exists(name) ? (size_t)(mark - name) + strlen(AMBER_EXTENSION) : 0;
}

static bool is_seed(const Statement *statement) {
  return is_word_at(statement, 0, "SHADER") && !is_word_at(statement, 3, "PASSTHROUGH");
}

static uint32_t count_seeds(const AmberScript *script) {
  uint32_t count = 0;
  FOR_EACH (const Statement, statement, script->statements) count += is_seed(statement);
  return count;
}

void list_amber_seeds(const char *path, Arena *arena, Strings *names) {
  AmberScript script = {0};
  Error ignored;
  if (is_plain_file(path) && script_read(&script, path, &ignored) && count_seeds(&script) > 1) {
    FOR_EACH (const Statement, statement, script.statements) {
      if (is_seed(statement)) add_word(names, arena, "%s:%s", path, word_at(statement, 2));
    }
  } else {
    add_word(names, arena, "%s", path);
  }
  script_free(&script);
}

typedef struct {
  AmberScript script;
  const Statement *shader;
  AmberPipeline pipeline;
} AmberSeed;

static bool choose_shader(AmberSeed *seed, const char *wanted, Error *error) {
  const AmberScript *script = &seed->script;
  Text names = {0};
  FOR_EACH (const Statement, statement, script->statements) {
    if (!is_seed(statement)) continue;
    text_format(&names, "%s%s", names.count ? ", " : "", word_at(statement, 2));
    if (wanted ? is_word_at(statement, 2, wanted) : count_seeds(script) == 1) {
      seed->shader = statement;
    }
  }
  if (!names.count) {
    error_set(error, "the script has no shader but PASSTHROUGH ones");
  } else if (wanted) {
    error_set(error, "the script has no shader '%s'; it has %s", wanted, names.items);
  } else {
    error_set(error, "the script has the shaders %s; name one, as in %s:%.*s", names.items,
              script->path, (int)strcspn(names.items, ","), names.items);
  }
  ARRAY_FREE(names);
  return seed->shader;
}

/* It needs closing even on failure. */
static bool open_seed(AmberSeed *seed, const char *name, Error *error) {
  const size_t length = script_path_length(name);
  char *path = copy_string(name);
  path[length] = '\0';
  *seed = (AmberSeed){0};
  const bool opened = script_read(&seed->script, path, error) &&
                      (choose_shader(seed, name[length] ? name + length + 1 : NULL, error) ||
                       FAIL_IN(error, "%s", path));
  if (opened) seed->pipeline = pipeline_of(&seed->script, seed->shader);
  free(path);
  return opened;
}

static void close_seed(AmberSeed *seed) {
  ARRAY_FREE(seed->pipeline.statements);
  script_free(&seed->script);
}

/* Sets the source's text, and where that stands. */
static bool find_text(AmberSeed *seed, ShaderSource *source, Text *contents, Error *error) {
  const Statement *holder = seed->shader;
  const uint32_t file = index_after(holder, "FILE");
  const uint32_t virtual_file = index_after(holder, "VIRTUAL_FILE");
  if (file) {
    if (!read_named_file(&seed->script, word_at(holder, file), contents, error)) return false;
    if (!is_spirv_binary(contents->items, contents->count)) text_normalize_lines(contents);
    source->text = arena_string(&seed->script.arena, text_string(contents));
    return true;
  }
  if (virtual_file) {
    holder = find_statement(&seed->script, "VIRTUAL_FILE", 1, word_at(holder, virtual_file));
    if (!holder) return FAIL_AT(seed->shader, error, "there is no such VIRTUAL_FILE");
  }
  source->text = holder->body;
  source->lines_before = holder->line;
  return true;
}

static bool choose_target(const Statement *shader, const TargetEnv **target, Error *error) {
  const uint32_t stated = index_after(shader, "TARGET_ENV");
  Environment environment = {0};
  if (!stated && *target) return true;
  if (!environment_set_target(&environment, stated ? word_at(shader, stated) : "spv1.0", error)) {
    return FAIL_IN(error, "line %u", shader->line);
  }
  *target = environment.target;
  return true;
}

static bool decode_hex(const Statement *shader, const char *text, Text *binary, Error *error) {
  binary->count = 0;
  while (*(text += strspn(text, " \t\n"))) {
    char *end = NULL;
    const unsigned long byte = strtoul(text, &end, 16);
    if (end == text || byte > UINT8_MAX) {
      return FAIL_AT(shader, error, "SPIRV-HEX takes bytes, not '%.*s'",
                     (int)strcspn(text, " \t\n"), text);
    }
    text_append(binary, &(uint8_t){(uint8_t)byte}, 1);
    text = end;
  }
  return true;
}

/* Amber heeds no "; Version:" line, so one goes before any other. Lines keep their numbers. */
static bool assemble(const ShaderSource *source, Text *binary, Error *error) {
  Text assembly = {0};
  Words module = {0};
  text_format(&assembly, "; Version: 1.%u", source->target->spirv_version >> 8 & 0xFF);
  for (uint32_t i = 0; i < MAX(source->lines_before, 1U); i++) text_format(&assembly, "\n");
  text_format(&assembly, "%s", source->text);
  const bool assembled = decode_module_if(assembly.items, assembly.count, &(Environment){0},
                                          &module, is_any_module, error);
  binary->count = 0;
  encode_binary(&module, binary);
  ARRAY_FREE(assembly);
  ARRAY_FREE(module);
  return assembled;
}

static bool compile(const AmberSeed *seed, ShaderSource *source, Text *binary, Error *error) {
  const Statement *attachment = seed->pipeline.attachment;
  const uint32_t entry_point = attachment ? index_after(attachment, "ENTRY_POINT") : 0;
  if (entry_point) source->entry_point = word_at(attachment, entry_point);
  for (source->stage = source_stages; source->stage->extension; source->stage++) {
    if (is_word_at(seed->shader, 1, source->stage->amber_name)) {
      return compile_source(source, binary, error);
    }
  }
  return FAIL_AT(seed->shader, error, "'%s' is no stage", word_at(seed->shader, 1));
}

static bool translate(AmberSeed *seed, const TargetEnv *target, Text *contents, Error *error) {
  const Statement *shader = seed->shader;
  ShaderSource source = {seed->script.path, .is_hlsl = is_word_at(shader, 3, "HLSL"),
                         .target = target};
  if (!find_text(seed, &source, contents, error) || !choose_target(shader, &source.target, error)) {
    return false;
  }
  if (source.is_hlsl || is_word_at(shader, 3, "GLSL")) {
    return compile(seed, &source, contents, error);
  }
  if (is_word_at(shader, 3, "SPIRV-ASM")) return assemble(&source, contents, error);
  if (is_word_at(shader, 3, "SPIRV-HEX")) return decode_hex(shader, source.text, contents, error);
  return is_word_at(shader, 3, "SPIRV-BIN") ||
         FAIL_AT(shader, error, "shaders in '%s' are not read", word_at(shader, 3));
}

/* A script must not make spirv-opt read or write a file of its choice. */
static bool is_pass(const char *word) {
  return strcmp(word, "-O") == 0 || strcmp(word, "-Os") == 0 ||
         (starts_with(word, "--") && !strchr(word, '/'));
}

/* A script may rely on a pass, such as one that makes accesses robust. */
static bool optimize(AmberSeed *seed, Text *binary, Error *error) {
  const Statement *list = NULL;
  FOR_EACH (const Statement *const, each, seed->pipeline.statements) {
    if (is_word_at(*each, 0, "SHADER_OPTIMIZATION") &&
        is_word_at(*each, 1, word_at(seed->shader, 2))) {
      list = *each;
    }
  }
  if (!list) return true;
  for (uint32_t i = 2; i < list->words.count; i++) {
    if (!is_pass(word_at(list, i))) {
      return FAIL_AT(list, error, "'%s' is no pass", word_at(list, i));
    }
  }
  if (!find_program("spirv-opt", &seed->script.arena)) {
    return FAIL_AT(list, error, "SHADER_OPTIMIZATION needs spirv-opt, which is not on $PATH");
  }
  Strings command = {0};
  add_word(&command, &seed->script.arena, "spirv-opt");
  ARRAY_APPEND(command, list->words.items + 2, list->words.count - 2);
  const bool optimized = run_converter(&command, word_at(seed->shader, 2), binary, error) ||
                         FAIL_IN(error, "line %u", list->line);
  ARRAY_FREE(command);
  return optimized;
}

bool read_amber_shader(const char *name, const TargetEnv *target, Text *contents, Error *error) {
  AmberSeed seed;
  const bool read =
      open_seed(&seed, name, error) &&
      ((translate(&seed, target, contents, error) && optimize(&seed, contents, error)) ||
       FAIL_IN(error, "%s", name));
  close_seed(&seed);
  return read;
}

bool read_amber_inputs(const char *name, Inputs *inputs, Error *error) {
  AmberSeed seed;
  const bool read = open_seed(&seed, name, error) &&
                    (read_pipeline_inputs(&seed.script, &seed.pipeline, inputs, error) ||
                     FAIL_IN(error, "%s", name));
  close_seed(&seed);
  return read;
}
