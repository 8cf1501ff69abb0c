/* Tests are dear, and edits and validation are cheap. So the engine makes as many edits at once as
 * it dares, leaves out those that the validator objects to before it asks the test, and bisects to
 * the first edit that the test objects to. */
#include "fuzz/minimize/reduce/reduce.h"

#include <string.h>

#include "fuzz/engine/sequence.h"
#include "fuzz/minimize/reduce/hazards.h"
#include "fuzz/minimize/reduce/passes.h"
#include "fuzz/minimize/reduce/unchecked.h"
#include "ir/resource_rules.h"
#include "ir/validator.h"

/* Compared field by field. `intricacy` counts uses of computed values and the set bits of literals,
 * so that simplifying an operand is progress, and cannot go on for ever. */
typedef struct {
  uint32_t instructions, words, intricacy;
} Size;

typedef struct {
  Module module;
  Words words;
  Size size;
} Candidate;

typedef struct {
  Reducer *reducer;
  Validator validator;
  Candidate best, candidate, probe;
  Map admissions; /* By hash of the words. */
  Map refusals;   /* The edits that the test was found to object to. */
  const Pass *pass;
  Edits edits, chosen;
} Engine;

static void measure(Candidate *candidate) {
  const Module *module = &candidate->module;
  module_write(module, &candidate->words);
  Size size = {.words = candidate->words.count};
  FOR_EACH_IN_MODULE (handle, module) {
    size.instructions++;
    const Operands operands = operands_at(module, handle);
    for (uint32_t i = 0; i < operands.count; i++) {
      const Operand operand = operands.items[i];
      size.intricacy += operand.is_id ? !is_global(module, operand.word)
                                      : (uint32_t)__builtin_popcount(operand.word);
    }
  }
  candidate->size = size;
}

static bool is_smaller(Size a, Size b) {
  if (a.instructions != b.instructions) return a.instructions < b.instructions;
  return a.words != b.words ? a.words < b.words : a.intricacy < b.intricacy;
}

static void swap_candidates(Candidate *a, Candidate *b) {
  const Candidate first = *a;
  *a = *b;
  *b = first;
}

/* Whether the test may see it. */
static bool is_admissible(Engine *engine, const Words *words) {
  const uint64_t key = hash_module(words) | 1;
  uint32_t known = 0;
  if (map_find(&engine->admissions, key, &known)) return known;
  Error error;
  bool admissible = validator_accepts(&engine->validator, words, &error);
  if (admissible && engine->reducer->definedness) {
    Module module;
    admissible = module_read(&module, words, engine->best.module.environment, &error) &&
                 stays_defined(engine->reducer->definedness, &module);
    module_free(&module);
  }
  map_put(&engine->admissions, key, admissible);
  return admissible;
}

/* Of a valid probe. */
static bool is_sound(const Engine *engine) {
  const Module *edited = &engine->probe.module;
  const Module *original = &engine->best.module;
  return !find_violations(edited, original).rules &&
         !(engine->reducer->definedness && adds_hazard(edited, original));
}

static void build_probe(Engine *engine) {
  Module *module = &engine->probe.module;
  Draft draft = draft_start(module, &engine->best.module, engine->reducer->definedness != NULL);
  FOR_EACH (const Edit, edit, engine->chosen) {
    if (!is_removed(module, edit->handle)) edit->make(&draft, edit->handle, edit->choice);
  }
  draft_finish(&draft, engine->pass->sweep);
  measure(&engine->probe);
}

/* Adds to the chosen edits those of a range that make the candidate smaller and keep it
 * admissible. */
static void choose(Engine *engine, uint32_t first, uint32_t count) {
  if (tester_has_stopped(engine->reducer->tester)) return;
  const uint32_t chosen = engine->chosen.count;
  const Size size = chosen ? engine->candidate.size : engine->best.size;
  for (const Edit *edit = engine->edits.items + first; edit < engine->edits.items + first + count;
       edit++) {
    if (!is_removed(&engine->best.module, edit->handle)) ARRAY_PUSH(engine->chosen, *edit);
  }
  if (engine->chosen.count == chosen) return;
  build_probe(engine);
  if (is_smaller(engine->probe.size, size) &&
      keeps_unchecked_rules(&engine->probe.module, &engine->best.module) &&
      is_admissible(engine, &engine->probe.words) && is_sound(engine)) {
    swap_candidates(&engine->candidate, &engine->probe);
    return;
  }
  engine->chosen.count = chosen;
  if (count == 1 || memcmp(&engine->probe.size, &size, sizeof size) == 0) return;
  choose(engine, first, count / 2);
  choose(engine, first + count / 2, count - count / 2);
}

/* The search through a pass's edits. It depends on the test's answers alone, never on what was
 * announced, and so is the same for any number of jobs. */
typedef struct {
  uint32_t next, end;
  uint32_t stride;   /* How many edits to try at once. */
  uint32_t suspects; /* If not 0, the test objects to one of this many edits from `next` on. */
  uint32_t run;      /* Edits passed since the last that was refused. */
  bool singly;
} Search;

static uint32_t batch_size(const Search *search) {
  if (search->singly) return 1;
  return search->suspects ? search->suspects / 2 : MIN(search->stride, search->end - search->next);
}

/* Returns whether the edit before the new `next` is now known to be refused. */
static bool advance(Search *search, bool refused) {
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
  *search = (Search){search->next + 1, search->end, MAX(search->run, 1U), .singly = search->singly};
  return true;
}

/* False if none of the batch's edits can be made. */
static bool build_candidate(Engine *engine, const Search *search) {
  engine->chosen.count = 0;
  choose(engine, search->next, batch_size(search));
  return engine->chosen.count != 0;
}

/* Announces what follows if the test keeps saying no, since a yes changes every later candidate. */
static void announce_ahead(Engine *engine, Search search) {
  Tester *tester = engine->reducer->tester;
  const uint32_t lookahead = tester_lookahead(tester);
  for (uint32_t announced = 0;
       lookahead > 1 && announced < lookahead && search.next < search.end;) {
    const bool built = build_candidate(engine, &search);
    if (built) tester_announce(tester, &engine->candidate.words);
    announced += built;
    advance(&search, built);
  }
}

static void report(Engine *engine, const Words *words) {
  Reducer *reducer = engine->reducer;
  ARRAY_COPY(reducer->best, *words);
  reducer->instructions = engine->best.size.instructions;
  if (reducer->improved) reducer->improved(reducer);
}

static uint64_t refusal_key(const Engine *engine, const Edit *edit) {
  return pair_key(edit->handle, (uint32_t)(engine->pass - passes) << 24 ^ edit->choice);
}

static void list_edits(Engine *engine, Phase phase) {
  Edits *edits = &engine->edits;
  edits->count = 0;
  engine->pass->list(&engine->best.module, edits);
  if (phase == PHASE_CONFIRMATION) return;
  uint32_t kept = 0;
  FOR_EACH (const Edit, edit, *edits) {
    if (!map_get(&engine->refusals, refusal_key(engine, edit))) edits->items[kept++] = *edit;
  }
  edits->count = kept;
}

static bool run_pass(Engine *engine, Phase phase) {
  Tester *tester = engine->reducer->tester;
  list_edits(engine, phase);
  const uint32_t count = engine->edits.count;
  Search search = {.end = count, .stride = count, .singly = phase == PHASE_CONFIRMATION};
  bool improved = false;
  while (search.next < search.end && !tester_has_stopped(tester)) {
    bool refused = false;
    if (build_candidate(engine, &search)) {
      if (tester_lookahead(tester) > 1) {
        announce_ahead(engine, search);
        if (!build_candidate(engine, &search)) break;
      }
      refused = !is_interesting(tester, &engine->candidate.words);
      if (!refused) {
        swap_candidates(&engine->best, &engine->candidate);
        report(engine, &engine->best.words);
        improved = true;
      }
    }
    if (advance(&search, refused)) {
      map_put(&engine->refusals, refusal_key(engine, &engine->edits.items[search.next - 1]), true);
    }
  }
  return improved;
}

static bool run_phase(Engine *engine, Phase phase) {
  bool improved = false;
  for (engine->pass = passes; engine->pass->list; engine->pass++) {
    if (engine->pass->phases & phase) improved |= run_pass(engine, phase);
  }
  return improved;
}

/* Numbers the ids from 1 in the order of their definitions. Afterwards the module is fit only to
 * be written. */
static void renumber(Module *module) {
  Id *numbers = allocate(module->bound, sizeof *numbers);
  module->bound = 1;
  FOR_EACH_IN_MODULE (handle, module) {
    if (result_at(module, handle)) numbers[result_at(module, handle)] = module->bound++;
  }
  FOR_EACH_IN_MODULE (handle, module) {
    Instruction *instruction = &module->instructions.items[handle];
    instruction->type = numbers[instruction->type];
    instruction->result = numbers[instruction->result];
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
      Operand *operand = &module->operands.items[instruction->first_operand + i];
      if (operand->is_id) operand->word = numbers[operand->word];
    }
  }
  free(numbers);
}

static void compact_ids(Engine *engine) {
  Candidate *compact = &engine->probe;
  module_copy(&compact->module, &engine->best.module);
  renumber(&compact->module);
  module_write(&compact->module, &compact->words);
  Error error;
  if (validator_accepts(&engine->validator, &compact->words, &error) &&
      is_interesting(engine->reducer->tester, &compact->words)) {
    report(engine, &compact->words);
  }
}

static void candidate_free(Candidate *candidate) {
  module_free(&candidate->module);
  ARRAY_FREE(candidate->words);
}

void reduce(Reducer *reducer, const Module *input) {
  Engine engine = {reducer};
  validator_init(&engine.validator, input->environment);
  module_copy(&engine.best.module, input);
  measure(&engine.best);
  run_phase(&engine, PHASE_OPENING);
  while (run_phase(&engine, PHASE_SEARCH) || run_phase(&engine, PHASE_CONFIRMATION)) continue;
  compact_ids(&engine);
  validator_free(&engine.validator);
  candidate_free(&engine.best);
  candidate_free(&engine.candidate);
  candidate_free(&engine.probe);
  map_free(&engine.admissions);
  map_free(&engine.refusals);
  ARRAY_FREE(engine.edits);
  ARRAY_FREE(engine.chosen);
}
