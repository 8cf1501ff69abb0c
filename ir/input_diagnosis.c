#include "ir/input_diagnosis.h"

#include <string.h>

#include "ir/spirv_tools.h"

#define COMPILED_IF_NAMED ", which is compiled only if its name ends in a stage's, such as .frag"

typedef struct {
  const char *mark;
  bool opens_file;
  const char *verdict;
} Format;

/* The first that fits is named. */
static const Format formats[] = {
    {"DXBC", true, "DXIL or DXBC; compile its source again, with dxc -spirv for instance"},
    {"BC\xC0\xDE", true, "LLVM bitcode, such as bare DXIL"},
    {"\"transformation\"", false, "a sequence, which `spvmorph replay` turns into a module"},
    {"\x10\x01\x1A", true, "a sequence, which `spvmorph replay` turns into a module"},
    {"\x1B[", false, "text with a terminal's colour codes; use spirv-dis --no-color"},
    {"#!amber", false, "an Amber script, which is read only if its name ends in .amber"},
    {"shader]\n", false, "VkScript; of Amber's languages, only AmberScript is read"},
    {"#version", false, "GLSL" COMPILED_IF_NAMED},
    {"SV_", false, "HLSL" COMPILED_IF_NAMED},
    {"[numthreads", false, "HLSL" COMPILED_IF_NAMED},
    {"void main", false, "GLSL" COMPILED_IF_NAMED},
    {"target triple = \"dxil", false, "disassembled DXIL"},
};

bool fail_as_not_spirv(const Text *contents, Error *error) {
  const char *text = text_string(contents);
  for (const Format *format = formats; format < formats + LENGTH(formats); format++) {
    if (format->opens_file ? starts_with(text, format->mark) : strstr(text, format->mark) != NULL) {
      return FAIL(error, "not SPIR-V: it looks like %s", format->verdict);
    }
  }
  return FAIL(error, "not SPIR-V: %s",
              strlen(text) == contents->count
                  ? "it is neither a binary module nor assembly, which starts with an instruction"
                  : "it is neither text nor starts with the magic number 0x07230203");
}

bool is_no_shader(const char *message) { return strstr(message, "not SPIR-V: it is neither"); }

/* How its assembler and its parser say that a name or a number is not in their tables. */
static bool is_about_unknown_word(const char *message) {
  const char *complaint = strstr(message, "Invalid ");
  if (!complaint) return false;
  const char *next = complaint + strlen("Invalid ");
  next += strspn(next, "abcdefghijklmnopqrstuvwxyzO -");
  return next[-1] == ' ' ? *next == '\''
                         : starts_with(next, ": ") && next[2] >= '0' && next[2] <= '9';
}

void hint_at_newer_module(Error *error) {
  if (!is_about_unknown_word(error->message)) return;
  const Error original = *error;
  error_set(error,
            "%.1800s (unless that is a mistake, the module is too new for SPIRV-Tools %s; build "
            "spvmorph with a newer one)",
            original.message, spvSoftwareVersionString());
}
