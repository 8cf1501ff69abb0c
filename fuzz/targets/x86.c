#include "fuzz/targets/x86.h"

#include <string.h>

/* What follows each opcode. m: ModRM; b, w, z, v: a constant of 1, 2, 2 or 4, or 2 to 8 bytes;
 * B, Z: ModRM and such a constant; j, J: a distance of 1 or 4 bytes; a: an address; e: 3 bytes. */
static const char first_map[] =
    "mmmmbz..mmmmbz..mmmmbz..mmmmbz..mmmmbz..mmmmbz..mmmmbz..mmmmbz.."
    "...................................m....zZbB....jjjjjjjjjjjjjjjj"
    "BZ.Bmmmmmmmmmmmm................aaaa....bz......bbbbbbbbvvvvvvvv"
    "BBw...BZe.w..b..mmmm....mmmmmmmmjjjjbbbbJJ.j..........mm......mm";
static const char second_map[] =
    "mmmm.........m.Bmmmmmmmmmmmmmmmmmmmm....mmmmmmmm................"
    "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmBBBBmmm.mm..mmmm"
    "JJJJJJJJJJJJJJJJmmmmmmmmmmmmmmmm...mBm.....mBmmmmmmmmmmmmmBmmmmm"
    "mmBmBBBm........mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm";
_Static_assert(sizeof first_map == 257 && sizeof second_map == 257, "a letter for each opcode");

enum { LONGEST = 15, STACK_POINTER = 4, FRAME_POINTER = 5 };
/* A program that is not position-independent has its addresses in constants, from here up. */
enum { LOWEST_ADDRESS = 0x10000 };

typedef struct {
  const uint8_t *code;
  size_t size;
  uint32_t length;
  uint8_t rex;
  bool is_narrow;
} Reader;

static uint8_t take_byte(Reader *reader) {
  const uint32_t index = reader->length++;
  return index < reader->size ? reader->code[index] : 0;
}

static int32_t take_number(Reader *reader, uint32_t size) {
  uint64_t number = 0;
  for (uint32_t i = 0; i < size; i++) number |= (uint64_t)take_byte(reader) << 8 * i;
  return size == 1 ? (int8_t)number : (int32_t)number;
}

static int32_t unless_address(int32_t number) { return number < LOWEST_ADDRESS ? number : 0; }

/* The opcode's last byte, with the number of its map above that. */
static uint32_t take_opcode(Reader *reader) {
  uint8_t byte = take_byte(reader);
  while (byte && strchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", byte) &&
         reader->length < LONGEST) {
    reader->is_narrow |= byte == 0x66;
    byte = take_byte(reader);
  }
  if (byte >> 4 == 4) {
    reader->rex = byte;
    byte = take_byte(reader);
  }
  uint32_t map = 0;
  if (byte == 0xc4 || byte == 0xc5 || byte == 0x62) { /* VEX and EVEX. */
    map = byte == 0xc5 ? 1 : take_byte(reader) & 7U;
    reader->length += byte == 0x62 ? 2 : 1;
    byte = take_byte(reader);
  } else if (byte == 0x0f) {
    byte = take_byte(reader);
    map = byte == 0x38 ? 2 : byte == 0x3a ? 3 : 1;
    if (map > 1) byte = take_byte(reader);
  }
  return map << 8 | byte;
}

/* Returns ModRM's middle field. */
static uint32_t take_operand(Reader *reader, X86Instruction *instruction) {
  const uint32_t byte = take_byte(reader);
  const uint32_t mode = byte >> 6;
  if (mode != 3) {
    const uint32_t base = ((byte & 7) == 4 ? take_byte(reader) : byte) & 7;
    const bool has_no_base = mode == 0 && base == FRAME_POINTER;
    const bool is_stack = !(reader->rex & 1) && (base == STACK_POINTER || base == FRAME_POINTER);
    const int32_t offset = take_number(reader, has_no_base || mode == 2 ? 4 : mode);
    if (!has_no_base && !is_stack) instruction->member_offset = unless_address(offset);
  }
  return byte >> 3 & 7;
}

static bool is_within(uint32_t opcode, uint32_t first, uint32_t last) {
  return opcode >= first && opcode <= last;
}

/* Whether ModRM's middle field picks the operation, and not a register. */
static bool is_group(uint32_t opcode) {
  return is_within(opcode, 0x80, 0x83) || is_within(opcode, 0xc0, 0xc1) ||
         is_within(opcode, 0xd0, 0xd3) || is_within(opcode, 0xf6, 0xf7) ||
         is_within(opcode, 0xfe, 0xff);
}

static uint32_t constant_size(char form, const Reader *reader) {
  if (form == 'a' || (form == 'v' && reader->rex & 8)) return 8;
  if (strchr("zZv", form)) return reader->is_narrow && !(reader->rex & 8) ? 2 : 4;
  return strchr("bBj", form) ? 1 : form == 'w' ? 2 : form == 'e' ? 3 : form == 'J' ? 4 : 0;
}

static char form_of(uint32_t opcode) {
  if (opcode < 0x100) return first_map[opcode];
  if (opcode < 0x200) return second_map[opcode - 0x100];
  return (char)(opcode >> 8 == 3 ? 'B' : 'm');
}

X86Instruction decode_x86(const uint8_t *code, size_t size) {
  Reader reader = {code, size};
  X86Instruction instruction = {0};
  uint32_t opcode = take_opcode(&reader);
  char form = form_of(opcode);
  const uint32_t middle = strchr("mBZ", form) ? take_operand(&reader, &instruction) : 0;
  if (is_within(opcode, 0xf6, 0xf7) && middle < 2) form = opcode == 0xf6 ? 'B' : 'Z';
  const int32_t number = take_number(&reader, constant_size(form, &reader));
  const bool is_jump = strchr("jJ", form) && opcode != 0xe8;
  if (is_jump) instruction.jump = number;
  if (!strchr("jJa", form)) instruction.constant = unless_address(number);
  instruction.length = reader.length;
  instruction.ends_block =
      is_jump || opcode == 0xc3 || opcode == 0x10b || (opcode == 0xff && is_within(middle, 4, 5));
  instruction.is_padding = opcode == 0x90 || opcode == 0x11f;
  /* These have a register in their low bits. */
  if (is_within(opcode, 0x50, 0x5f) || is_within(opcode, 0xb0, 0xbf)) opcode &= ~7U;
  /* A jump's form and sense depend on where its target is put. */
  instruction.operation = is_jump ? 0xe9 : opcode | (is_group(opcode) ? middle << 12 : 0);
  return instruction;
}
