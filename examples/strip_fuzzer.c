/* A whole structure-aware fuzzer, for a toy consumer that strips the names from a module.
 * To see a finding, make it strip OpStore, whose opcode is 62. */
#include <spvmorph.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, OP_NAME = 5, OP_MEMBER_NAME = 6 };

/* Returns the number of words in `output`. */
static size_t strip(const uint32_t *words, size_t count, uint32_t *output) {
  size_t written = HEADER_WORDS;
  memcpy(output, words, HEADER_WORDS * sizeof *words);
  for (size_t at = HEADER_WORDS; at < count; at += words[at] >> 16) {
    const uint32_t length = words[at] >> 16;
    const uint32_t opcode = words[at] & 0xFFFF;
    if (opcode == OP_NAME || opcode == OP_MEMBER_NAME) continue;
    memcpy(output + written, words + at, length * sizeof *words);
    written += length;
  }
  return written;
}

void spvmorph_test(const SpvmorphVariant *variant) {
  size_t count = 0;
  const uint32_t *words = spvmorph_words(variant, &count);
  uint32_t *output = malloc(count * sizeof *output);
  if (!output) abort();
  spvmorph_check(variant, output, strip(words, count, output));
  free(output);
}
