/* `planted_target FAULT,.. IN [OUT]` copies IN to OUT, unless the module has the opcode that
 * triggers one of the listed faults. */
#undef NDEBUG
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <spirv/unified1/spirv.h>

#define APART __attribute__((noinline))
#define FOR_EACH_INSTRUCTION(at, module) \
  for (uint32_t *at = (module)->words + HEADER_WORDS; at < (module)->end; at += length_of(at))

enum { BOUND_WORD = 3, HEADER_WORDS = 5, MAX_WORDS = 1 << 22, BAD_USAGE = 2 };

typedef struct {
  uint32_t *words, *end;
} Module;

static SpvOp opcode_of(const uint32_t *instruction) { return *instruction & SpvOpCodeMask; }
static uint32_t length_of(const uint32_t *instruction) { return *instruction >> SpvWordCountShift; }

/* The compiler cannot see that it is null. */
static volatile uint32_t *nowhere(void) {
  volatile uint32_t *volatile pointer = NULL;
  return pointer;
}

/* NOLINTBEGIN(clang-analyzer-core.NullDereference, clang-analyzer-unix.Malloc): the faults. */
static APART void crash_writing(Module *module, uint32_t id) {
  (void)module;
  *nowhere() = id;
}

static APART void crash_reading(Module *module, uint32_t id) {
  module->words[0] = nowhere()[1] + id;
}

static void eat_memory(Module *module, uint32_t id) {
  (void)module;
  for (;;) {
    volatile uint32_t *block = malloc(1 << 20);
    for (size_t i = 0; block && i < (1 << 20) / sizeof *block; i += 256) block[i] = id;
  }
}
/* NOLINTEND(clang-analyzer-core.NullDereference, clang-analyzer-unix.Malloc) */

static void spin(Module *module, uint32_t id) {
  for (;;) *(volatile uint32_t *)module->words = id;
}

static void fail_assertion(Module *module, uint32_t id) { assert(id >= module->words[BOUND_WORD]); }

static void reject(Module *module, uint32_t id) {
  (void)module;
  fprintf(stderr, "error: cannot lower %%%u <script>alert(1)</script>\n", id);
  exit(EXIT_FAILURE);
}

static void refuse(Module *module, uint32_t id) {
  (void)module, (void)id;
  fputs("error: feature X is not supported\n", stderr);
  exit(EXIT_FAILURE);
}

/* Moves what lies from `from` on to `to`, which removes words or makes room. */
static void move_rest(Module *module, uint32_t *to, const uint32_t *from) {
  memmove(to, from, (size_t)(module->end - from) * sizeof *from);
  module->end += to - from;
}

static void drop_memory_model(Module *module, uint32_t id) {
  (void)id;
  FOR_EACH_INSTRUCTION(at, module) {
    if (opcode_of(at) == SpvOpMemoryModel) move_rest(module, at, at + length_of(at));
  }
}

/* Only atomics still reach buffers and images. Outputs get zero, as they must not
 * stay undefined. */
static void lose_stores(Module *module, uint32_t id) {
  (void)id;
  struct {
    bool is_buffer;
    uint32_t zero;
  } *pointers = calloc(module->words[BOUND_WORD], sizeof *pointers);
  assert(pointers);
  FOR_EACH_INSTRUCTION(at, module) {
    while (opcode_of(at) == SpvOpImageWrite ||
           (opcode_of(at) == SpvOpStore && pointers[at[1]].is_buffer)) {
      move_rest(module, at, at + length_of(at));
    }
    const SpvOp opcode = opcode_of(at);
    if (opcode == SpvOpStore && pointers[at[1]].zero) at[2] = pointers[at[1]].zero;
    if (opcode == SpvOpVariable || opcode == SpvOpAccessChain || opcode == SpvOpCopyObject ||
        opcode == SpvOpInBoundsAccessChain) {
      pointers[at[2]] = pointers[at[1]];
    }
    if (opcode != SpvOpTypePointer) continue;
    pointers[at[1]].is_buffer =
        at[2] == SpvStorageClassUniform || at[2] == SpvStorageClassStorageBuffer;
    if (at[2] != SpvStorageClassOutput) continue;
    pointers[at[1]].zero = module->words[BOUND_WORD]++;
    const uint32_t zero[] = {3 << SpvWordCountShift | SpvOpConstantNull, at[3],
                             pointers[at[1]].zero};
    move_rest(module, at + 7, at + 4);
    memcpy(at + 4, zero, sizeof zero);
  }
  free(pointers);
}

static void swap_opcode(Module *module, SpvOp from, SpvOp to) {
  FOR_EACH_INSTRUCTION(at, module) {
    if (opcode_of(at) == from) *at = (*at & ~(uint32_t)SpvOpCodeMask) | to;
  }
}

static void xor_as_or(Module *module, uint32_t id) {
  (void)id;
  swap_opcode(module, SpvOpBitwiseXor, SpvOpBitwiseOr);
}

static void subtract_as_add(Module *module, uint32_t id) {
  (void)id;
  swap_opcode(module, SpvOpISub, SpvOpIAdd);
}

static const struct {
  const char *name;
  SpvOp trigger;
  void (*strike)(Module *module, uint32_t id);
} faults[] = {
    {"crash-a", SpvOpAtomicXor, crash_writing},
    {"crash-b", SpvOpAtomicSMin, crash_reading},
    {"hang", SpvOpAtomicUMax, spin},
    {"invalid", SpvOpAtomicAnd, drop_memory_model},
    {"wrong", SpvOpAtomicISub, lose_stores},
    {"wrong-xor", SpvOpBitwiseXor, xor_as_or},
    {"wrong-subtract", SpvOpISub, subtract_as_add},
    {"reject", SpvOpAtomicIDecrement, reject},
    {"memory", SpvOpAtomicOr, eat_memory},
    {"assert", SpvOpAtomicUMin, fail_assertion},
    {"unsupported", SpvOpAtomicSMax, refuse},
    {"none", SpvOpMax, NULL},
};

static void give_up(const char *what, const char *why) {
  fprintf(stderr, "planted_target: %s: %s\n", what, why);
  exit(BAD_USAGE);
}

static void plant(const char *name, Module *module) {
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    if (strcmp(name, faults[i].name) != 0) continue;
    FOR_EACH_INSTRUCTION(at, module) {
      if (!length_of(at)) give_up("the module", "an instruction is empty");
      if (opcode_of(at) != faults[i].trigger) continue;
      faults[i].strike(module, at[2]);
      break;
    }
    return;
  }
  give_up(name, "no such fault");
}

int main(int count, char **arguments) {
  static uint32_t words[2 * MAX_WORDS];
  if (count != 3 && count != 4) give_up("usage", "FAULT,.. IN [OUT]");
  FILE *file = fopen(arguments[2], "rb");
  if (!file) give_up(arguments[2], "cannot read it");
  Module module = {words, words + fread(words, sizeof *words, MAX_WORDS, file)};
  fclose(file);
  if (words[0] != SpvMagicNumber) give_up(arguments[2], "not a binary module");
  for (char *name = strtok(arguments[1], ","); name; name = strtok(NULL, ",")) plant(name, &module);
  if (count == 3) return EXIT_SUCCESS;
  const size_t size = (size_t)(module.end - words);
  file = fopen(arguments[3], "wb");
  if (!file || fwrite(words, sizeof *words, size, file) != size || fclose(file) != 0) {
    give_up(arguments[3], "cannot write it");
  }
  return EXIT_SUCCESS;
}
