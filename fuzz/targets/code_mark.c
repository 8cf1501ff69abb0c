#include "fuzz/targets/code_mark.h"

#include <gelf.h>
#include <string.h>

#include "base/array.h"
#include "fuzz/targets/x86.h"

/* In instructions. */
enum { TINY_FUNCTION = 24, LONG_FUNCTION = 150, REACH = 12 };
enum { LARGEST_FUNCTION = 1 << 22 };

typedef struct {
  uint64_t start, size;
} Extent;

typedef struct {
  uint32_t offset;
  X86Instruction is;
} Placed;

typedef ARRAY(Placed) Listing;

/* Null unless the file has all of them. */
static const uint8_t *bytes_at(Elf *file, uint64_t address, uint64_t size) {
  size_t file_size = 0;
  const uint8_t *bytes = (const uint8_t *)elf_rawfile(file, &file_size);
  GElf_Phdr segment;
  for (int i = 0; bytes && gelf_getphdr(file, i, &segment); i++) {
    const uint64_t inside = address - segment.p_vaddr;
    const uint64_t offset = segment.p_offset + inside;
    if (segment.p_type != PT_LOAD || inside >= segment.p_filesz) continue;
    return offset <= file_size && size <= file_size - offset ? bytes + offset : NULL;
  }
  return NULL;
}

static uint64_t signed_word(const uint8_t *bytes) {
  int32_t word = 0;
  memcpy(&word, bytes, sizeof word);
  return (uint64_t)(int64_t)word;
}

/* .eh_frame_hdr lists the start and the entry of each function, in order and relative to itself.
 * Linkers write it in one encoding. The size is 0 if no function is found. */
static Extent find_function(Elf *file, uint64_t address) {
  enum { COUNT = 8, TABLE = 12, ROW = 8, SIZE_IN_ENTRY = 12 };
  GElf_Phdr index = {0};
  for (int i = 0; index.p_type != PT_GNU_EH_FRAME; i++) {
    if (!gelf_getphdr(file, i, &index)) return (Extent){0};
  }
  const uint8_t *header = bytes_at(file, index.p_vaddr, MAX(index.p_filesz, (uint64_t)TABLE));
  if (!header || index.p_filesz < TABLE || memcmp(header, "\x01\x1b\x03\x3b", 4) != 0) {
    return (Extent){0};
  }
  uint64_t low = 0;
  uint64_t high = MIN(signed_word(header + COUNT), (index.p_filesz - TABLE) / ROW);
  while (low < high) {
    const uint64_t middle = (low + high) / 2;
    if (index.p_vaddr + signed_word(header + TABLE + middle * ROW) <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (!low) return (Extent){0};
  const uint8_t *row = header + TABLE + (low - 1) * ROW;
  const uint8_t *size = bytes_at(file, index.p_vaddr + signed_word(row + 4) + SIZE_IN_ENTRY, 4);
  return (Extent){index.p_vaddr + signed_word(row), size ? signed_word(size) : 0};
}

static uint32_t mix(uint32_t hash, uint32_t word) {
  hash = (hash ^ word) * 0x9e3779b1U + 1;
  return hash ^ hash >> 15;
}

static bool starts_block(Listing listing, uint32_t index) {
  if (!index || index == listing.count || listing.items[index - 1].is.ends_block) return true;
  const Placed *before = &listing.items[index - 1];
  FOR_EACH (const Placed, each, listing) {
    const uint32_t target = each->offset + each->is.length + (uint32_t)each->is.jump;
    if (each->is.jump && target > before->offset && target <= before[1].offset) return true;
  }
  return false;
}

static uint32_t mark_x86(const uint8_t *code, uint32_t size, uint32_t offset) {
  Listing listing = {0};
  uint32_t place = 0;
  for (Placed next = {0}; next.offset < size; next.offset += next.is.length) {
    next.is = decode_x86(code + next.offset, size - next.offset);
    if (next.is.is_padding) continue;
    if (next.offset <= offset) place = listing.count;
    ARRAY_PUSH(listing, next);
  }
  uint32_t first = 0;
  uint32_t end = listing.count;
  if (listing.count > LONG_FUNCTION) {
    /* Here a block is often an inlined accessor that many functions have, and an edit is seldom
     * this near. */
    first = place - MIN(place, (uint32_t)REACH);
    end = MIN(end, place + REACH);
  } else if (listing.count > TINY_FUNCTION) {
    for (first = place; place - first < REACH && !starts_block(listing, first);) first--;
    for (end = place + 1; end - place < REACH && !starts_block(listing, end);) end++;
  }
  uint32_t hash = mix(0, place - first);
  for (uint32_t i = first; i < end; i++) {
    const X86Instruction *each = &listing.items[i].is;
    /* Whether a block needs a jump at its end depends on what is put after it. */
    if (each->ends_block) continue;
    hash = mix(mix(hash, each->operation), (uint32_t)each->constant);
    hash = mix(hash, (uint32_t)each->member_offset);
  }
  ARRAY_FREE(listing);
  return hash;
}

uint32_t mark_code(Elf *file, uint64_t address) {
  GElf_Ehdr header;
  if (!gelf_getehdr(file, &header)) return 0;
  const Extent function = find_function(file, address);
  const uint8_t *code = bytes_at(file, function.start, function.size);
  const uint64_t offset = address - function.start;
  if (!code || offset >= function.size || function.size > LARGEST_FUNCTION) return 0;
  const uint32_t hash = header.e_machine == EM_X86_64
                            ? mark_x86(code, (uint32_t)function.size, (uint32_t)offset)
                            : mix(mix(0, (uint32_t)function.size), (uint32_t)offset);
  return MAX(hash, 1U);
}
