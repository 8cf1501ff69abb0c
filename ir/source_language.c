#include "ir/source_language.h"

#include <ctype.h>
#include <spirv/unified1/spirv.h>

#include "ir/encoding.h"
#include "ir/grammar.h"

/* The last that SPIRV-Tools 2023.1 knows. */
enum { LAST_OLD_LANGUAGE = 7 };

/* For a grammar as old as that. */
static const Enumerant recent_languages[] = {
    {"HERO_C", 8}, {"NZSL", 9}, {"WGSL", 10}, {"Slang", 11}, {"Zig", 12}, {"Rust", 13}, {0}};

/* The index of the first language after index `after`, which is 0 or that of another; else 0. */
static uint32_t next_language(const Words *module, uint32_t after) {
  uint32_t at = after ? after - 1 + (module->items[after - 1] >> 16) : HEADER_WORDS;
  while (at + 1 < module->count) {
    const uint32_t length = module->items[at] >> 16;
    const uint32_t opcode = module->items[at] & 0xFFFF;
    if (!length) break;
    if (opcode == SpvOpSource && length > 1) return at + 1;
    at += length;
  }
  return 0;
}

const Words *hide_recent_languages(const Words *module, Words *copy) {
  const Words *hidden = module;
  for (uint32_t at = 0; (at = next_language(module, at));) {
    if (module->items[at] <= LAST_OLD_LANGUAGE) continue;
    if (hidden == module) ARRAY_COPY(*copy, *module);
    copy->items[at] = SpvSourceLanguageUnknown;
    hidden = copy;
  }
  return hidden;
}

static bool assembler_knows(const char *language) {
  Text probe = {0};
  text_format(&probe, "OpSource %s 0", language);
  spv_context context = create_universal_context();
  spv_binary binary = NULL;
  spv_diagnostic diagnostic = NULL;
  const bool known =
      spvTextToBinary(context, probe.items, probe.count, &binary, &diagnostic) == SPV_SUCCESS;
  spvDiagnosticDestroy(diagnostic);
  spvBinaryDestroy(binary);
  spvContextDestroy(context);
  ARRAY_FREE(probe);
  return known;
}

/* Moves `*at` past blanks and comments, and returns the length of the token there. */
static size_t find_token(const char **at) {
  for (*at += strspn(*at, " \t\r\n"); **at == ';'; *at += strspn(*at, " \t\r\n")) {
    *at += strcspn(*at, "\n");
  }
  const char *end = *at;
  for (bool quoted = false; *end && (quoted || !strchr(" \t\r\n;", *end)); end++) {
    if (*end == '"') quoted = !quoted;
    if (*end == '\\' && end[1]) end++;
  }
  return (size_t)(end - *at);
}

/* Appends to `text` what is to stand for `language`. */
typedef void Respell(const char *language, void *context, Text *text);

static void respell_languages(Text *assembly, Respell *respell, void *context) {
  Text respelled = {0};
  Text language = {0};
  const char *copied = text_string(assembly);
  bool follows_source = false;
  size_t length = 0;
  for (const char *at = copied; (length = find_token(&at)); at += length) {
    if (follows_source) {
      text_append(&respelled, copied, (size_t)(at - copied));
      copied = at + length;
      language.count = 0;
      text_append(&language, at, length);
      respell(language.items, context, &respelled);
    }
    follows_source = length == strlen("OpSource") && starts_with(at, "OpSource");
  }
  text_append(&respelled, copied, strlen(copied));
  ARRAY_FREE(language);
  ARRAY_FREE(*assembly);
  *assembly = respelled;
}

static bool is_opcode(const char *token) {
  return starts_with(token, "Op") && isupper((unsigned char)token[2]);
}

static void spell_for_assembler(const char *language, void *context, Text *text) {
  (void)context;
  uint32_t value = SpvSourceLanguageUnknown;
  if (isdigit((unsigned char)*language)) {
    text_format(text, "!%s", language);
  } else if (!isalpha((unsigned char)*language) || is_opcode(language) ||
             assembler_knows(language)) {
    text_format(text, "%s", language);
  } else {
    if (!enumerant_value(source_language_names, language, &value)) {
      enumerant_value(recent_languages, language, &value);
    }
    text_format(text, "!%u", value);
  }
}

void spell_languages_for_assembler(Text *assembly) {
  respell_languages(assembly, spell_for_assembler, NULL);
}

typedef struct {
  const Words *module;
  uint32_t at;
} Restorer;

static void restore(const char *language, void *context, Text *text) {
  Restorer *restorer = context;
  restorer->at = next_language(restorer->module, restorer->at);
  const uint32_t value = restorer->module->items[restorer->at];
  const char *name =
      value <= LAST_OLD_LANGUAGE ? language : enumerant_name(source_language_names, value);
  if (assembler_knows(name)) {
    text_format(text, "%s", name);
  } else {
    text_format(text, "!%u", value);
  }
}

void restore_languages(const Words *module, Text *assembly) {
  respell_languages(assembly, restore, &(Restorer){module});
}
