/* Tests are slow, and edits and validation are fast. So the reducer makes a batch of edits at once,
 * leaves out those that the validator rejects before it runs the test, and bisects to the first
 * edit that makes the module uninteresting. */
#include "fuzz/minimize/reduce/reduce.h"

#include <string.h>

#include "fuzz/engine/sequence.h"
#include "fuzz/minimize/reduce/construct_rules.h"
#include "fuzz/minimize/reduce/latent_ub.h"
#include "fuzz/minimize/reduce/passes.h"
#include "fuzz/minimize/reduce/string_operands.h"
#include "fuzz/minimize/reduce/sweep.h"
#include "fuzz/minimize/reduce/unchecked_rules.h"
#include "fuzz/minimize/reduce/well_formed.h"
#include "ir/declarations.h"
#include "ir/resource_rules.h"
#include "ir/validator.h"

/* Compared field by field. `text` is what the strings give away. `complexity` counts uses of
 * computed values and the set bits of literals, so that simplifying an operand is progress, and
 * cannot go on for ever. */
typedef struct {
  uint32_t instructions, text, words, complexity;
} ModuleSize;

typedef struct {
  Module module;
  Words words;
  ModuleSize size;
} Candidate;

typedef struct {
  Reducer *reducer;
  Validator validator;
  Candidate best, candidate, probe;
  bool is_well_formed; /* The best is. */
  Map admissions;      /* By hash of the words. */
  Map refusals;        /* The edits that the test was found to object to. */
  const Pass *pass;
  Edits edits, chosen;
} ReduceState;

static void measure(Candidate *candidate) {
  const Module *module = &candidate->module;
  module_write(module, &candidate->words);
  ModuleSize size = {.text = measure_strings(module), .words = candidate->words.count};
  FOR_EACH_IN_MODULE (handle, module) {
    size.instructions++;
    const Operands operands = operands_at(module, handle);
    for (uint32_t i = 0; i < operands.count; i++) {
      const Operand operand = operands.items[i];
      size.complexity += operand.is_id ? !is_global(module, operand.word)
                                       : (uint32_t)__builtin_popcount(operand.word);
    }
  }
  candidate->size = size;
}

static bool is_smaller(ModuleSize a, ModuleSize b) {
  if (a.instructions != b.instructions) return a.instructions < b.instructions;
  if (a.text != b.text) return a.text < b.text;
  return a.words != b.words ? a.words < b.words : a.complexity < b.complexity;
}

static void swap_candidates(Candidate *a, Candidate *b) {
  const Candidate first = *a;
  *a = *b;
  *b = first;
}

static bool passes_validation(const ReduceState *state, const Words *words) {
  Error error;
  if (!state->reducer->input_is_invalid) return validator_accepts(&state->validator, words, &error);
  Module module;
  const bool parses = read_invalid_module(&module, words, state->best.module.environment, &error);
  module_free(&module);
  return parses;
}

/* Whether the test may see it. */
static bool is_admissible(ReduceState *state, const Words *words) {
  const uint64_t key = hash_module(words) | 1;
  uint32_t known = 0;
  if (map_find(&state->admissions, key, &known)) return known;
  Error error;
  bool admissible = passes_validation(state, words);
  if (admissible && state->reducer->definedness) {
    Module module;
    admissible = module_read(&module, words, state->best.module.environment, &error) &&
                 stays_defined(state->reducer->definedness, &module);
    module_free(&module);
  }
  map_put(&state->admissions, key, admissible);
  return admissible;
}

/* Of a valid probe. */
static bool is_sound(const ReduceState *state) {
  const Module *edited = &state->probe.module;
  const Module *original = &state->best.module;
  return !find_violations(edited, original).rules &&
         (has_capability(edited, SpvCapabilityShader) ||
          count_malformed_constructs(edited) <= count_malformed_constructs(original)) &&
         !(state->reducer->definedness && adds_latent_ub(edited, original));
}

static bool may_test_probe(ReduceState *state) {
  const Candidate *probe = &state->probe;
  if (state->reducer->input_is_invalid) {
    return (!state->is_well_formed || is_well_formed_module(&probe->module)) &&
           is_admissible(state, &probe->words);
  }
  return keeps_unchecked_rules(&probe->module, &state->best.module) &&
         is_admissible(state, &probe->words) && is_sound(state);
}

static void build_probe(ReduceState *state) {
  Module *module = &state->probe.module;
  Rewriter rewriter =
      rewriter_start(module, &state->best.module, state->reducer->definedness != NULL);
  FOR_EACH (const Edit, edit, state->chosen) {
    if (!is_removed(module, edit->handle)) edit->make(&rewriter, edit->handle, edit->choice);
  }
  if (state->pass->sort == PASS_STRUCTURED) rewriter_finish(&rewriter, state->pass->sweep);
  if (state->pass->sort == PASS_BLIND) sweep_annotations(&rewriter);
  measure(&state->probe);
}

/* Adds to the chosen edits those of a range that make the candidate smaller and keep it
 * admissible. */
static void choose(ReduceState *state, uint32_t first, uint32_t count) {
  if (tester_has_stopped(state->reducer->tester)) return;
  const uint32_t chosen = state->chosen.count;
  const ModuleSize size = chosen ? state->candidate.size : state->best.size;
  for (const Edit *edit = state->edits.items + first; edit < state->edits.items + first + count;
       edit++) {
    if (!is_removed(&state->best.module, edit->handle)) ARRAY_PUSH(state->chosen, *edit);
  }
  if (state->chosen.count == chosen) return;
  build_probe(state);
  if (is_smaller(state->probe.size, size) && may_test_probe(state)) {
    swap_candidates(&state->candidate, &state->probe);
    return;
  }
  state->chosen.count = chosen;
  if (count == 1 || memcmp(&state->probe.size, &size, sizeof size) == 0) return;
  choose(state, first, count / 2);
  choose(state, first + count / 2, count - count / 2);
}

/* The search through a pass's edits. It depends on the test's answers alone, never on what was
 * announced, and so is the same for any number of jobs. */
typedef struct {
  uint32_t next, end;
  uint32_t stride;   /* How many edits to try at once. */
  uint32_t suspects; /* If not 0, the test objects to one of this many edits from `next` on. */
  uint32_t run;      /* Edits passed since the last that was refused. */
  bool singly;
} EditSearch;

static uint32_t batch_size(const EditSearch *search) {
  if (search->singly) return 1;
  return search->suspects ? search->suspects / 2 : MIN(search->stride, search->end - search->next);
}

/* Returns whether the edit before the new `next` is now known to be refused. */
static bool advance(EditSearch *search, bool refused) {
  const uint32_t count = batch_size(search);
  if (refused) {
    search->suspects = count;
  } else {
    search->next += count;
    search->run += count;
    if (search->suspects) {
      search->suspects -= count;
    } else {
      search->stride = MIN(search->stride * 2, search->end);
    }
  }
  if (search->suspects != 1) return false;
  /* The next refusal is likely to be about as far away as this one was. */
  *search =
      (EditSearch){search->next + 1, search->end, MAX(search->run, 1U), .singly = search->singly};
  return true;
}

/* False if none of the batch's edits can be made. */
static bool build_candidate(ReduceState *state, const EditSearch *search) {
  state->chosen.count = 0;
  choose(state, search->next, batch_size(search));
  return state->chosen.count != 0;
}

/* Announces what follows if the test keeps saying no, since a yes changes every later candidate. */
static void announce_ahead(ReduceState *state, EditSearch search) {
  Tester *tester = state->reducer->tester;
  const uint32_t lookahead = tester_lookahead(tester);
  for (uint32_t announced = 0;
       lookahead > 1 && announced < lookahead && search.next < search.end;) {
    const bool built = build_candidate(state, &search);
    if (built) tester_announce(tester, &state->candidate.words);
    announced += built;
    advance(&search, built);
  }
}

static void report(ReduceState *state, const Words *words) {
  Reducer *reducer = state->reducer;
  ARRAY_COPY(reducer->best, *words);
  reducer->instructions = state->best.size.instructions;
  if (reducer->improved) reducer->improved(reducer);
}

static uint64_t refusal_key(const ReduceState *state, const Edit *edit) {
  return pair_key(edit->handle, (uint32_t)(state->pass - passes) << 24 ^ edit->choice);
}

static void list_edits(ReduceState *state, ReducePhase phase) {
  Edits *edits = &state->edits;
  edits->count = 0;
  state->pass->list(&state->best.module, edits);
  if (phase == PHASE_FIXED_POINT) return;
  uint32_t kept = 0;
  FOR_EACH (const Edit, edit, *edits) {
    if (!map_get(&state->refusals, refusal_key(state, edit))) edits->items[kept++] = *edit;
  }
  edits->count = kept;
}

static bool run_pass(ReduceState *state, ReducePhase phase) {
  Tester *tester = state->reducer->tester;
  list_edits(state, phase);
  const uint32_t count = state->edits.count;
  EditSearch search = {.end = count, .stride = count, .singly = phase == PHASE_FIXED_POINT};
  bool improved = false;
  while (search.next < search.end && !tester_has_stopped(tester)) {
    bool refused = false;
    if (build_candidate(state, &search)) {
      if (tester_lookahead(tester) > 1) {
        announce_ahead(state, search);
        if (!build_candidate(state, &search)) break;
      }
      refused = !is_interesting(tester, &state->candidate.words);
      if (!refused) {
        swap_candidates(&state->best, &state->candidate);
        state->is_well_formed = state->is_well_formed || is_well_formed_module(&state->best.module);
        report(state, &state->best.words);
        improved = true;
      }
    }
    if (advance(&search, refused)) {
      map_put(&state->refusals, refusal_key(state, &state->edits.items[search.next - 1]), true);
    }
  }
  return improved;
}

static bool applies(const ReduceState *state, const Pass *pass) {
  return pass->sort == PASS_STRINGS ||
         (pass->sort == PASS_BLIND ? state->reducer->input_is_invalid : state->is_well_formed);
}

static bool run_phase(ReduceState *state, ReducePhase phase) {
  bool improved = false;
  for (state->pass = passes; state->pass->list; state->pass++) {
    if (!(state->pass->phases & phase) || !applies(state, state->pass)) continue;
    while (run_pass(state, phase)) {
      improved = true;
      if (state->pass->sort != PASS_STRINGS) break;
    }
  }
  return improved;
}

static Id new_number(Map *numbers, Id id) {
  if (!id) return 0;
  if (!map_get(numbers, id)) map_put(numbers, id, numbers->count + 1);
  return map_get(numbers, id);
}

/* Numbers the ids from 1 in the order of their definitions, and then any that have none. Afterwards
 * the module is fit only to be written. */
static void renumber(Module *module) {
  Map numbers = {0};
  FOR_EACH_IN_MODULE (handle, module) new_number(&numbers, result_at(module, handle));
  FOR_EACH_IN_MODULE (handle, module) {
    Instruction *instruction = &module->instructions.items[handle];
    instruction->type = new_number(&numbers, instruction->type);
    instruction->result = new_number(&numbers, instruction->result);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
      Operand *operand = &module->operands.items[instruction->first_operand + i];
      if (operand->is_id) operand->word = new_number(&numbers, operand->word);
    }
  }
  module->bound = numbers.count + 1;
  map_free(&numbers);
}

static void compact_ids(ReduceState *state) {
  Candidate *compact = &state->probe;
  module_copy(&compact->module, &state->best.module);
  renumber(&compact->module);
  module_write(&compact->module, &compact->words);
  if (passes_validation(state, &compact->words) &&
      is_interesting(state->reducer->tester, &compact->words)) {
    report(state, &compact->words);
  }
}

static void candidate_free(Candidate *candidate) {
  module_free(&candidate->module);
  ARRAY_FREE(candidate->words);
}

void reduce(Reducer *reducer, const Module *input) {
  ReduceState state = {reducer};
  validator_init(&state.validator, input->environment);
  module_copy(&state.best.module, input);
  measure(&state.best);
  state.is_well_formed = !reducer->input_is_invalid || is_well_formed_module(input);
  run_phase(&state, PHASE_FIRST);
  while (run_phase(&state, PHASE_SEARCH) || run_phase(&state, PHASE_FIXED_POINT)) continue;
  compact_ids(&state);
  validator_free(&state.validator);
  candidate_free(&state.best);
  candidate_free(&state.candidate);
  candidate_free(&state.probe);
  map_free(&state.admissions);
  map_free(&state.refusals);
  ARRAY_FREE(state.edits);
  ARRAY_FREE(state.chosen);
}
