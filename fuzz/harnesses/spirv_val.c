/* The validator, the disassembler and the assembler: a crash, or a round trip that changes a
 * module. A rejection is no failure, since the rules differ between versions of the validator. */
#include <spirv-tools/libspirv.h>
#include <spvmorph.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recent_languages.h"

/* The generator and the bound do not survive assembly. */
enum { HEADER_WORDS = 5, OPCODE_MASK = 0xFFFF, LENGTH_SHIFT = 16 };

static void fail_with(const char *what, const char *details) {
  char message[1024];
  snprintf(message, sizeof message, "%s: %s", what, details);
  spvmorph_fail(message);
}

/* With names, the assembler numbers the ids anew, so only opcodes and lengths must stay. */
static void compare(spv_const_binary module, spv_binary copy, bool has_names) {
  if (copy->wordCount != module->wordCount) {
    spvmorph_fail("a round trip through assembly changed the module's length");
    return;
  }
  for (size_t at = HEADER_WORDS; at < module->wordCount; at += module->code[at] >> LENGTH_SHIFT) {
    const size_t length = has_names ? 1 : module->code[at] >> LENGTH_SHIFT;
    if (memcmp(module->code + at, copy->code + at, length * sizeof(uint32_t)) == 0) continue;
    /* As one word, the opcode stays in the signature. */
    char details[64];
    snprintf(details, sizeof details, "opcode%u at word %zu", module->code[at] & OPCODE_MASK, at);
    fail_with("a round trip through assembly changed an instruction", details);
    return;
  }
}

static void make_round_trip(spv_context context, spv_const_binary module, bool has_names) {
  const uint32_t style =
      has_names ? SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT : 0;
  spv_text text = NULL;
  spv_binary copy = NULL;
  spv_diagnostic diagnostic = NULL;
  if (spvBinaryToText(context, module->code, module->wordCount, style, &text, &diagnostic)) {
    fail_with("the disassembler refused a valid module", diagnostic ? diagnostic->error : "");
  } else if (spvTextToBinaryWithOptions(context, text->str, text->length,
                                        SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS, &copy,
                                        &diagnostic)) {
    fail_with("the assembler refused a disassembly", diagnostic ? diagnostic->error : "");
  } else {
    compare(module, copy, has_names);
  }
  spvDiagnosticDestroy(diagnostic);
  spvBinaryDestroy(copy);
  spvTextDestroy(text);
}

void spvmorph_test(const SpvmorphVariant *variant) {
  spv_target_env environment = SPV_ENV_UNIVERSAL_1_0;
  if (!spvParseTargetEnv(spvmorph_target_env(variant), &environment)) return;
  size_t word_count = 0;
  const uint32_t *words = spvmorph_words(variant, &word_count);
  uint32_t *input = malloc(word_count * sizeof *input);
  if (!input) abort();
  memcpy(input, words, word_count * sizeof *input);
  forget_recent_languages(input, word_count);
  spv_const_binary_t module = {input, word_count};
  spv_context context = spvContextCreate(environment);
  spv_diagnostic diagnostic = NULL;
  spvValidate(context, &module, &diagnostic);
  spvDiagnosticDestroy(diagnostic);
  make_round_trip(context, &module, false);
  make_round_trip(context, &module, true);
  spvContextDestroy(context);
  free(input);
}
