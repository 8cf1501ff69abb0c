/* Tests are slow and replays are fast. So the main pass spends about one test for each halving: it
 * finds the last step that matters by bisecting on the length of the prefix, keeps that step with
 * whatever it needs in order to apply, which replays alone can tell, and goes on before it. */
#include "fuzz/minimize/shrink.h"

#include "fuzz/engine/simplify_step.h"
#include "fuzz/minimize/reduce/reduce.h"
#include "transforms/donation/donor.h"

typedef struct {
  Shrinker *shrinker;
  Growth replayed;
  Steps candidate;
} ShrinkState;

static bool has_stopped(const ShrinkState *state) {
  return state->shrinker->best->rejected || tester_has_stopped(state->shrinker->tester);
}

static void replay(ShrinkState *state, Validation validation) {
  state->replayed.validation = validation;
  growth_restart(&state->replayed);
  growth_replay(&state->replayed, state->candidate.items, state->candidate.count);
  growth_finish(&state->replayed);
}

static size_t message_size(const Steps *steps) {
  size_t size = 0;
  FOR_EACH (StepMessage *const, step, *steps)
    size += protobuf_c_message_get_packed_size(&(*step)->base);
  return size;
}

static bool is_smaller(const Growth *a, const Growth *b) {
  if (a->steps.count != b->steps.count) return a->steps.count < b->steps.count;
  const uint32_t instructions[] = {instruction_count(&a->variant.module),
                                   instruction_count(&b->variant.module)};
  if (instructions[0] != instructions[1]) return instructions[0] < instructions[1];
  return message_size(&a->steps) < message_size(&b->steps);
}

static void adopt(ShrinkState *state) {
  Growth *best = state->shrinker->best;
  const Validation validation = best->validation;
  best->validation = state->replayed.rejected ? VALIDATE_FINAL : VALIDATE_NONE;
  growth_restart(best);
  growth_replay(best, state->replayed.steps.items, state->replayed.steps.count);
  growth_finish(best);
  best->validation = validation;
  if (!best->rejected && state->shrinker->improved) state->shrinker->improved(state->shrinker);
}

/* The test sees only valid modules. An invalid one is a bug, and ends the search. */
static Validation candidate_validation(const ShrinkState *state) {
  return state->shrinker->best->validation == VALIDATE_NONE ? VALIDATE_NONE : VALIDATE_FINAL;
}

static void announce(ShrinkState *state) {
  replay(state, candidate_validation(state));
  if (!state->replayed.rejected) tester_announce(state->shrinker->tester, &state->replayed.words);
}

/* Whether the candidate is interesting. If it is smaller too, it becomes the best. */
static bool test(ShrinkState *state) {
  if (has_stopped(state)) return false;
  replay(state, candidate_validation(state));
  const bool interesting =
      !state->replayed.rejected && is_interesting(state->shrinker->tester, &state->replayed.words);
  if (state->replayed.rejected ||
      (interesting && is_smaller(&state->replayed, state->shrinker->best))) {
    adopt(state);
  }
  return interesting;
}

/* Bisection. */

/* The steps that it started with, and those of them that it has decided to keep. */
typedef struct {
  Steps steps;
  bool *kept;
} StepSelection;

static void select_steps(ShrinkState *state, const StepSelection *selection, uint32_t prefix) {
  state->candidate.count = 0;
  for (uint32_t i = 0; i < selection->steps.count; i++) {
    if (i < prefix || selection->kept[i]) ARRAY_PUSH(state->candidate, selection->steps.items[i]);
  }
}

static bool kept_steps_apply(ShrinkState *state, const StepSelection *selection, uint32_t prefix) {
  select_steps(state, selection, prefix);
  replay(state, VALIDATE_NONE);
  FOR_EACH (const SkippedStep, skip, state->replayed.skipped) {
    if (skip->index >= prefix || selection->kept[skip->index]) return false;
  }
  return true;
}

/* Keeps the steps before `end` without which those that are kept would not apply. */
static void keep_prerequisites(ShrinkState *state, StepSelection *selection, uint32_t end) {
  /* Now and then a step of the prefix disables one that is kept. */
  if (!kept_steps_apply(state, selection, end)) return;
  while (end && !kept_steps_apply(state, selection, 0)) {
    uint32_t too_short = 0;
    while (end - too_short > 1) {
      const uint32_t middle = too_short + (end - too_short) / 2;
      if (kept_steps_apply(state, selection, middle)) {
        end = middle;
      } else {
        too_short = middle;
      }
    }
    selection->kept[--end] = true;
  }
}

/* Announces the midpoints that a bisection may come to, breadth first. */
static void announce_midpoints(ShrinkState *state, const StepSelection *selection, uint32_t low,
                               uint32_t high) {
  const uint32_t lookahead = tester_lookahead(state->shrinker->tester);
  for (uint32_t node = 1; lookahead > 1 && node <= lookahead; node++) {
    uint32_t from = low;
    uint32_t to = high;
    for (int bit = 30 - __builtin_clz(node); bit >= 0; bit--) {
      *(node >> bit & 1 ? &from : &to) = from + (to - from) / 2;
    }
    if (to - from < 2) continue;
    select_steps(state, selection, from + (to - from) / 2);
    announce(state);
  }
}

/* The kept steps are interesting with the first `enough` steps, and not alone. Returns the shortest
 * prefix that it finds to do. */
static uint32_t bisect(ShrinkState *state, const StepSelection *selection, uint32_t enough) {
  uint32_t too_short = 0;
  while (enough - too_short > 1 && !has_stopped(state)) {
    const uint32_t middle = too_short + (enough - too_short) / 2;
    announce_midpoints(state, selection, too_short, enough);
    select_steps(state, selection, middle);
    *(test(state) ? &enough : &too_short) = middle;
  }
  return enough;
}

static void bisect_for_needed_steps(ShrinkState *state) {
  StepSelection selection = {0};
  ARRAY_COPY(selection.steps, state->shrinker->best->steps);
  selection.kept = allocate(selection.steps.count, sizeof(bool));
  for (uint32_t prefix = selection.steps.count; prefix && !has_stopped(state);) {
    select_steps(state, &selection, 0);
    if (test(state)) break;
    prefix = bisect(state, &selection, prefix) - 1;
    selection.kept[prefix] = true;
    keep_prerequisites(state, &selection, prefix);
  }
  ARRAY_FREE(selection.steps);
  free(selection.kept);
}

/* Passes that try one small change after another. */

/* Sets the candidate to the best with the change of that number. False past the last. */
typedef bool ShrinkPass(ShrinkState *state, uint32_t number);

static bool delete_kind(ShrinkState *state, uint32_t number) {
  state->candidate.count = 0;
  FOR_EACH (StepMessage *const, step, state->shrinker->best->steps) {
    if (number >= KIND_COUNT || kind_of(*step) != &kinds[number]) {
      ARRAY_PUSH(state->candidate, *step);
    }
  }
  return number < KIND_COUNT;
}

static bool delete_from_end(ShrinkState *state, uint32_t number, bool with_dependants) {
  const Steps *steps = &state->shrinker->best->steps;
  Words deleted_tags = {0};
  state->candidate.count = 0;
  for (uint32_t i = 0; i < steps->count; i++) {
    bool deleted = i + number + 1 == steps->count;
    FOR_EACH (const uint32_t, tag, deleted_tags)
      deleted |= with_dependants && depends_on(steps->items[i], *tag);
    if (deleted) {
      ARRAY_PUSH(deleted_tags, tag_of(steps->items[i]));
    } else {
      ARRAY_PUSH(state->candidate, steps->items[i]);
    }
  }
  ARRAY_FREE(deleted_tags);
  return number < steps->count;
}

static bool delete_step(ShrinkState *state, uint32_t number) {
  return delete_from_end(state, number, false);
}

static bool delete_with_dependants(ShrinkState *state, uint32_t number) {
  return delete_from_end(state, number, true);
}

static bool delete_and_detach(ShrinkState *state, uint32_t number) {
  Growth *best = state->shrinker->best;
  if (!delete_step(state, number)) return false;
  const StepMessage *deleted = best->steps.items[best->steps.count - 1 - number];
  for (uint32_t i = 0; i < state->candidate.count; i++) {
    if (!depends_on(state->candidate.items[i], tag_of(deleted))) continue;
    const Steps earlier = {state->candidate.items, i};
    state->candidate.items[i] = detach_step(state->candidate.items[i], deleted, &earlier,
                                            &best->variant, state->shrinker->arena);
  }
  return true;
}

static bool simplify(ShrinkState *state, uint32_t number) {
  ARRAY_COPY(state->candidate, state->shrinker->best->steps);
  FOR_EACH (StepMessage *, step, state->candidate) {
    const uint32_t count = count_simplifications(*step);
    if (number < count) {
      *step = simplify_step(*step, number, state->shrinker->arena);
      return true;
    }
    number -= count;
  }
  return false;
}

static bool is_promising(ShrinkState *state, ShrinkPass *pass) {
  replay(state, VALIDATE_NONE);
  /* A simplification that disables a step is a deletion, which has a pass of its own. */
  return is_smaller(&state->replayed, state->shrinker->best) &&
         (pass != simplify || !state->replayed.skipped.count);
}

static void announce_changes(ShrinkState *state, ShrinkPass *pass, uint32_t number) {
  const uint32_t lookahead = tester_lookahead(state->shrinker->tester);
  for (uint32_t announced = 0; lookahead > 1 && announced < lookahead && pass(state, number++);) {
    if (!is_promising(state, pass)) continue;
    announce(state);
    announced++;
  }
}

static bool run_pass(ShrinkState *state, ShrinkPass *pass) {
  bool improved = false;
  for (uint32_t number = 0; !has_stopped(state) && pass(state, number);) {
    if (is_promising(state, pass)) {
      announce_changes(state, pass, number);
      pass(state, number);
      if (test(state)) {
        improved = true;
        continue;
      }
    }
    number++;
  }
  return improved;
}

/* Donated code. The reducer's test is in this process, and asks ours about the whole variant. */

typedef struct {
  ShrinkState *state;
  Steps steps;
  uint32_t position; /* Of the donation. */
} DonorSearch;

static Answer judge_donor(void *context, const Words *donor, Error *error) {
  const DonorSearch *search = context;
  ShrinkState *state = search->state;
  Arena *arena = state->shrinker->arena;
  const Arena mark = *arena;
  StepMessage *step = message_copy(&search->steps.items[search->position]->base, arena);
  store_donor(step->donate_function, donor, arena);
  ARRAY_COPY(state->candidate, search->steps);
  state->candidate.items[search->position] = step;
  replay(state, VALIDATE_NONE);
  /* Deleting steps is for the other passes. */
  const bool interesting = !state->replayed.skipped.count && test(state);
  if (has_stopped(state)) {
    error_set(error, "shrinking has stopped");
    return ANSWER_FAILED;
  }
  if (!interesting) arena_rewind(arena, mark);
  return interesting ? ANSWER_YES : ANSWER_NO;
}

static void reduce_donor(ShrinkState *state, uint32_t position) {
  Growth *best = state->shrinker->best;
  DonorSearch search = {state, .position = position};
  Module donor;
  Error error;
  if (!read_donor(&best->variant, best->steps.items[position]->donate_function, &donor)) return;
  ARRAY_COPY(search.steps, best->steps);
  Reducer reducer = {
      tester_create((TestOptions){.predicate = judge_donor, .context = &search}, &error)};
  if (reducer.tester) {
    reduce(&reducer, &donor);
    tester_free(reducer.tester);
  }
  ARRAY_FREE(reducer.best);
  ARRAY_FREE(search.steps);
  module_free(&donor);
}

static bool reduce_donors(ShrinkState *state) {
  const Steps *steps = &state->shrinker->best->steps;
  const size_t size = message_size(steps);
  for (uint32_t i = 0; i < steps->count && !has_stopped(state); i++) {
    if (kind_of(steps->items[i]) == &kinds[KIND_DonateFunction]) reduce_donor(state, i);
  }
  return message_size(steps) != size;
}

static ShrinkState start_state(Shrinker *shrinker) {
  ShrinkState state = {shrinker};
  growth_init(&state.replayed, shrinker->best->seed, VALIDATE_NONE);
  return state;
}

static void free_state(ShrinkState *state) {
  growth_free(&state->replayed);
  ARRAY_FREE(state->candidate);
}

void shrink(Shrinker *shrinker) {
  static ShrinkPass *const passes[] = {delete_kind, delete_with_dependants, delete_step,
                                       delete_and_detach, simplify};
  ShrinkState state = start_state(shrinker);
  bisect_for_needed_steps(&state);
  for (bool improved = true; improved;) {
    improved = false;
    for (size_t i = 0; i < LENGTH(passes); i++) improved |= run_pass(&state, passes[i]);
    improved = improved || reduce_donors(&state);
  }
  free_state(&state);
}

bool find_nearest_passing(Shrinker *shrinker, Growth *passing) {
  ShrinkState state = start_state(shrinker);
  uint32_t most_steps = 0;
  uint32_t nearest = 0;
  uint32_t most_instructions = 0;
  for (uint32_t number = 0; delete_step(&state, number); number++) {
    replay(&state, VALIDATE_NONE);
    const uint32_t instructions = instruction_count(&state.replayed.variant.module);
    if (pair_key(state.replayed.steps.count, instructions) <=
        pair_key(most_steps, most_instructions)) {
      continue;
    }
    most_steps = state.replayed.steps.count;
    most_instructions = instructions;
    nearest = number;
  }
  const bool found = delete_step(&state, nearest);
  growth_restart(passing);
  growth_replay(passing, state.candidate.items, state.candidate.count);
  free_state(&state);
  return growth_finish(passing) && found;
}
