/* What the search for inputs gains and costs, on the built-in seeds and on the modules under
 * $SPVMORPH_APPS that the interpreter has the stage of. With --verbose, a line for each seed. */
#include <stdio.h>
#include <time.h>

#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/generate.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/oracle/input_search.h"
#include "tests/support/harness.h"
#include "tests/support/seeds.h"

enum { ROUND_STEPS = 50 };

typedef struct {
  uint32_t seeds, defined_before, defined_after, sets, blocks, blocks_before, blocks_after;
  double searching, growing;
} Totals;

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

/* A round's own work: growing a variant, and comparing it on each set. */
static void play_round(const Variant *seed, InputSets *sets) {
  Growth growth;
  Arena arena = {0};
  KindCounts counts = {0};
  Text explanation = {0};
  growth_init(&growth, seed, VALIDATE_STEP);
  generate(&growth, &(GenerateOptions){.random_seed = 1, .steps = ROUND_STEPS}, &arena, &counts);
  for (uint32_t i = 0; i < sets->count; i++) {
    check_variant(&sets->items[i], &growth.variant, &explanation);
  }
  ARRAY_FREE(explanation);
  growth_free(&growth);
  arena_free(&arena);
}

static void measure(const char *path, const Variant *seed, bool is_verbose, Totals *totals) {
  Expectation derived;
  InputSets sets;
  expectation_init(&derived, seed);
  const double started = cpu_seconds();
  const InputSearch search = search_inputs(seed, NULL);
  const double searched = cpu_seconds();
  input_sets_init(&sets, seed, NULL, search.found, 0);
  play_round(seed, &sets);
  const bool is_defined = sets.items->status == SEED_DEFINED;
  totals->growing += cpu_seconds() - searched;
  totals->searching += searched - started;
  totals->seeds++;
  totals->defined_before += derived.status == SEED_DEFINED;
  totals->defined_after += is_defined;
  totals->sets += is_defined ? sets.count : 0;
  totals->blocks += search.blocks;
  totals->blocks_before += search.blocks_of_given;
  totals->blocks_after += search.blocks_of_all;
  if (is_verbose || !is_defined) {
    printf("%s: %u, then %u of %u blocks; %u tried, %u kept, %.0f ms %s\n", path,
           search.blocks_of_given, search.blocks_of_all, search.blocks, search.tried, sets.count,
           1000 * (searched - started), sets.items->reason.message);
  }
  input_sets_free(&sets);
  expectation_free(&derived);
}

static bool has_modelled_stages(const Module *module) {
  FOR_EACH_IN_SECTION (at, module, SECTION_ENTRY_POINTS) {
    const uint32_t model = operand_at(module, at, 0);
    if (model != SpvExecutionModelGLCompute && model != SpvExecutionModelVertex &&
        model != SpvExecutionModelFragment) {
      return false;
    }
  }
  return true;
}

static void report(const char *name, const Totals *totals) {
  if (!totals->seeds) return;
  printf(
      "%s: %u seeds; %u defined before, %u after, with %.1f sets each; %.0f%% of blocks before, "
      "%.0f%% after; a search takes %.0f ms, or %.2f rounds\n",
      name, totals->seeds, totals->defined_before, totals->defined_after,
      (double)totals->sets / MAX(totals->defined_after, 1U),
      100.0 * totals->blocks_before / totals->blocks, 100.0 * totals->blocks_after / totals->blocks,
      1000 * totals->searching / totals->seeds, totals->searching / totals->growing);
}

int main(int count, char **arguments) {
  (void)count;
  bool is_verbose = false;
  parse_flags(arguments, (const Flag[]){{"--verbose", .present = &is_verbose}, {0}});
  const char *applications = getenv("SPVMORPH_APPS");
  Totals totals[2] = {0};
  Strings paths = list_seeds();
  FOR_EACH (char *const, path, paths) {
    const bool is_application = applications && *applications && starts_with(*path, applications);
    if (!is_application && !starts_with(*path, BUILTIN_PREFIX)) continue;
    Sequence sequence = {0};
    Variant seed = {0};
    Text warnings = {0};
    Error error;
    if (!load_seed(&sequence, *path, NULL, &error) ||
        !sequence_start(&sequence, &seed, &warnings, &error)) {
      printf("%s\n", error.message);
    } else if (has_modelled_stages(&seed.module)) {
      measure(*path, &seed, is_verbose, &totals[is_application]);
    }
    ARRAY_FREE(warnings);
    variant_free(&seed);
    sequence_free(&sequence);
  }
  free_paths(&paths);
  report("built-in", &totals[0]);
  report("applications", &totals[1]);
  return 0;
}
