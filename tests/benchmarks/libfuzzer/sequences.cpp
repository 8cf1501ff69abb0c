/* Linked around the ready spirv-opt harness, with --wrap, to count its inputs. If
 * $BENCHMARK_UNGUIDED names a folder of seeds, each input is made afresh from one of them, whatever
 * the coverage. With $BENCHMARK_WALK too, the mutator is given its own last output instead, and
 * now and then a seed. */
#include <spvmorph.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "fuzz/api/libfuzzer/libfuzzer.h"
#include "tally.h"

enum { UNGUIDED_STEPS = 200, MEAN_WALK = 10 };

decltype(spvmorph_libfuzzer_test) real_test __asm__("__real_spvmorph_libfuzzer_test");
decltype(spvmorph_libfuzzer_test) counted_test __asm__("__wrap_spvmorph_libfuzzer_test");
decltype(spvmorph_libfuzzer_mutate) real_mutate __asm__("__real_spvmorph_libfuzzer_mutate");
decltype(spvmorph_libfuzzer_mutate) mutate_or_not __asm__("__wrap_spvmorph_libfuzzer_mutate");

static void count_and_optimize(const SpvmorphVariant *variant) {
  tally()->optimized++;
  spvmorph_test(variant);
}

void counted_test(void (*)(const SpvmorphVariant *), const uint8_t *bytes, size_t size) {
  /* libFuzzer opens each run with an empty input of its own. */
  tally()->inputs += size != 0;
  real_test(count_and_optimize, bytes, size);
}

static std::vector<std::string> read_seeds(const char *folder) {
  std::vector<std::string> seeds;
  for (const auto &entry : std::filesystem::directory_iterator(folder)) {
    std::ifstream file(entry.path(), std::ios::binary);
    seeds.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  return seeds;
}

static size_t walk(const std::string &seed, uint8_t *output, size_t max_size,
                   unsigned random_seed) {
  static std::vector<uint8_t> last;
  if (last.empty() || (random_seed >> 16) % MEAN_WALK == 0) last.assign(seed.begin(), seed.end());
  const size_t size =
      real_mutate(last.data(), last.size(), nullptr, 0, output, max_size, random_seed);
  last.assign(output, output + size);
  return size;
}

size_t mutate_or_not(const uint8_t *bytes, size_t size, const uint8_t *donor, size_t donor_size,
                     uint8_t *output, size_t max_size, unsigned random_seed) {
  static const char *const folder = getenv("BENCHMARK_UNGUIDED");
  if (!folder) return real_mutate(bytes, size, donor, donor_size, output, max_size, random_seed);
  static const std::vector<std::string> seeds = read_seeds(folder);
  const std::string &seed = seeds[random_seed % seeds.size()];
  if (getenv("BENCHMARK_WALK")) return walk(seed, output, max_size, random_seed);
  SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
  options.seed = random_seed;
  options.steps = UNGUIDED_STEPS;
  SpvmorphVariant *variant = spvmorph_fuzz(seed.data(), seed.size(), &options, nullptr);
  size_t length = 0;
  const uint8_t *sequence = variant ? spvmorph_sequence(variant, &length) : nullptr;
  if (length > max_size) length = 0;
  if (length) memcpy(output, sequence, length);
  spvmorph_free(variant);
  return length;
}
