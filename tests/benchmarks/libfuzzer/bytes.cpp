/* libFuzzer's own mutations of a module's bytes. As in SPIRV-Tools' fuzzers, the instrumented
 * validator stands before the optimizer. It has the most lenient environment. */
#include <spvmorph.h>

#include <cstring>

#include "fuzz/api/libfuzzer/libfuzzer.h"
#include "fuzz/harnesses/optimize.h"
#include "tally.h"

static void test_bytes(const uint8_t *bytes, size_t size) {
  std::vector<uint32_t> words(size / 4);
  std::string complaint;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  tools.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                               const char *text) { complaint = text; });
  if (words.empty()) return;
  memcpy(words.data(), bytes, words.size() * 4);
  if (!tools.Validate(words)) return;
  tally()->optimized++;
  for (const char *flag : {"-O", "-Os"}) {
    std::vector<uint32_t> output;
    std::string errors;
    if (optimize(SPV_ENV_UNIVERSAL_1_6, {flag}, words.data(), words.size(), &output, &errors) &&
        !tools.Validate(output)) {
      spvmorph_fail(("invalid output: " + complaint).c_str());
    }
  }
}

/* NOLINTNEXTLINE(readability-identifier-naming): not our name. */
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  tally()->inputs++;
  spvmorph_libfuzzer_guard(test_bytes, bytes, size);
  return 0;
}
