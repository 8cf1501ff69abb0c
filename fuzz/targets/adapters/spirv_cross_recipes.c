#include "fuzz/targets/adapters/spirv_cross_recipes.h"

enum { OPTION_PERCENT = 15, VERSION_PERCENT = 60 };

static const Language languages[] = {
    {"glsl", "--vulkan-semantics --version 460 --no-es", true},
    {"hlsl", "--hlsl --shader-model 62"},
    {"msl", "--msl --msl-version 30000"},
    {"opengl", "--version 460 --no-es"},
};

static const struct {
  const char *language, *options;
} versions[] = {
    {"glsl", "--version=450"},        {"glsl", "--version=310 --es"},
    {"glsl", "--version=320 --es"},   {"opengl", "--version=100 --es"},
    {"opengl", "--version=300 --es"}, {"opengl", "--version=310 --es"},
    {"opengl", "--version=120"},      {"opengl", "--version=330"},
    {"opengl", "--version=430"},      {"hlsl", "--shader-model=30"},
    {"hlsl", "--shader-model=50"},    {"hlsl", "--shader-model=51"},
    {"hlsl", "--shader-model=60"},    {"hlsl", "--shader-model=66"},
    {"msl", "--msl-version=10200"},   {"msl", "--msl-version=20000"},
    {"msl", "--msl-version=20100"},   {"msl", "--msl-version=20400"},
};

/* Those for `glsl` keep the results and the interface. */
static const struct {
  const char *languages, *flag;
  bool suits_any_module;
} options[] = {
    {"glsl hlsl msl opengl", "--force-temporary", true},
    {"glsl hlsl msl opengl", "--force-zero-initialized-variables", true},
    {"glsl hlsl msl opengl", "--remove-unused-variables", true},
    {"glsl hlsl msl", "--relax-nan-checks", true},
    {"glsl hlsl", "--emit-line-directives", true},
    {"glsl opengl", "--separate-shader-objects", true},
    {"hlsl msl opengl", "--fixup-clipspace", true},
    {"hlsl msl opengl", "--flip-vert-y", true},
    {"opengl", "--flatten-multidimensional-arrays"},
    {"opengl", "--flatten-ubo"},
    {"opengl", "--glsl-emit-push-constant-as-ubo"},
    {"opengl", "--glsl-emit-ubo-as-plain-uniforms"},
    {"opengl", "--glsl-force-flattened-io-blocks"},
    {"hlsl", "--hlsl-enable-compat", true},
    {"hlsl", "--hlsl-force-storage-buffer-as-uav", true},
    {"hlsl", "--hlsl-nonwritable-uav-texture-as-srv", true},
    {"hlsl", "--hlsl-flatten-matrix-vertex-input-semantics"},
    {"hlsl", "--hlsl-preserve-structured-buffers"},
    {"hlsl", "--hlsl-support-nonzero-basevertex-baseinstance"},
    {"msl", "--msl-argument-buffers"},
    {"msl", "--msl-argument-buffers"},
    {"msl", "--msl-capture-output"},
    {"msl", "--msl-check-discarded-frag-stores"},
    {"msl", "--msl-decoration-binding"},
    {"msl", "--msl-dispatch-base"},
    {"msl", "--msl-emulate-cube-array"},
    {"msl", "--msl-emulate-subgroups"},
    {"msl", "--msl-force-native-arrays"},
    {"msl", "--msl-ios"},
    {"msl", "--msl-multi-patch-workgroup"},
    {"msl", "--msl-multiview"},
    {"msl", "--msl-pad-fragment-output"},
    {"msl", "--msl-raw-buffer-tese-input"},
    {"msl", "--msl-swizzle-texture-samples"},
    {"msl", "--msl-texture-1d-as-2d"},
    {"msl", "--msl-texture-buffer-native"},
};

const Language *language_of(const char *recipe) {
  const size_t length = strcspn(recipe, " ");
  for (size_t i = 0; i < LENGTH(languages); i++) {
    if (strlen(languages[i].name) == length && starts_with(recipe, languages[i].name)) {
      return &languages[i];
    }
  }
  return NULL;
}

void spell_options(const char *recipe, Arena *arena, Strings *words) {
  split_at(language_of(recipe)->flags, " ", arena, words);
  /* Earlier shader models refuse the flag itself. */
  const char *model = strstr(recipe, "--shader-model=");
  if (starts_with(recipe, "hlsl") && (!model || strcmp(strchr(model, '=') + 1, "62") >= 0)) {
    add_word(words, arena, "--hlsl-enable-16bit-types");
  }
  split_at(recipe + strcspn(recipe, " "), " =", arena, words);
}

static bool suits_any_module(const char *word) {
  for (size_t i = 0; i < LENGTH(options); i++) {
    if (strcmp(options[i].flag, word) == 0) return options[i].suits_any_module;
  }
  return false;
}

bool narrows_language(const char *recipe) {
  Arena arena = {0};
  Strings words = {0};
  split_at(recipe, " ", &arena, &words);
  bool narrows = starts_with(recipe, "opengl");
  for (uint32_t i = 1; i < words.count; i++) narrows |= !suits_any_module(words.items[i]);
  ARRAY_FREE(words);
  arena_free(&arena);
  return narrows;
}

static bool has_option(const Target *target, const char *word) {
  const size_t length = strcspn(word, "= ");
  for (const char *at = target->help; (at = strstr(at, "[--")); at++) {
    if (strncmp(at + 1, word, length) == 0 && at[1 + length] && strchr("] ", at[1 + length])) {
      return true;
    }
  }
  return false;
}

void draw_options(const Target *target, const Module *module, Random *random, Text *recipe) {
  (void)module;
  const char *language = languages[random_below(random, LENGTH(languages))].name;
  const char *version = NULL;
  uint32_t seen = 0;
  for (size_t i = 0; i < LENGTH(versions); i++) {
    if (strcmp(versions[i].language, language) == 0 && has_option(target, versions[i].options) &&
        random_below(random, ++seen) == 0) {
      version = versions[i].options;
    }
  }
  text_format(recipe, "%s", language);
  if (version && random_chance(random, VERSION_PERCENT)) text_format(recipe, " %s", version);
  for (size_t i = 0; i < LENGTH(options); i++) {
    if (strstr(options[i].languages, language) && random_chance(random, OPTION_PERCENT) &&
        has_option(target, options[i].flag) && !ends_with(recipe->items, options[i].flag)) {
      text_format(recipe, " %s", options[i].flag);
    }
  }
}

void split_options(const Target *target, const char *recipe, Arena *arena, Strings *words) {
  (void)target;
  if (strchr(recipe, ' ')) split_at(recipe, " ", arena, words);
}

const char *check_options(const Target *target, const char *recipe, Error *error) {
  bool known = language_of(recipe) ||
               FAIL(error, "unknown recipe '%s'; use glsl, hlsl, msl or opengl", recipe);
  for (const char *at = recipe; known && (at = strstr(at, " -")); at++) {
    known = has_option(target, at + 1) ||
            FAIL(error, "'%.*s' is no option that %s --help lists", (int)strcspn(at + 1, " "),
                 at + 1, target->command.items[0]);
  }
  return known ? recipe : NULL;
}
