#include <math.h>

#include "fuzz/campaign/learning/effort.h"
#include "fuzz/campaign/learning/recipe_choice.h"
#include "fuzz/engine/generate.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/report/outlook.h"
#include "tests/support/fixture.h"

enum { NOISE = 200, FIRST = 300, SECOND = 301, OTHER = 302, FINGERPRINT = 7 };

/* Ingredients. */

static void an_operation_has_ingredients_for_how_it_is_used(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){
      "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %1 \"main\"\n"
      "OpExecutionMode %1 LocalSize 1 1 1 %2 = OpTypeVoid %3 = OpTypeFunction %2\n"
      "%4 = OpTypeInt 32 0 %5 = OpTypeInt 32 1 %6 = OpConstant %4 1 %7 = OpConstant %5 1\n"
      "%1 = OpFunction %2 DontInline %3 %8 = OpLabel %9 = OpIAdd %4 %6 %7 %10 = OpIMul %4 %9 %6\n"
      "OpReturn OpFunctionEnd"});
  Ingredients set = {0};
  add_module_ingredients(&set, fixture->module);
  assert_true(has_ingredient(&set, ingredient_of(SpvOpIAdd, ASPECT_PRESENCE, 0)));
  assert_false(has_ingredient(&set, ingredient_of(SpvOpISub, ASPECT_PRESENCE, 0)));
  assert_true(has_ingredient(&set, ingredient_of(SpvOpIAdd, ASPECT_OTHER_SIGN, 1)));
  assert_false(has_ingredient(&set, ingredient_of(SpvOpIAdd, ASPECT_OTHER_SIGN, 0)));
  assert_false(has_ingredient(&set, ingredient_of(SpvOpIMul, ASPECT_OTHER_SIGN, 1)));
  assert_true(has_ingredient(
      &set, ingredient_of(SpvOpFunction, ASPECT_ENUMERANT, SpvFunctionControlDontInlineMask)));
  for (uint32_t each = 0; each < INGREDIENT_COUNT; each++) {
    assert_false(has_ingredient(&set, (Ingredient)each) && is_recipe_ingredient((Ingredient)each));
  }
  fixture_free(fixture);
}

/* Also checks that what was taken back has left no trace. */
static bool grows_an_atomic_xor(const Variant *seed, GenerateOptions options) {
  Arena arena = {0};
  Growth growth;
  Growth again;
  growth_init(&growth, seed, VALIDATE_FINAL);
  growth_init(&again, seed, VALIDATE_NONE);
  assert_int_equal(generate(&growth, &options, &arena, NULL), STOP_DONE);
  assert_true(growth_finish(&growth));
  growth_replay(&again, growth.steps.items, growth.steps.count);
  growth_finish(&again);
  assert_int_equal(hash_module(&again.words), hash_module(&growth.words));
  bool has_one = false;
  FOR_EACH_IN_MODULE (handle, &growth.variant.module) {
    has_one |= opcode_at(&growth.variant.module, handle) == SpvOpAtomicXor;
  }
  growth_free(&growth);
  growth_free(&again);
  arena_free(&arena);
  return has_one;
}

/* From every ingredient to almost none, so with gaps on each side of what a byte holds. */
static void a_packed_set_comes_back_whole(void **state) {
  (void)state;
  for (uint32_t stride = 1; stride < 800; stride++) {
    Ingredients set = {0};
    for (uint32_t each = stride - 1; each < INGREDIENT_COUNT; each += stride) {
      add_ingredient(&set, (Ingredient)each);
    }
    PackedIngredients packed = pack_ingredients(&set);
    const Ingredients unpacked = unpack_ingredients(&packed);
    assert_memory_equal(&unpacked, &set, sizeof set);
    assert_true(packed.count <= INGREDIENT_COUNT / stride + INGREDIENT_COUNT / UINT8_MAX);
    ARRAY_FREE(packed);
  }
}

static void a_step_that_completes_a_trigger_is_taken_back(void **state) {
  (void)state;
  Sequence sequence = {0};
  Variant seed = {0};
  Text warnings = {0};
  Error error;
  assert_true(load_seed(&sequence, "builtin:register_machine", NULL, &error));
  assert_true(sequence_start(&sequence, &seed, &warnings, &error));
  GenerateOptions options = {.steps = 60, .all_kinds = true};
  for (size_t i = 0; i < KIND_COUNT; i++) {
    options.excluded[i] = i != KIND_AddAtomicRmw && i != KIND_AddDeadBlock && i != KIND_AddVariable;
  }
  /* The seed sets off the second already, which must not stop every step. */
  Trigger triggers[] = {{{SpvOpAtomicXor, SpvOpLoad}, 2}, {{SpvOpLoad}, 1}};
  uint32_t unsteered = 0;
  for (options.random_seed = 0; options.random_seed < 6; options.random_seed++) {
    options.avoided = (Triggers){0};
    unsteered += grows_an_atomic_xor(&seed, options);
    options.avoided = (Triggers){triggers, LENGTH(triggers)};
    assert_false(grows_an_atomic_xor(&seed, options));
  }
  assert_in_range(unsteered, 2, 6);
  ARRAY_FREE(warnings);
  variant_free(&seed);
  sequence_free(&sequence);
}

/* Steering. */

typedef struct {
  Target target;
  Ledger ledger;
  Steering steering;
  Random random;
} World;

typedef bool Bug(const Ingredients *ingredients, Random *random);

static bool needs_both(const Ingredients *ingredients, Random *random) {
  (void)random;
  return has_ingredient(ingredients, FIRST) && has_ingredient(ingredients, SECOND);
}

static bool has_two_causes(const Ingredients *ingredients, Random *random) {
  return needs_both(ingredients, random) ||
         (has_ingredient(ingredients, OTHER) && has_ingredient(ingredients, 0));
}

static bool strikes_at_random(const Ingredients *ingredients, Random *random) {
  (void)ingredients;
  return random_chance(random, 5);
}

static bool is_fixed(const Ingredients *ingredients, Random *random) {
  (void)ingredients, (void)random;
  return false;
}

static int open_world(void **state) {
  World *world = *state = allocate(1, sizeof *world);
  world->target.name = "tool";
  world->steering = steering_start(&world->target, FINGERPRINT, &world->ledger);
  return 0;
}

static int close_world(void **state) {
  World *world = *state;
  steering_free(&world->steering);
  ledger_free(&world->ledger);
  ARRAY_FREE(world->target.recipes);
  arena_free(&world->target.arena);
  free(world);
  return 0;
}

typedef struct {
  uint32_t tried, lost;
} Tally;

/* Each test case has two in five of the ingredients. */
static Tally offer_cases(World *world, Bug *bug, uint32_t count) {
  Tally tally = {0};
  while (count--) {
    Observation run = {.signature = {"SIGSEGV"}};
    for (uint32_t each = 0; each <= OTHER; each = each == NOISE ? FIRST : each + 1) {
      if (random_chance(&world->random, 40)) add_ingredient(&run.ingredients, (Ingredient)each);
    }
    if (random_fraction(&world->random) >= chance_to_go_ahead(&world->steering, &run.ingredients)) {
      continue;
    }
    run.type = bug(&run.ingredients, &world->random) ? RESULT_CRASH : RESULT_PASSED;
    steering_learn(&world->steering, &run, &world->ledger);
    tally.tried++;
    tally.lost += run.type == RESULT_CRASH;
  }
  return tally;
}

static double chance_with(const Steering *steering, Ingredient first, Ingredient second) {
  Ingredients set = {0};
  add_ingredient(&set, first);
  add_ingredient(&set, second);
  return chance_to_go_ahead(steering, &set);
}

static void what_sets_off_a_bug_becomes_rare_but_not_absent(void **state) {
  World *world = *state;
  offer_cases(world, needs_both, 400);
  /* Unsteered, 320 would be lost. */
  const Tally tally = offer_cases(world, needs_both, 2000);
  assert_in_range(tally.lost, 3, 30);
  assert_in_range(tally.tried, 1600, 1800);
  assert_true(chance_with(&world->steering, FIRST, SECOND) < 0.1);
  assert_true(chance_with(&world->steering, FIRST, OTHER) == 1);
}

static void one_signature_may_have_two_triggers(void **state) {
  World *world = *state;
  offer_cases(world, has_two_causes, 1000);
  assert_true(chance_with(&world->steering, FIRST, SECOND) < 0.1);
  assert_true(chance_with(&world->steering, OTHER, 0) < 0.1);
  assert_true(chance_with(&world->steering, OTHER, FIRST) == 1);
}

static void a_failure_without_a_trigger_holds_little_back(void **state) {
  assert_in_range(offer_cases(*state, strikes_at_random, 2000).tried, 1800, 2000);
}

static void a_trigger_fades_once_its_cases_pass(void **state) {
  World *world = *state;
  offer_cases(world, needs_both, 400);
  assert_in_range(offer_cases(world, is_fixed, 1000).tried, 700, 900);
  offer_cases(world, is_fixed, 6000);
  assert_true(chance_with(&world->steering, FIRST, SECOND) > 0.7);
  assert_in_range(world->steering.passes.ring.count, 1, 1024);
}

static void triggers_outlast_a_run_but_not_the_build(void **state) {
  World *world = *state;
  offer_cases(world, needs_both, 400);
  for (uint64_t fingerprint = FINGERPRINT; fingerprint <= FINGERPRINT + 1; fingerprint++) {
    Steering resumed = steering_start(&world->target, fingerprint, &world->ledger);
    assert_int_equal(chance_with(&resumed, FIRST, SECOND) < 0.1, fingerprint == FINGERPRINT);
    steering_free(&resumed);
  }
  const char *const damaged[] = {"", "7", "7 5", "7 5 x", "7 5 99999999999999999999 1 2 3 4 5 6"};
  for (size_t i = 0; i < LENGTH(damaged); i++) {
    FOR_EACH (Counter, row, world->ledger.counters) counter_set_note(row, damaged[i]);
    Steering resumed = steering_start(&world->target, FINGERPRINT, &world->ledger);
    assert_true(chance_with(&resumed, FIRST, SECOND) == 1);
    steering_free(&resumed);
  }
}

static void a_recipe_that_meets_the_bug_gives_way_to_another(void **state) {
  World *world = *state;
  Target *target = &world->target;
  assert_true(target_open(target, "spirv-cross:hlsl,msl@/bin/true", &(Error){0}));
  Observation run = {.signature = {"SIGSEGV"}};
  for (uint32_t i = 0; i < 200; i++) {
    run.ingredients = (Ingredients){0};
    add_ingredient(&run.ingredients, i % 3 ? OTHER : FIRST);
    add_recipe_ingredients(&run.ingredients, target, target->recipes.items[i % 2]);
    run.type = i % 6 ? RESULT_PASSED : RESULT_CRASH;
    steering_learn(&world->steering, &run, &world->ledger);
  }
  Text recipe = {0};
  uint32_t first_recipes[2] = {0};
  for (uint32_t i = 0; i < 1000; i++) {
    Ingredients module = {0};
    add_ingredient(&module, i % 2 ? OTHER : FIRST);
    const RecipeRequest request = {target, NULL, &world->ledger, &world->steering};
    const uint32_t number = choose_recipe(request, &module, &world->random, &recipe);
    assert_string_equal(recipe.items, target->recipes.items[number]);
    first_recipes[i % 2] += number == 0;
  }
  assert_in_range(first_recipes[0], 5, 50);
  assert_in_range(first_recipes[1], 200, 300);
  /* No step needs to be held back for it. */
  assert_int_equal(draw_avoided(&world->steering, &world->random).count, 0);
  ARRAY_FREE(recipe);
  target_close(target);
  *target = (Target){0};
}

/* Effort. */

static void time_goes_to_what_pays_and_nothing_is_given_up(void **state) {
  World *world = *state;
  static const Choice choices[] = {{"barren", 1}, {"rich", 1}, {"barren and slow", 1}};
  static const double costs[] = {1, 1, 10};
  double seconds[LENGTH(choices)] = {0};
  for (uint32_t i = 0; i < 20000; i++) {
    const uint32_t index = draw_choice(&world->ledger, choices, LENGTH(choices), &world->random);
    credit_choice(&world->ledger, choices[index].name, costs[index],
                  index == 1 && random_chance(&world->random, 1));
    seconds[index] += costs[index];
  }
  assert_true(seconds[1] > 4 * seconds[0]);
  assert_true(seconds[0] > seconds[1] / 20);
  assert_true(fabs(seconds[2] / seconds[0] - 1) < 0.3);
}

static void add_finding(Ledger *ledger, const char *signature, LedgerEntry entry) {
  entry.target = "tool";
  entry.type = "crash";
  entry.signature = entry.folder = signature;
  ledger_add(ledger, &entry);
}

static void a_seed_is_spent_once_its_findings_only_repeat(void **state) {
  Ledger *ledger = &((World *)*state)->ledger;
  const char *const paths[] = {"synthetic:loops", "spent", "barren", "slow", "refused"};
  for (size_t i = 0; i < LENGTH(paths); i++) {
    ledger_add_counter(ledger, &(Counter){TOPIC_SEED, paths[i], "", 100, i == 4 ? 0 : 100,
                                          .seconds = i == 3 ? 50 : 10});
  }
  const char *const signatures[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
  for (size_t i = 0; i < LENGTH(signatures); i++) {
    add_finding(ledger, signatures[i],
                i % 2 ? (LedgerEntry){.count = 1, .seed = "synthetic:loops,7,Int64"}
                      : (LedgerEntry){.count = 100, .seed = "spent"});
  }
  double chances[LENGTH(paths)];
  for (size_t i = 0; i < LENGTH(paths); i++) {
    chances[i] = chance_of_seed(ledger, payoff_of_seeds(ledger), paths[i]);
  }
  assert_true(chances[0] > 2 * chances[1]);
  assert_true(chances[1] < 1.1 * chances[2]);
  assert_true(chances[3] > 0 && chances[3] < chances[2] / 4);
  assert_true(chances[4] == 0);
}

/* The outlook. */

static void assert_outlook(const Ledger *ledger, const char *expected) {
  Text text = {0};
  describe_outlook(outlook_of(ledger), &text);
  assert_string_equal(text.items, expected);
  ARRAY_FREE(text);
}

static void the_outlook_goes_by_new_causes_that_were_seen_once(void **state) {
  Ledger *ledger = &((World *)*state)->ledger;
  ledger->variants = 3703;
  ledger->seconds = 50;
  assert_outlook(ledger, "no new cause in 50 s; about 1 in 3,700 variants will show one");
  add_finding(ledger, "a", (LedgerEntry){.count = 1, .seconds = 5});
  add_finding(ledger, "b", (LedgerEntry){.count = 1, .seconds = 10});
  add_finding(ledger, "c", (LedgerEntry){.count = 1, .seconds = 20, .cause = "shared"});
  add_finding(ledger, "d", (LedgerEntry){.count = 1, .seconds = 30, .cause = "shared"});
  add_finding(ledger, "e", (LedgerEntry){.count = 1, .seconds = 40, .novelty = NOVELTY_KNOWN});
  assert_outlook(ledger, "last new cause 30 s ago; about 1 in 1,200 variants will show one");
}

#define IN_A_WORLD(test) cmocka_unit_test_setup_teardown(test, open_world, close_world)

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_operation_has_ingredients_for_how_it_is_used),
      cmocka_unit_test(a_packed_set_comes_back_whole),
      cmocka_unit_test(a_step_that_completes_a_trigger_is_taken_back),
      IN_A_WORLD(what_sets_off_a_bug_becomes_rare_but_not_absent),
      IN_A_WORLD(one_signature_may_have_two_triggers),
      IN_A_WORLD(a_failure_without_a_trigger_holds_little_back),
      IN_A_WORLD(a_trigger_fades_once_its_cases_pass),
      IN_A_WORLD(triggers_outlast_a_run_but_not_the_build),
      IN_A_WORLD(a_recipe_that_meets_the_bug_gives_way_to_another),
      IN_A_WORLD(time_goes_to_what_pays_and_nothing_is_given_up),
      IN_A_WORLD(a_seed_is_spent_once_its_findings_only_repeat),
      IN_A_WORLD(the_outlook_goes_by_new_causes_that_were_seen_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
