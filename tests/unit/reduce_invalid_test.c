/* The reducer on damaged modules, with tests that answer at whim. Its worth is mostly under the
 * sanitizers. For a longer run: reduce_invalid_test COUNT [FIRST] */
#include "base/random.h"
#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/sequence.h"
#include "fuzz/minimize/reduce/reduce.h"
#include "fuzz/minimize/reduce/well_formed.h"
#include "ir/encoding.h"
#include "tests/support/fixture.h"

enum { MAX_CALLS = 150, MAX_INSTRUCTIONS = 400 };

static uint64_t sample_count = 40, first_sample;

static Handle random_handle(const Module *module, Random *random) {
  return 1 + random_below(random, module->seed_count);
}

/* Mostly an id of the same sort, which is the likelier to leave the module well formed. */
static Id other_id(const Module *module, Id id, Random *random) {
  if (random_chance(random, 10)) return 1 + random_below(random, module->bound + 3);
  const bool any = random_chance(random, 25);
  for (uint32_t tries = 0; tries < 200; tries++) {
    const Id other = result_at(module, random_handle(module, random));
    if (other && is_global(module, other) == is_global(module, id) &&
        (any || !type_of(module, other) == !type_of(module, id))) {
      return other;
    }
  }
  return id;
}

static void change_word(Module *module, Handle handle, Random *random) {
  Instruction *instruction = &module->instructions.items[handle];
  const uint32_t index = random_below(random, instruction->operand_count + 1);
  if (index == instruction->operand_count) {
    if (instruction->type) instruction->type = other_id(module, instruction->type, random);
    return;
  }
  Operand *operand = &module->operands.items[instruction->first_operand + index];
  operand->word = operand->is_id ? other_id(module, operand->word, random)
                                 : operand->word ^ 1U << random_below(random, 7);
}

/* Swaps two instructions' places in the written module. */
static void swap_instructions(Module *module, Handle a, Handle b) {
  Instruction *all = module->instructions.items;
  Instruction first = all[a];
  Instruction second = all[b];
  first.next = all[b].next;
  second.next = all[a].next;
  all[a] = second;
  all[b] = first;
}

/* Leaves it as it is if the damaged module would not parse. */
static void damage(Module *module, Random *random) {
  Module damaged = {0};
  module_copy(&damaged, module);
  const Handle handle = random_handle(module, random);
  switch (random_below(random, 16)) {
    case 0: module_remove(&damaged, handle); break;
    case 1: swap_instructions(&damaged, handle, random_handle(module, random)); break;
    case 2: damaged.instructions.items[handle].opcode ^= 1 + random_below(random, 3); break;
    case 3: damaged.bound -= random_chance(random, 20); break;
    default: change_word(&damaged, handle, random); break;
  }
  Words words = {0};
  module_write(&damaged, &words);
  module_free(&damaged);
  Error error;
  if (read_invalid_module(&damaged, &words, module->environment, &error)) {
    module_copy(module, &damaged);
  }
  module_free(&damaged);
  ARRAY_FREE(words);
}

typedef struct {
  Environment environment;
  bool is_well_formed;
  uint32_t percent;
  uint32_t least_words; /* So that the later passes too have something to work on. */
} Whim;

static Answer answer_at_whim(void *context, const Words *candidate, Error *error) {
  const Whim *whim = context;
  Module module;
  assert_true(read_invalid_module(&module, candidate, whim->environment, error));
  assert_true(!whim->is_well_formed || is_well_formed_module(&module));
  module_free(&module);
  return candidate->count >= whim->least_words &&
                 mix_bits(hash_module(candidate)) % 100 < whim->percent
             ? ANSWER_YES
             : ANSWER_NO;
}

static Module read_small_seed(Random *random) {
  for (;;) {
    const BuiltinSeed *seed = &builtin_seeds[random_below(random, (uint32_t)builtin_seed_count)];
    Environment environment = {0};
    Words words = {0};
    Module module = {0};
    Error error;
    assert_true(decode_module(seed->module, seed->module_size, &environment, &words, &error));
    assert_true(module_read(&module, &words, environment, &error));
    ARRAY_FREE(words);
    assert_true(is_well_formed_module(&module));
    if (module.seed_count <= MAX_INSTRUCTIONS) return module;
    module_free(&module);
  }
}

static void damaged_modules_give_candidates_that_parse(void **state) {
  (void)state;
  uint32_t well_formed = 0;
  uint32_t reduced = 0;
  for (uint64_t sample = first_sample; sample < first_sample + sample_count; sample++) {
    Random random = {sample};
    Module module = read_small_seed(&random);
    for (uint32_t i = 1 + random_below(&random, 8); i > 0; i--) damage(&module, &random);
    Whim whim = {module.environment, is_well_formed_module(&module),
                 30 + random_below(&random, 70)};
    const TestOptions test = {
        .predicate = answer_at_whim, .context = &whim, .max_calls = MAX_CALLS};
    Error error;
    Reducer reducer = {tester_create(test, &error), .input_is_invalid = true};
    module_write(&module, &reducer.best);
    const uint32_t words = reducer.best.count;
    whim.least_words = random_below(&random, words);
    reduce(&reducer, &module);
    well_formed += whim.is_well_formed;
    reduced += reducer.best.count < words;
    tester_free(reducer.tester);
    ARRAY_FREE(reducer.best);
    module_free(&module);
  }
  assert_in_range(well_formed, sample_count / 10, sample_count * 9 / 10);
  assert_in_range(reduced, sample_count * 9 / 10, sample_count);
}

int main(int argc, char **argv) {
  if ((argc > 1 && !parse_unsigned(argv[1], UINT32_MAX, &sample_count)) ||
      (argc > 2 && !parse_unsigned(argv[2], UINT32_MAX, &first_sample))) {
    return 2;
  }
  const struct CMUnitTest tests[] = {cmocka_unit_test(damaged_modules_give_candidates_that_parse)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
