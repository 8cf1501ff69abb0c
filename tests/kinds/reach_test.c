/* Every kind fires regularly in default runs, and applies to live seed code if its
 * nature allows. */
#include <stdio.h>

#include "fuzz/engine/builtin_seeds.h"
#include "tests/support/fixture.h"
#include "tests/support/specimen.h"

enum { STEPS = 100, VARIANTS_OF_A_SEED = 8, REGULAR_PERCENT = 5 };

/* These need what few seeds have. */
static const bool is_rare[KIND_COUNT] = {
    [KIND_AddCapability] = true,        [KIND_AddImageAtomic] = true,
    [KIND_AddWideOrFloatAtomic] = true, [KIND_TrimCapabilities] = true,
    [KIND_SelectPointer] = true,        [KIND_WrapKill] = true,
    [KIND_RoutePointer] = true,         [KIND_StepPointer] = true,
    [KIND_CastPointer] = true,          [KIND_AddPhysicalAccess] = true,
    [KIND_DescribeSource] = true,
};

/* These work on dead code, on irrelevant values or memory, on live-safe functions, or only on
 * request. */
static const bool needs_preparation[KIND_COUNT] = {
    [KIND_AddCapability] = true,
    [KIND_AddAtomicLoad] = true,
    [KIND_AddAtomicStore] = true,
    [KIND_AddAtomicRmw] = true,
    [KIND_AddControlBarrier] = true,
    [KIND_AddImageAtomic] = true,
    [KIND_AddWideOrFloatAtomic] = true,
    [KIND_AddStore] = true,
    [KIND_ReplaceIrrelevantId] = true,
    [KIND_EndDeadBlock] = true,
    [KIND_AddCall] = true,
    [KIND_AddCopyMemory] = true,
    [KIND_AddOperation] = true,
    [KIND_AddPhysicalAccess] = true,
};

static void test_every_kind_fires_regularly(void **state) {
  (void)state;
  size_t variants[KIND_COUNT] = {0};
  size_t total = 0;
  for (size_t seed = 0; seed < builtin_seed_count; seed++) {
    Specimen specimen;
    specimen_init(&specimen, builtin_seeds[seed].name, false);
    for (size_t round = 0; round < VARIANTS_OF_A_SEED; round++) {
      KindCounts counts = {0};
      specimen_grow(&specimen, (GenerateOptions){total++, STEPS}, &counts);
      for (size_t i = 0; i < KIND_COUNT; i++) variants[i] += counts.successes[i] != 0;
    }
    specimen_free(&specimen);
  }
  bool regular = true;
  for (size_t i = 0; i < KIND_COUNT; i++) {
    const size_t least = i == KIND_AddCapability ? 0
                         : is_rare[i]            ? 1
                                                 : total * REGULAR_PERCENT / 100;
    if (variants[i] >= least) continue;
    printf("%s is in %zu of %zu variants\n", kinds[i].name, variants[i], total);
    regular = false;
  }
  assert_true(regular);
}

/* A seed without facts has nothing but live code. */
static void test_kinds_apply_to_bare_seeds(void **state) {
  (void)state;
  KindCounts counts = {0};
  for (size_t seed = 0; seed < builtin_seed_count; seed++) {
    Specimen specimen;
    specimen_init(&specimen, builtin_seeds[seed].name, true);
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
      if (counts.successes[kind] || needs_preparation[kind]) continue;
      GenerateOptions options = {seed, 1};
      for (size_t i = 0; i < KIND_COUNT; i++) options.excluded[i] = i != kind;
      specimen_grow(&specimen, options, &counts);
    }
    specimen_free(&specimen);
  }
  bool all = true;
  for (size_t i = 0; i < KIND_COUNT; i++) {
    if (counts.successes[i] || needs_preparation[i]) continue;
    printf("%s applies to no bare seed\n", kinds[i].name);
    all = false;
  }
  assert_true(all);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_kind_fires_regularly),
                                     cmocka_unit_test(test_kinds_apply_to_bare_seeds)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
