/* A module's assembly, instruction by instruction, and the difference between two modules. */
#ifndef SPVMORPH_IR_DISASSEMBLY_H
#define SPVMORPH_IR_DISASSEMBLY_H

#include "ir/module.h"

typedef struct {
  Text text;
  Words starts; /* By handle. */
} Disassembly;

Disassembly disassemble_module(const Module *module);
void disassembly_free(Disassembly *disassembly);

/* With numeric ids, and cut at the first line break of a string. Empty for a
 * removed instruction. */
static inline const char *line_of(const Disassembly *disassembly, Handle handle) {
  return disassembly->text.items +
         (handle < disassembly->starts.count ? disassembly->starts.items[handle] : 0);
}

/* Appends what `edited`, a copy of `original`, has lost and gained, as lines that start with "-"
 * and "+". Each change has one unchanged line on either side, and "..." stands for the others. */
void describe_edits(const Module *original, const Module *edited, Text *diff);

#endif
