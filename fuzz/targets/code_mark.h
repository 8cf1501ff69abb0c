/* Knows a place in a stripped program again after a rebuild, by the instructions around it. */
#ifndef SPVMORPH_FUZZ_TARGETS_CODE_MARK_H
#define SPVMORPH_FUZZ_TARGETS_CODE_MARK_H

#include <libelf.h>
#include <stdint.h>

/* A hash of a tiny function, or else of the nearest instructions, so that the rest of the function
 * may be edited too. Off x86-64 it is of the function's size and the offset in it. 0 if .eh_frame
 * has no function at `address`, which is as the file has it. */
uint32_t mark_code(Elf *file, uint64_t address);

#endif
