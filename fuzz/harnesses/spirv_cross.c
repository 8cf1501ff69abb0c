/* SPIRV-Cross, to GLSL, HLSL and MSL: a crash, or a refusal that admits no limit. */
#include <spirv_cross_c.h>
#include <spvmorph.h>
#include <stdbool.h>
#include <stdio.h>

#include "../targets/adapters/spirv_cross_refusals.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
  const char *name;
  spvc_backend backend;
  struct {
    spvc_compiler_option option;
    unsigned value;
  } settings[3];
} Language;

static const Language languages[] = {
    {"GLSL",
     SPVC_BACKEND_GLSL,
     {{SPVC_COMPILER_OPTION_GLSL_VERSION, 460},
      {SPVC_COMPILER_OPTION_GLSL_ES, false},
      {SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, true}}},
    {"HLSL",
     SPVC_BACKEND_HLSL,
     {{SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, 62},
      {SPVC_COMPILER_OPTION_HLSL_ENABLE_16BIT_TYPES, true}}},
    {"MSL", SPVC_BACKEND_MSL, {{SPVC_COMPILER_OPTION_MSL_VERSION, 30000}}},
};

static void judge_refusal(spvc_context context, const char *stage) {
  const char *reason = spvc_context_get_last_error_string(context);
  if (spirv_cross_states_a_limit(reason)) return;
  char message[1024];
  snprintf(message, sizeof message, "SPIRV-Cross refused a valid module (%s): %s", stage, reason);
  spvmorph_fail(message);
}

static bool translate(spvc_context context, spvc_parsed_ir module,
                      const spvc_entry_point *entry_point, const Language *language) {
  spvc_compiler compiler = NULL;
  spvc_compiler_options options = NULL;
  if (spvc_context_create_compiler(context, language->backend, module, SPVC_CAPTURE_MODE_COPY,
                                   &compiler) ||
      spvc_compiler_set_entry_point(compiler, entry_point->name, entry_point->execution_model) ||
      spvc_compiler_create_compiler_options(compiler, &options)) {
    return false;
  }
  for (size_t i = 0; i < LENGTH(language->settings) && language->settings[i].option; i++) {
    spvc_compiler_options_set_uint(options, language->settings[i].option,
                                   language->settings[i].value);
  }
  /* As the command-line tool does, since HLSL has no such built-in. */
  if (language->backend == SPVC_BACKEND_HLSL) {
    spvc_compiler_hlsl_remap_num_workgroups_builtin(compiler);
  }
  const char *source = NULL;
  return !spvc_compiler_install_compiler_options(compiler, options) &&
         !spvc_compiler_compile(compiler, &source);
}

/* Capabilities come first, after the header, and have two words each. */
static bool is_shader(const uint32_t *words) {
  for (words += 5; (words[0] & SpvOpCodeMask) == SpvOpCapability; words += 2) {
    if (words[1] == SpvCapabilityKernel || words[1] == SpvCapabilityLinkage) return false;
  }
  return true;
}

void spvmorph_test(const SpvmorphVariant *variant) {
  size_t word_count = 0;
  const uint32_t *words = spvmorph_words(variant, &word_count);
  spvc_context context = NULL;
  if (!is_shader(words) || spvc_context_create(&context)) return;
  spvc_parsed_ir module = NULL;
  spvc_compiler reflection = NULL;
  const spvc_entry_point *entry_points = NULL;
  size_t count = 0;
  if (spvc_context_parse_spirv(context, words, word_count, &module) ||
      spvc_context_create_compiler(context, SPVC_BACKEND_NONE, module, SPVC_CAPTURE_MODE_COPY,
                                   &reflection) ||
      spvc_compiler_get_entry_points(reflection, &entry_points, &count)) {
    judge_refusal(context, "parser");
  }
  for (size_t i = 0; i < count; i++) {
    for (const Language *language = languages; language < languages + LENGTH(languages);
         language++) {
      if (!translate(context, module, &entry_points[i], language)) {
        judge_refusal(context, language->name);
      }
    }
  }
  spvc_context_destroy(context);
}
