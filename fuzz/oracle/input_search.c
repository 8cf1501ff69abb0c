#include "fuzz/oracle/input_search.h"

#include <math.h>

#include "fuzz/oracle/candidate_inputs.h"
#include "ir/calls.h"
#include "ir/cfg.h"

enum { MOST_CANDIDATES = 64, FEWEST_USEFUL = 4, WORK_OF_TRANSLATING = 16, WORK_OF_BOUNDS = 4 };
/* In instructions. A seed that has no useful set yet is worth more. */
enum { USUAL_WORK = 2000000, UTMOST_WORK = 16000000, BUDGET_FACTOR = 8, BUDGET_SLACK = 200000 };

typedef struct {
  uint32_t number; /* 0 for the given set. */
  bool *has_run;   /* As in a Profile. */
  uint64_t work;
  double bounded_share; /* Of its outputs; 1 until it is measured. */
  bool is_measured, is_taken;
} Candidate;

typedef struct {
  const Variant *seed;
  const Inputs *given;
  InputHints hints;
  Words labels;            /* The handles of the blocks that entry points can reach. */
  ARRAY(Candidate) useful; /* Defined, and with outputs. */
  bool *is_covered;        /* By handle. */
  uint64_t work, budget;
  bool has_seen_order_dependence;
  InputSearch result;
} Search;

static const Inputs derived_inputs;

static Words reachable_labels(const Module *module) {
  Words labels = {0};
  FOR_EACH_IN_SECTION (at, module, SECTION_FUNCTIONS) {
    if (opcode_at(module, at) != SpvOpLabel) continue;
    if (callers_of(module, instruction_at(module, at)->function)->entry_points.count &&
        is_reachable(block_of(module, result_at(module, at)))) {
      ARRAY_PUSH(labels, at);
    }
  }
  return labels;
}

/* `except` may be null. */
static uint32_t count_blocks(const Search *search, const bool *has_run, const bool *except) {
  uint32_t count = 0;
  FOR_EACH (const Handle, at, search->labels) count += has_run[*at] && !(except && except[*at]);
  return count;
}

static void cover(Search *search, const Candidate *candidate) {
  FOR_EACH (const Handle, at, search->labels) search->is_covered[*at] |= candidate->has_run[*at];
}

static bool has_outputs(const Expectation *expectation) {
  for (uint32_t i = 0; i < expectation->run_count; i++) {
    FOR_EACH (const Output, output, expectation->runs[i].outcome.outputs) {
      if (!output->irrelevant) return true;
    }
  }
  return false;
}

/* Such as a stage that the interpreter lacks. */
static bool cannot_start(const Expectation *expectation) {
  for (uint32_t i = 0; i < expectation->run_count; i++) {
    const Outcome *outcome = &expectation->runs[i].outcome;
    if (outcome->verdict && !outcome->executed) return true;
  }
  return !expectation->run_count;
}

static void run_candidate(const Search *search, uint32_t number, uint64_t budget, Profile *profile,
                          Expectation *expectation) {
  Inputs inputs = number ? candidate_inputs(&search->hints, search->given, number)
                         : borrow_inputs(search->given);
  expectation_init_profiled(expectation, search->seed, &inputs, budget, profile);
  inputs_free(&inputs);
}

/* False if no other candidate is worth trying. */
static bool try_candidate(Search *search, uint32_t number) {
  const uint32_t size = search->seed->module.instructions.count;
  Profile profile = {allocate(size, sizeof(bool)), (uint64_t)size * WORK_OF_TRANSLATING};
  Expectation expectation;
  run_candidate(search, number, search->budget, &profile, &expectation);
  search->work += profile.work;
  search->result.tried++;
  search->has_seen_order_dependence |= expectation.status == SEED_ORDER_DEPENDENT;
  const bool is_defined = expectation.status == SEED_DEFINED;
  const Candidate candidate = {number, profile.has_run, profile.work, 1};
  if (!number && is_defined) {
    search->result.blocks_of_given = count_blocks(search, profile.has_run, NULL);
  }
  if (is_defined && has_outputs(&expectation)) {
    /* Every variant runs on each set, so the later ones must not be much slower than the first. */
    if (!search->useful.count) {
      search->budget = MIN(search->budget, profile.work * BUDGET_FACTOR + BUDGET_SLACK);
    }
    ARRAY_PUSH(search->useful, candidate);
    cover(search, &candidate);
  } else {
    free(profile.has_run);
  }
  /* What is wrong with the user's set is for the user to hear, and not to be searched away. */
  const bool goes_on =
      number || (!cannot_start(&expectation) && (is_defined || search->given == &derived_inputs));
  expectation_free(&expectation);
  return goes_on && !search->has_seen_order_dependence;
}

static bool has_searched_enough(const Search *search) {
  return search->work >= (search->useful.count ? USUAL_WORK : UTMOST_WORK) ||
         (search->useful.count >= FEWEST_USEFUL &&
          count_blocks(search, search->is_covered, NULL) == search->labels.count);
}

static void measure(Search *search, Candidate *candidate) {
  candidate->is_measured = true;
  const uint64_t work = candidate->work * WORK_OF_BOUNDS;
  if (work > USUAL_WORK || search->work > UTMOST_WORK) return;
  search->work += work;
  Expectation expectation;
  run_candidate(search, candidate->number, SET_BUDGET, NULL, &expectation);
  uint32_t outputs = 0;
  uint32_t bounded = 0;
  for (uint32_t i = 0; i < expectation.run_count; i++) {
    const Bounds *bounds = bounds_of(&expectation.runs[i]);
    if (bounds->unbounded || !bounds->runs.count) continue;
    FOR_EACH (const Output, output, bounds->runs.items[0].outputs) {
      outputs += !output->irrelevant;
      bounded += !output->irrelevant && isfinite(output->error);
    }
  }
  candidate->bounded_share = (double)bounded / MAX(outputs, 1U);
  expectation_free(&expectation);
}

/* An output without a bound can show no wrong result, so blocks that lead only to such count less.
 */
static double merit_of(const Search *search, const Candidate *candidate) {
  const double gain = count_blocks(search, candidate->has_run, search->is_covered);
  const double share =
      count_blocks(search, candidate->has_run, NULL) / (search->labels.count + 1.0);
  return (gain + share / 8) * (1 + 7 * candidate->bounded_share);
}

/* Bounds are dear, so they are measured only for one that would win if all its were finite. */
static Candidate *best_candidate(Search *search) {
  for (;;) {
    Candidate *best = NULL;
    FOR_EACH (Candidate, candidate, search->useful) {
      if (candidate->is_taken) continue;
      if (!best || merit_of(search, candidate) > merit_of(search, best)) best = candidate;
    }
    if (!best || best->is_measured) return best;
    measure(search, best);
  }
}

static void take(Search *search, Candidate *candidate) {
  InputSearch *result = &search->result;
  const uint32_t blocks = count_blocks(search, candidate->has_run, NULL);
  if (blocks > result->blocks_of_best) {
    result->blocks_of_best = blocks;
    result->best = candidate->number;
  }
  candidate->is_taken = true;
  cover(search, candidate);
}

/* A seed gets two sets if it can, and more while they add blocks. */
static void choose_sets(Search *search) {
  FOR_EACH (const Handle, at, search->labels) search->is_covered[*at] = false;
  uint32_t taken = search->useful.count && !search->useful.items[0].number;
  if (taken) take(search, &search->useful.items[0]);
  /* The interpreter only samples orders. Where they matter on one set, another on which they seem
   * not to may just have values that hide it. */
  for (uint32_t i = 0; i < MAX_FOUND_SETS && !search->has_seen_order_dependence; i++, taken++) {
    Candidate *best = best_candidate(search);
    if (!best || (taken >= 2 && !count_blocks(search, best->has_run, search->is_covered))) break;
    take(search, best);
    search->result.found.numbers[i] = (uint8_t)best->number;
  }
}

InputSearch search_inputs(const Variant *seed, const Inputs *given) {
  const Module *module = &seed->module;
  Search search = {seed,
                   given ? given : &derived_inputs,
                   gather_hints(module),
                   reachable_labels(module),
                   .is_covered = allocate(module->instructions.count, sizeof(bool)),
                   .budget = SET_BUDGET};
  for (uint32_t number = 0; number <= MOST_CANDIDATES; number++) {
    if (!try_candidate(&search, number) || has_searched_enough(&search)) break;
  }
  choose_sets(&search);
  InputSearch result = search.result;
  result.blocks = search.labels.count;
  if (!result.best) result.blocks_of_best = result.blocks_of_given;
  result.blocks_of_all =
      MAX(count_blocks(&search, search.is_covered, NULL), result.blocks_of_given);
  FOR_EACH (Candidate, candidate, search.useful) free(candidate->has_run);
  ARRAY_FREE(search.useful);
  ARRAY_FREE(search.labels);
  free(search.is_covered);
  hints_free(&search.hints);
  return result;
}

void input_sets_init(InputSets *sets, const Variant *seed, const Inputs *given, FoundSets found,
                     uint64_t budget) {
  if (!given) given = &derived_inputs;
  if (!budget) budget = SET_BUDGET;
  *sets = (InputSets){0};
  expectation_init_on(sets->items, seed, given, budget);
  sets->count = sets->items->status == SEED_DEFINED;
  if (found.bits) {
    InputHints hints = gather_hints(&seed->module);
    for (uint32_t i = 0; i < MAX_FOUND_SETS && found.numbers[i]; i++) {
      Expectation *next = &sets->items[sets->count];
      Inputs inputs = candidate_inputs(&hints, given, found.numbers[i]);
      expectation_free(next);
      expectation_init_on(next, seed, &inputs, SET_BUDGET);
      /* It may not be, if the seed's files have changed since the search. */
      sets->count += next->status == SEED_DEFINED;
      inputs_free(&inputs);
    }
    hints_free(&hints);
  }
  sets->count = MAX(sets->count, 1U);
}

void input_sets_free(InputSets *sets) {
  for (size_t i = 0; i < LENGTH(sets->items); i++) expectation_free(&sets->items[i]);
  sets->count = 0;
}
