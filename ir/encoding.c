#include "ir/encoding.h"

#include <ctype.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

#include "ir/input_diagnosis.h"
#include "ir/limits.h"
#include "ir/source_language.h"
#include "ir/validator.h"

static uint32_t read_word(const unsigned char *bytes, bool big_endian) {
  uint32_t word = 0;
  for (unsigned i = 0; i < 4; i++) word |= (uint32_t)bytes[big_endian ? 3 - i : i] << (8 * i);
  return word;
}

bool is_spirv_binary(const void *bytes, size_t size) {
  return size >= 4 &&
         (read_word(bytes, false) == SpvMagicNumber || read_word(bytes, true) == SpvMagicNumber);
}

bool looks_like_module(const Text *contents) {
  return is_spirv_binary(contents->items, contents->count) ||
         strstr(text_string(contents), "OpMemoryModel");
}

/* SPIRV-Tools finds these faults too, but does not say where they are. */
static bool check_framing(const Words *module, Error *error) {
  uint32_t last_opcode = SpvOpNop;
  bool in_function = false;
  for (uint32_t at = HEADER_WORDS; at < module->count; at += module->items[at] >> 16) {
    const uint32_t length = module->items[at] >> 16;
    last_opcode = module->items[at] & 0xFFFF;
    if (!length) return FAIL(error, "word %u: an instruction has a word count of 0", at);
    if (length > module->count - at) {
      return FAIL(error, "truncated: Op%s at word %u needs %u words, and only %u are left",
                  spvOpcodeString(last_opcode), at, length, module->count - at);
    }
    in_function = last_opcode == SpvOpFunction || (in_function && last_opcode != SpvOpFunctionEnd);
  }
  if (!in_function) return true;
  return FAIL(error, "truncated: the module ends inside a function, after Op%s, at word %u",
              spvOpcodeString(last_opcode), module->count);
}

static bool decode_binary(const unsigned char *bytes, size_t size, Words *module, Error *error) {
  if (size < HEADER_WORDS * sizeof(uint32_t)) {
    return FAIL(error, "truncated: %zu bytes are less than a SPIR-V header", size);
  }
  if (size % 4) return FAIL(error, "truncated: %zu bytes are not a whole number of words", size);
  const bool big_endian = read_word(bytes, true) == SpvMagicNumber;
  ARRAY_RESIZE(*module, size / 4);
  for (size_t i = 0; i < size / 4; i++) module->items[i] = read_word(bytes + 4 * i, big_endian);
  return check_framing(module, error);
}

/* The version in the comments that open a disassembly, or 0. */
static uint32_t stated_version(const char *text) {
  for (text += strspn(text, " \t\r\n"); *text == ';'; text += strspn(text, " \t\r\n")) {
    text += strspn(text, "; \t");
    if (starts_with(text, "Version:")) {
      text += strlen("Version:");
      text += strspn(text, " \t");
      if (starts_with(text, "1.") && isdigit((unsigned char)text[2])) {
        return SPIRV_VERSION(1, text[2] - '0');
      }
    }
    text += strcspn(text, "\n");
  }
  return 0;
}

static bool check_is_assembly(const Text *text, Error *error) {
  const char *start = text_string(text);
  if (strlen(start) != text->count) {
    return strstr(start, "OpCapability")
               ? FAIL(error, "the text has a NUL at byte %zu", strlen(start))
               : fail_as_not_spirv(text, error);
  }
  for (start += strspn(start, " \t\r\n"); *start == ';'; start += strspn(start, " \t\r\n")) {
    start += strcspn(start, "\n");
  }
  if (!*start) return FAIL(error, "the file is empty of instructions");
  return starts_with(start, "Op") || *start == '%' || *start == '!' ||
         fail_as_not_spirv(text, error);
}

/* Leaves the version word 0 if the text states none. */
static bool assemble(Text *text, Words *module, Error *error) {
  spell_languages_for_assembler(text);
  spv_context context = create_universal_context();
  spv_binary binary = NULL;
  spv_diagnostic diagnostic = NULL;
  const spv_result_t result = spvTextToBinaryWithOptions(
      context, text->items, text->count, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS, &binary,
      &diagnostic);
  spvContextDestroy(context);
  if (result != SPV_SUCCESS) {
    const spv_position_t position = diagnostic ? diagnostic->position : (spv_position_t){0};
    fail_with_diagnostic(diagnostic, error);
    hint_at_newer_module(error);
    return FAIL_IN(error, "line %zu, column %zu", position.line + 1, position.column + 1);
  }
  /* It may complain and still succeed, as for an id with two definitions. */
  spvDiagnosticDestroy(diagnostic);
  module->count = 0;
  ARRAY_APPEND(*module, binary->code, binary->wordCount);
  module->items[HEADER_VERSION] = stated_version(text->items);
  spvBinaryDestroy(binary);
  return true;
}

static bool decode_assembly(const void *bytes, size_t size, Words *module, Error *error) {
  Text text = {0};
  text_append(&text, bytes, size);
  text_normalize_encoding(&text);
  /* To the assembler, a carriage return alone ends no comment. */
  if (!strchr(text.items, '\n')) {
    for (char *end = text.items; (end = strchr(end, '\r'));) *end = '\n';
  }
  const bool decoded = check_is_assembly(&text, error) && assemble(&text, module, error);
  ARRAY_FREE(text);
  return decoded;
}

static bool validate_in(Environment environment, const Words *module, ModuleCheck *check,
                        Error *error) {
  if (check(environment, module, error)) return true;
  hint_at_newer_module(error);
  return FAIL_IN(error, "not a valid module for %s", environment.target->name);
}

/* Looks for the lowest target of one client in which the module is valid. */
static bool try_client(Client client, Environment *environment, Words *module, ModuleCheck *check,
                       Error *error) {
  const uint32_t version = module->items[HEADER_VERSION];
  for (const TargetEnv *target = target_envs; target->name; target++) {
    if (target->client != client || target->spirv_version < version) continue;
    if (client == CLIENT_UNIVERSAL && version && target->spirv_version != version) continue;
    if (!validate_in((Environment){target, environment->relaxed}, module, check, error)) continue;
    environment->target = target;
    return true;
  }
  return false;
}

/* An error under the newest version may be only that the text is for an older one. 1.3 is the last
 * with BufferBlock, and with interfaces that list only inputs and outputs. */
static void add_error_of_older_version(Environment environment, Words *module, ModuleCheck *check,
                                       Error *error) {
  Error older;
  module->items[HEADER_VERSION] = SPIRV_VERSION(1, 3);
  try_client(CLIENT_UNIVERSAL, &environment, module, check, &older);
  if (strcmp(strchr(older.message, ':'), strchr(error->message, ':')) == 0) return;
  error_add_context(error, "%.900s\nWith no \"; Version:\" line, newer versions were tried too",
                    older.message);
}

static bool choose_environment(Environment *environment, Words *module, bool choose_version,
                               ModuleCheck *check, Error *error) {
  const uint32_t version = module->items[HEADER_VERSION];
  const uint32_t lowest = choose_version ? SPIRV_VERSION(1, 0) : version;
  const uint32_t highest = choose_version ? SPIRV_VERSION(1, 6) : version;
  error_set(error, "SPIR-V version word 0x%08x is not one of 1.0 to 1.6%s", version,
            version > SPIRV_VERSION(1, 6) ? "; the module is too new, or damaged" : "");
  static const Client clients[] = {CLIENT_VULKAN, CLIENT_UNIVERSAL};
  for (size_t i = 0; i < LENGTH(clients); i++) {
    for (uint64_t tried = lowest; tried <= highest; tried += SPIRV_VERSION(0, 1)) {
      module->items[HEADER_VERSION] = (uint32_t)tried;
      if (try_client(clients[i], environment, module, check, error)) return true;
    }
  }
  if (choose_version) add_error_of_older_version(*environment, module, check, error);
  return false;
}

bool is_any_module(Environment environment, const Words *module, Error *error) {
  (void)environment, (void)module, (void)error;
  return true;
}

bool decode_module(const void *bytes, size_t size, Environment *environment, Words *module,
                   Error *error) {
  return decode_module_if(bytes, size, environment, module, is_valid_in, error);
}

bool decode_module_if(const void *bytes, size_t size, Environment *environment, Words *module,
                      ModuleCheck *check, Error *error) {
  if (!size) return FAIL(error, "the file is empty");
  const bool binary = is_spirv_binary(bytes, size);
  if (!(binary ? decode_binary(bytes, size, module, error)
               : decode_assembly(bytes, size, module, error)) ||
      !check_limits(module, error)) {
    return false;
  }
  const bool choose_version = !binary && !module->items[HEADER_VERSION];
  if (!environment->target) {
    return choose_environment(environment, module, choose_version, check, error);
  }
  if (choose_version) module->items[HEADER_VERSION] = environment->target->spirv_version;
  return validate_in(*environment, module, check, error);
}

void encode_binary(const Words *module, Text *bytes) {
  const size_t start = bytes->count;
  ARRAY_RESIZE(*bytes, start + (size_t)module->count * 4 + 1);
  bytes->count--;
  uint8_t *next = (uint8_t *)bytes->items + start;
  FOR_EACH (const uint32_t, word, *module) {
    const uint8_t little_endian[] = {(uint8_t)*word, (uint8_t)(*word >> 8), (uint8_t)(*word >> 16),
                                     (uint8_t)(*word >> 24)};
    memcpy(next, little_endian, sizeof little_endian);
    next += sizeof little_endian;
  }
}

bool encode_assembly(const Words *module, Text *text, Error *error) {
  spv_context context = create_universal_context();
  Words copy = {0};
  const Words *hidden = hide_recent_languages(module, &copy);
  const bool hides = hidden != module;
  spv_text assembly = NULL;
  spv_diagnostic diagnostic = NULL;
  const spv_result_t result =
      spvBinaryToText(context, hidden->items, hidden->count, SPV_BINARY_TO_TEXT_OPTION_INDENT,
                      &assembly, &diagnostic);
  spvContextDestroy(context);
  ARRAY_FREE(copy);
  if (result != SPV_SUCCESS) return fail_with_diagnostic(diagnostic, error);
  spvDiagnosticDestroy(diagnostic);
  Text lines = {0};
  text_append(&lines, assembly->str, assembly->length);
  if (hides) restore_languages(module, &lines);
  text_append(text, lines.items, lines.count);
  ARRAY_FREE(lines);
  spvTextDestroy(assembly);
  return true;
}
