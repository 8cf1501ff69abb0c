/* Splits x86-64 code into instructions, and tells of each what a rebuild is least likely to change.
 */
#ifndef SPVMORPH_FUZZ_TARGETS_X86_H
#define SPVMORPH_FUZZ_TARGETS_X86_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint32_t length;
  /* These have no registers, addresses or places on the stack. */
  uint32_t operation;
  int32_t constant, member_offset;
  int32_t jump;    /* From its end to its target; 0 unless it is a direct jump. */
  bool ends_block; /* A jump, a return or a trap, but no call. */
  bool is_padding;
} X86Instruction;

/* Bytes that are no instruction give some length too, of at least 1. Those past `size` read as 0.
 */
X86Instruction decode_x86(const uint8_t *code, size_t size);

#endif
