#include "fuzz/oracle/validator_message.h"

#include <string.h>

/* Extensions take their opcodes and enumerants from this range. */
enum { FIRST_EXTENSION_NUMBER = 4096, LAST_EXTENSION_NUMBER = 8191 };

const char *validator_words(const char *message) {
  static const char *const starts[] = {"error: line ", "not a valid module"};
  for (size_t i = 0; i < LENGTH(starts); i++) {
    const char *colon =
        starts_with(message, starts[i]) ? strstr(message + strlen(starts[i]), ": ") : NULL;
    if (colon) return colon + strlen(": ");
  }
  return message;
}

/* The parser says "Invalid opcode: 4460" or "Invalid capability operand: 6022". */
static bool is_about_a_newer_extension(const char *message) {
  const char *colon = strchr(message, ':');
  const long number = colon && starts_with(message, "Invalid ") ? strtol(colon + 1, NULL, 10) : 0;
  return number >= FIRST_EXTENSION_NUMBER && number <= LAST_EXTENSION_NUMBER;
}

/* Where a pointer is loaded from a variable, spirv-val 2026.4 takes what is stored through it for
 * something that is stored in that variable. So it rejects a float that comes from a matrix. */
bool is_misapplied_rule(const char *message) {
  return strstr(message, "Variable pointer must not point to a column");
}

const char *doubt_about_rejection(const char *message) {
  if (is_misapplied_rule(message)) return "the output breaks a rule that validators misapply";
  return is_about_a_newer_extension(message) ? "the output is newer than spvmorph's validator"
                                             : NULL;
}
