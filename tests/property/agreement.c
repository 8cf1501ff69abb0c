/* Gives --target each seed as it is, on each of its sets of inputs, and holds the results against
 * the interpreter's. A driver runs only those that are defined and end, and compiles the others, so
 * this suits a GPU that others need. --from keeps the seeds that have some text in their path. */
#include <stdio.h>

#include "fuzz/engine/sequence_files.h"
#include "fuzz/targets/execution.h"
#include "tests/support/harness.h"
#include "tests/support/seeds.h"

enum { RESULT_TYPES = RESULT_WRONG_RESULT + 1, LONGEST_DETAIL = 1500 };

typedef struct {
  Target target;
  Workspace workspace;
  uint32_t results[RESULT_TYPES], compared;
} Soak;

static bool test_seed(Soak *soak, const Sequence *sequence, const Variant *seed, Error *error) {
  InputSets sets;
  input_sets_init(&sets, seed, NULL, search_inputs(seed, NULL).found, 0);
  const TestSetup setup = {&soak->workspace,
                           {DEFAULT_TARGET_SECONDS, DEFAULT_TARGET_MEGABYTES},
                           sets.items,
                           .sets = &sets};
  Result result = {0};
  const bool ran = test_module(&setup, &soak->target, soak->target.recipes.items[0],
                               &sequence->seed, &result, error);
  soak->results[result.type] += ran;
  soak->compared += result.was_compared;
  if (result.type != RESULT_PASSED) {
    printf("%s: %s: %s\n%.*s", result_name(result.type), sequence->seed_source,
           result.signature.text, is_failure(result.type) ? LONGEST_DETAIL : 0,
           text_string(&result.actual));
    fflush(stdout);
  }
  result_free(&result);
  input_sets_free(&sets);
  return ran;
}

static bool test_path(Soak *soak, const char *path, Error *error) {
  Sequence sequence = {0};
  Variant seed = {0};
  Text warnings = {0};
  const bool ran = load_seed(&sequence, path, NULL, error) &&
                   sequence_start(&sequence, &seed, &warnings, error) &&
                   test_seed(soak, &sequence, &seed, error);
  ARRAY_FREE(warnings);
  variant_free(&seed);
  sequence_free(&sequence);
  return ran;
}

static bool report(const Soak *soak) {
  uint32_t failures = 0;
  printf("%s: %u compared", soak->target.version, soak->compared);
  for (TestStatus type = 0; type <= RESULT_WRONG_RESULT; type++) {
    printf(", %u %s", soak->results[type], result_name(type));
    if (is_failure(type)) failures += soak->results[type];
  }
  printf("\n");
  return soak->compared && !failures;
}

int main(int count, char **arguments) {
  (void)count;
  const char *target = "vulkan";
  const char *from = "";
  parse_flags(arguments,
              (const Flag[]){{"--target", .text = &target}, {"--from", .text = &from}, {0}});
  Soak soak = {0};
  Error error;
  Strings paths = list_seeds();
  bool ran = target_open(&soak.target, target, &error) && workspace_open(&soak.workspace, &error);
  FOR_EACH (char *const, path, paths) {
    if (ran && strstr(*path, from)) ran = test_path(&soak, *path, &error);
  }
  if (!ran) fprintf(stderr, "%s\n", error.message);
  const int status = ran ? !report(&soak) : 2;
  free_paths(&paths);
  workspace_close(&soak.workspace);
  target_close(&soak.target);
  return status;
}
