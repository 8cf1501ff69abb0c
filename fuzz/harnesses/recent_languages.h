/* SPIRV-Tools refuses a source language that is newer than itself, which is no failure. */
#ifndef SPVMORPH_FUZZ_HARNESSES_RECENT_LANGUAGES_H
#define SPVMORPH_FUZZ_HARNESSES_RECENT_LANGUAGES_H

#include <stddef.h>
#include <stdint.h>

/* Makes Unknown of each language of a valid module that SPIRV-Tools 2023.1 does not know. */
static inline void forget_recent_languages(uint32_t *words, size_t count) {
  enum { FIRST_INSTRUCTION = 5, OP_SOURCE = 3, LAST_OLD_LANGUAGE = 7 };
  for (size_t at = FIRST_INSTRUCTION; at < count; at += words[at] >> 16) {
    if ((words[at] & 0xFFFF) == OP_SOURCE && words[at + 1] > LAST_OLD_LANGUAGE) words[at + 1] = 0;
  }
}

#endif
