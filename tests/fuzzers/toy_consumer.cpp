/* A consumer that has the fault named by $TOY_FAULT, on modules of more than $TOY_WORDS words. */
#include <spvmorph.h>

#include <algorithm>
#include <cassert>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

enum { HEADER_WORDS = 5, OP_I_ADD = 128, OP_I_SUB = 130, DONORS_MARK = 0x5EED1234 };

static int descend(int depth) { return depth < 0 ? 0 : 1 + descend(depth + 1); }

static void write_to(volatile int *place) { *place = 1; }

static void leak_and_abort(size_t size) {
  if (malloc(size)) abort();
}

/* glibc follows a free block's links while it holds its lock. */
static void crash_in_malloc() {
  enum { LARGE = 8192 };
  void *blocks[3];
  for (void *&block : blocks) block = malloc(LARGE);
  free(blocks[1]);
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): that is the fault. */
  memset(blocks[1], 1, 2 * sizeof(void *));
  free(malloc(LARGE + LARGE));
}

void commit_fault(const std::string &fault, size_t size) {
  assert(fault != "assertion");
  if (fault == "abort") abort();
  if (fault == "exception") throw std::out_of_range("no such id");
  if (fault == "segfault") write_to(nullptr);
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is the fault. */
  if (fault == "wild-call") reinterpret_cast<void (*)()>(size & 1)();
  if (fault == "recursion") descend(0);
  if (fault == "in-malloc") crash_in_malloc();
  if (fault == "trap") __builtin_trap();
  if (fault == "overflow") memset(malloc(size), 0, size + 1);
  if (fault == "leak") leak_and_abort(size);
  if (fault == "message") spvmorph_fail(("cannot lower %" + std::to_string(size)).c_str());
}

const char *const *spvmorph_recipe_words(void) {
  static const char *const words[] = {"--fold", "--unroll", nullptr};
  return strcmp(getenv("TOY_FAULT"), "recipe") == 0 ? words : nullptr;
}

void spvmorph_test(const SpvmorphVariant *variant) {
  static const char *const mixture[] = {"exception", "assertion", "abort", "segfault"};
  size_t count = 0;
  const uint32_t *words = spvmorph_words(variant, &count);
  std::string fault = count > std::stoul(getenv("TOY_WORDS")) ? getenv("TOY_FAULT") : "";
  if (fault == "mixture") fault = mixture[count % 4];
  if (fault == "donated" && std::count(words, words + count, DONORS_MARK)) abort();
  size_t length = 0;
  const char *const *recipe = spvmorph_recipe(variant, &length);
  if (length && strcmp(recipe[0], "--unroll") == 0) {
    fputs("toy: cannot unroll\n", stderr);
    spvmorph_fail("unrolling came first");
  }
  commit_fault(fault, count);
  std::vector<uint32_t> output(words, words + count - (fault == "invalid"));
  for (size_t at = HEADER_WORDS; at < output.size(); at += output[at] >> 16) {
    if (fault == "wrong" && (output[at] & 0xFFFF) == OP_I_ADD) output[at] += OP_I_SUB - OP_I_ADD;
  }
  if (fault == "invalid" || fault == "wrong") spvmorph_check(variant, output.data(), output.size());
}
