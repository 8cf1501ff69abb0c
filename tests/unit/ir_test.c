#include "fuzz/engine/sequence_files.h"
#include "ir/builder.h"
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/intern.h"
#include "tests/support/awkward.h"
#include "tests/support/seeds.h"

static void assert_writes(const Module *module, const Words *expected) {
  Words words = {0};
  module_write(module, &words);
  assert_int_equal(words.count, expected->count);
  assert_memory_equal(words.items, expected->items, words.count * sizeof(uint32_t));
  ARRAY_FREE(words);
}

/* Marks what the entry block reaches without passing through block `avoided`. The caller frees. */
static bool *reach_avoiding(const Cfg *cfg, Graph graph, uint32_t avoided) {
  bool *reached = allocate(cfg->blocks.count + 1, sizeof *reached);
  Words pending = {0};
  if (cfg->blocks.count) ARRAY_PUSH(pending, 0);
  while (pending.count) {
    const uint32_t index = pending.items[--pending.count];
    if (index == avoided || reached[index]) continue;
    reached[index] = true;
    const Block *block = &cfg->blocks.items[index];
    ARRAY_APPEND(pending, cfg->edges.items + block->first_successor, block->successor_count[graph]);
  }
  ARRAY_FREE(pending);
  return reached;
}

/* A block dominates those that cannot be reached without it. */
static void check_dominators(const Cfg *cfg, Graph graph) {
  const Block *blocks = cfg->blocks.items;
  bool *reachable = reach_avoiding(cfg, graph, NO_BLOCK);
  for (uint32_t a = 0; a < cfg->blocks.count; a++) {
    bool *without = reach_avoiding(cfg, graph, a);
    for (uint32_t b = 0; b < cfg->blocks.count; b++) {
      const bool expected = reachable[b] && !without[b];
      const Block *parent = dominator_of(cfg, &blocks[b], graph);
      if (dominates(&blocks[a], &blocks[b], graph) != expected ||
          (parent && dominates(&blocks[a], parent, graph)) != (expected && a != b)) {
        fail_msg("wrong dominance of %%%u over %%%u", blocks[a].label, blocks[b].label);
      }
    }
    free(without);
  }
  free(reachable);
}

static void check_all_dominators(const Module *module) {
  FOR_EACH_IN_MODULE (handle, module) {
    if (opcode_at(module, handle) != SpvOpFunction) continue;
    check_dominators(cfg_of(module, result_at(module, handle)), ORDINARY);
    check_dominators(cfg_of(module, result_at(module, handle)), STRUCTURAL);
  }
}

static void assert_same_positions(const Module *module, const Module *fresh, Id function) {
  const Words *a = instructions_of(module, function);
  const Words *b = instructions_of(fresh, function);
  assert_int_equal(a->count, b->count);
  for (uint32_t i = 0; i < a->count; i++) {
    const Id label = instruction_at(module, a->items[i])->block;
    assert_int_equal(label, instruction_at(fresh, b->items[i])->block);
    assert_int_equal(can_insert_before(module, a->items[i]), can_insert_before(fresh, b->items[i]));
    if (!label) continue;
    const Block *cached = block_of(module, label);
    const Block *right = block_of(fresh, label);
    assert_int_equal(cached->label, label);
    assert_int_equal(cached->body == a->items[i], right->body == b->items[i]);
    assert_int_equal(cached->merge == a->items[i], right->merge == b->items[i]);
    assert_int_equal(cached->terminator == a->items[i], right->terminator == b->items[i]);
    assert_int_equal(runs_before(module, a->items[i - 1], a->items[i]),
                     runs_before(fresh, b->items[i - 1], b->items[i]));
  }
}

static void assert_same_function(const Module *module, const Module *fresh, Id function) {
  const Cfg *a = cfg_of(module, function);
  const Cfg *b = cfg_of(fresh, function);
  assert_int_equal(a->blocks.count, b->blocks.count);
  assert_int_equal(a->edges.count, b->edges.count);
  for (uint32_t i = 0; i < a->edges.count; i++) {
    assert_int_equal(a->edges.items[i], b->edges.items[i]);
  }
  for (uint32_t i = 0; i < a->blocks.count; i++) {
    assert_int_equal(a->blocks.items[i].label, b->blocks.items[i].label);
    assert_memory_equal(a->blocks.items[i].dominance, b->blocks.items[i].dominance,
                        sizeof(Dominance) * GRAPH_COUNT);
  }
  assert_same_positions(module, fresh, function);
  assert_int_equal(callers_of(module, function)->stages, callers_of(fresh, function)->stages);
  assert_int_equal(callers_of(module, function)->pure, callers_of(fresh, function)->pure);
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    assert_int_equal(is_used_by_every_caller(module, function, id),
                     is_used_by_every_caller(fresh, function, id));
  }
}

static void assert_analyses_are_fresh(const Module *module) {
  Words words = {0};
  Module fresh;
  Error error;
  module_write(module, &words);
  assert_true(module_read(&fresh, &words, module->environment, &error));
  FOR_EACH_IN_MODULE (handle, module) {
    if (opcode_at(module, handle) == SpvOpFunction) {
      assert_same_function(module, &fresh, result_at(module, handle));
    }
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    const TypeInfo a = type_info(module, id);
    const TypeInfo b = type_info(&fresh, id);
    assert_true(a.plain == b.plain && a.decorated == b.decorated &&
                a.has_special_member == b.has_special_member && a.size == b.size);
    assert_int_equal(has_decoration(module, id, ANY_DECORATION),
                     has_decoration(&fresh, id, ANY_DECORATION));
  }
  module_free(&fresh);
  ARRAY_FREE(words);
}

/* Applies random steps, and checks the cached analyses after every `interval` of them. */
static void grow(Variant *variant, uint64_t seed, uint32_t attempts, uint32_t interval) {
  Random random = {seed};
  Arena arena = {0};
  for (uint32_t i = 1; i <= attempts; i++) {
    generate_step(NULL, variant, &RANDOM_ITEM(&random, kinds), &random, &arena);
    if (i % interval == 0) assert_analyses_are_fresh(&variant->module);
  }
  check_all_dominators(&variant->module);
  arena_free(&arena);
}

static void every_seed_is_written_as_read_and_analyzed_rightly(void **state) {
  (void)state;
  Strings paths = list_seeds();
  assert_true(paths.count >= 30);
  for (uint32_t i = 0; i < paths.count; i++) {
    Sequence sequence = {0};
    Variant variant = {0};
    Text warnings = {0};
    Error error;
    if (!load_seed(&sequence, paths.items[i], NULL, &error) ||
        !sequence_start(&sequence, &variant, &warnings, &error)) {
      fail_msg("%s", error.message);
    }
    assert_writes(&variant.module, &sequence.seed);
    check_all_dominators(&variant.module);
    if (i % 8 == 0) grow(&variant, i, 60, 20);
    ARRAY_FREE(warnings);
    variant_free(&variant);
    sequence_free(&sequence);
  }
  free_paths(&paths);
}

static void variants_of_awkward_seeds_are_valid_and_analyzed_rightly(void **state) {
  (void)state;
  for (size_t i = 0; i < 5 * LENGTH(awkward_seeds); i++) {
    Fixture *fixture = start_awkward(awkward_seeds[i / 5], (Setup){.scratch_buffer = true});
    assert_writes(fixture->module, &fixture->sequence.seed);
    grow(&fixture->variant, i, 150, i % 5 ? 50 : 1);
    assert_valid(fixture);
    fixture_free(fixture);
  }
}

static void interning_shares_only_what_is_plain(void **state) {
  (void)state;
  Fixture *fixture = start_awkward("buffers", (Setup){0});
  Module *module = fixture->module;
  const Id first_new = module->bound;
  const Id triple = member_type(module, 84, 1);
  assert_int_equal(intern_numeric(module, U32), 3);
  assert_int_equal(intern_u32(module, 3), 5);
  assert_int_equal(intern_null(module, 3), 7);
  assert_int_equal(intern_array(module, 3, 3), triple); /* Not %83, which has a stride. */
  assert_int_equal(intern_type(module, SpvOpTypeStruct, OPERANDS(ID(3), ID(triple))), 84);
  assert_int_equal(module->bound, first_new);

  assert_int_equal(intern_u32(module, 2), first_new); /* Not the specialization constant. */
  assert_int_equal(intern_u32(module, 2), first_new);
  assert_int_equal(intern_type(module, SpvOpTypeStruct, OPERANDS(ID(83))), first_new + 1);
  module_unshare(module, 5);
  assert_int_equal(intern_u32(module, 3), first_new + 2);
  decorate(module, 4, SpvDecorationRelaxedPrecision, NO_OPERANDS);
  assert_int_equal(intern_u32(module, 0), first_new + 3);
  decorate_member(module, 84, 0, SpvDecorationOffset, 0);
  assert_int_equal(intern_type(module, SpvOpTypeStruct, OPERANDS(ID(3), ID(triple))),
                   first_new + 4);
  fixture_free(fixture);
}

static void decorations_are_seen_through_groups(void **state) {
  (void)state;
  Fixture *fixture = start_awkward("buffers", (Setup){0});
  const Module *module = fixture->module;
  assert_true(has_decoration(module, 13, SpvDecorationDescriptorSet));
  assert_false(has_decoration(module, 14, SpvDecorationDescriptorSet));
  assert_int_equal(variable_at_binding(module, (Binding){0, 2}, 0), 12);
  assert_true(has_member_decoration(module, 82, 1, SpvDecorationNonWritable));
  assert_true(has_member_decoration(module, 82, ANY_MEMBER, SpvDecorationNonWritable));
  assert_false(has_member_decoration(module, 82, 0, SpvDecorationNonWritable));
  assert_false(has_decoration(module, 82, SpvDecorationNonWritable));
  fixture_free(fixture);
}

static uint32_t count_listings(const Module *module, Id function, Id variable) {
  uint32_t count = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS) {
    for (uint32_t i = interface_start(module, handle); i < operands_at(module, handle).count; i++) {
      count +=
          operand_at(module, handle, 1) == function && operand_at(module, handle, i) == variable;
    }
  }
  return count;
}

static void interfaces_follow_the_version_and_the_calls(void **state) {
  (void)state;
  for (uint32_t minor = 3; minor <= 4; minor++) {
    Fixture *fixture = start_awkward("stages", (Setup){0});
    Module *module = fixture->module;
    module->version = SPIRV_VERSION(1, minor);
    const Id type = intern_numeric(module, U32);
    const Id private = build_variable(module, 0, SpvStorageClassPrivate, type, 0);
    const Id input = build_variable(module, 0, SpvStorageClassInput, type, 0);
    Builder builder = {module, definition_of(module, 51)};
    for (int i = 0; i < 4; i++) {
      build(&builder, SpvOpLoad, type, OPERANDS(ID(i % 2 ? input : private)));
    }
    for (Id entry_point = 1; entry_point <= 3; entry_point++) {
      const bool calls = entry_point != 3;
      assert_int_equal(count_listings(module, entry_point, input), calls);
      assert_int_equal(count_listings(module, entry_point, private), calls && minor == 4);
    }
    assert_int_equal(callers_of(module, 4)->stages, STAGE_COMPUTE | STAGE_VERTEX);
    assert_analyses_are_fresh(module);
    fixture_free(fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_seed_is_written_as_read_and_analyzed_rightly),
      cmocka_unit_test(variants_of_awkward_seeds_are_valid_and_analyzed_rightly),
      cmocka_unit_test(interning_shares_only_what_is_plain),
      cmocka_unit_test(decorations_are_seen_through_groups),
      cmocka_unit_test(interfaces_follow_the_version_and_the_calls),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
