/* Counts in the file $BENCHMARK_TALLY, which outlives a crash. */
#ifndef SPVMORPH_TESTS_BENCHMARKS_LIBFUZZER_TALLY_H
#define SPVMORPH_TESTS_BENCHMARKS_LIBFUZZER_TALLY_H

#include <fcntl.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

struct Tally {
  uint64_t inputs, optimized;
};

inline Tally *tally() {
  static Tally unseen;
  static const char *const path = getenv("BENCHMARK_TALLY");
  static void *const shared =
      path ? mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0)
           : &unseen;
  return static_cast<Tally *>(shared);
}

#endif
