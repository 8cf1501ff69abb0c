/* OpSource names a language, which means nothing to a consumer. Yet SPIRV-Tools stops at one that
 * was registered after its release, so such a language is hidden from it. */
#ifndef SPVMORPH_IR_SOURCE_LANGUAGE_H
#define SPVMORPH_IR_SOURCE_LANGUAGE_H

#include "base/text.h"

/* Returns `module` if every supported release knows its languages. Otherwise it fills and returns
 * `copy`, which has Unknown for the others. The words need not parse. */
const Words *hide_recent_languages(const Words *module, Words *copy);

/* Rewrites each language that the linked assembler does not know as a raw word, such as "!11". A
 * name that has no known number becomes Unknown. */
void spell_languages_for_assembler(Text *assembly);

/* Puts the languages of `module` back into the disassembly of its copy: by name if the linked
 * assembler knows it, else as a raw word, which every release reads. */
void restore_languages(const Words *module, Text *assembly);

#endif
