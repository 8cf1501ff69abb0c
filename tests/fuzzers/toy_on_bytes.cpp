/* A harness for libFuzzer's own mutator. An input is the name of a fault. */
#include <string>

#include "fuzz/api/libfuzzer/libfuzzer.h"

void commit_fault(const std::string &fault, size_t size);

static void consume(const uint8_t *bytes, size_t size) {
  commit_fault(std::string(bytes, bytes + size), size);
}

/* NOLINTNEXTLINE(readability-identifier-naming, bugprone-reserved-identifier): not our name. */
extern "C" int __lsan_is_turned_off(void) { return spvmorph_libfuzzer_has_jumped(); }

/* NOLINTNEXTLINE(readability-identifier-naming): not our name. */
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  spvmorph_libfuzzer_guard(consume, bytes, size);
  return 0;
}
