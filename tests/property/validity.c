/* The seeded property tests that need no execution, on every seed and every kind.
 *
 * For each seed it makes --variants variants, and checks that each step is valid and keeps the
 * invariants of the facts, that both
 * encodings replay to the same bytes, that subsequences are valid, and that a skipped step changes
 * nothing, and that no capability or extension is added unasked or needed without being declared.
 * Over all of them it checks that steps survive the deletion of another, and that every kind and
 * every read-modify-write occurs. With --current, a second spirv-val judges the variants too.
 * With --from, only the seeds whose path holds that text take part. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "fuzz/engine/generate.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/minimize/reduce/construct_rules.h"
#include "fuzz/oracle/validator_message.h"
#include "ir/capabilities.h"
#include "ir/capability_table.h"
#include "ir/cfg.h"
#include "ir/resource_rules.h"
#include "tests/support/harness.h"
#include "tests/support/seeds.h"

enum { SUBSEQUENCES = 3, DELETIONS = 5, ATOMIC_OPCODES = SpvOpAtomicXor - SpvOpAtomicExchange + 1 };
typedef enum { IN_STORAGE_BUFFER, IN_BUFFER_BLOCK, IN_WORKGROUP, STORAGE_COUNT } Storage;
static const double required_survival = 0.95;

typedef struct {
  uint64_t variants, steps, first, jobs;
  bool validate_final, current;
  const char *only, *from;
  Strings seeds;
  DonorSet donors;
  atomic_uint next_seed;
} Plan;

typedef struct {
  Plan *plan;
  uint32_t failures, variants, checked_by_current, misjudged, deletions, guards, run_time_guards;
  double survival;
  KindCounts kinds;
  uint32_t atomics[ATOMIC_OPCODES][STORAGE_COUNT][2];
} Tally;

typedef struct {
  Tally *tally;
  const char *path;
  uint64_t number;
  Sequence *sequence;
  Growth growth, other;
  bool use_current;
  Random random;
} Trial;

static bool check(Trial *trial, bool holds, const char *property, const char *detail) {
  if (holds) return true;
  trial->tally->failures++;
  flockfile(stdout);
  printf("FAILED %s: fuzz %s --seed %llu --steps %llu", property, trial->path,
         (unsigned long long)trial->number, (unsigned long long)trial->tally->plan->steps);
  if (trial->tally->plan->only) printf(" --only %s", trial->tally->plan->only);
  print_sequence_options(trial->sequence, &trial->tally->plan->donors);
  printf("\n  %s\n", detail);
  funlockfile(stdout);
  return false;
}

static bool same_words(const Words *a, const Words *b) {
  return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof(uint32_t)) == 0;
}

static void check_encoding(Trial *trial, const Text *encoding, const char *property) {
  Sequence sequence = {0};
  Variant seed = {0};
  Text warnings = {0};
  Error error;
  uint64_t hash = 0;
  sequence.seed_source = sequence.facts_source = trial->path;
  if (check(trial,
            sequence_decode(&sequence, encoding, &hash, &error) &&
                sequence_start(&sequence, &seed, &warnings, &error),
            property, error.message)) {
    Growth growth;
    growth_init(&growth, &seed, VALIDATE_NONE);
    growth_replay(&growth, sequence.steps.items, sequence.steps.count);
    growth_finish(&growth);
    check(trial, !growth.skipped.count && same_words(&growth.words, &trial->growth.words), property,
          "the bytes differ");
    growth_free(&growth);
  }
  ARRAY_FREE(warnings);
  variant_free(&seed);
  sequence_free(&sequence);
}

static void check_encodings(Trial *trial) {
  Text binary = {0};
  Text json = {0};
  sequence_encode(trial->sequence, &trial->growth.steps, &binary, &json);
  check_encoding(trial, &binary, "binary replay");
  check_encoding(trial, &json, "JSON replay");
  ARRAY_FREE(binary);
  ARRAY_FREE(json);
}

static bool loads_a_pointer(const Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (opcode_at(module, handle) == SpvOpLoad && is_pointer(module, result_at(module, handle))) {
      return true;
    }
  }
  return false;
}

static void check_with_current(Trial *trial, const Growth *growth, const char *property) {
  if (!trial->use_current) return;
  Error error;
  trial->tally->checked_by_current++;
  const bool accepted =
      current_validator_accepts(&growth->words, trial->sequence->environment, &error);
  const bool may_be_misjudged =
      !accepted && is_misapplied_rule(error.message) && loads_a_pointer(&growth->variant.module);
  trial->tally->misjudged += may_be_misjudged;
  check(trial, accepted || may_be_misjudged, property, error.message);
}

static bool comes_with_allowed_capability(const Variant *seed, const char *extension) {
  FOR_EACH (const uint32_t, capability, seed->allowed_capabilities) {
    if (belongs_to_extension(*capability, extension)) return true;
  }
  return seed->may_add_non_semantic && strcmp(extension, NON_SEMANTIC_EXTENSION) == 0;
}

/* Removed instructions count too, so this sees what any step has added. */
static void check_declarations(Trial *trial, const Growth *growth) {
  const Variant *seed = growth->seed;
  const Module *module = &growth->variant.module;
  for (Handle handle = module->seed_count + 1; handle < module->instructions.count; handle++) {
    if (opcode_at(module, handle) == SpvOpCapability) {
      const uint32_t capability = operand_at(module, handle, 0);
      check(trial,
            has_capability(&seed->module, capability) || may_gain_capability(seed, capability),
            "only allowed capabilities are added", enumerant_name(capability_names, capability));
    } else if (opcode_at(module, handle) == SpvOpExtension) {
      Text name = {0};
      string_at(module, handle, 0, &name);
      check(trial, comes_with_allowed_capability(seed, text_string(&name)),
            "only the extensions of allowed capabilities are added", text_string(&name));
      ARRAY_FREE(name);
    }
  }
}

static void check_capabilities(Trial *trial, const Growth *growth) {
  check_declarations(trial, growth);
  CapabilityReport before = report_capabilities(&growth->seed->module);
  CapabilityReport after = report_capabilities(&growth->variant.module);
  FOR_EACH (const Need, need, after.missing) {
    bool inherited = false;
    FOR_EACH (const Need, old, before.missing) inherited |= is_same_need(need, old);
    Text text = {0};
    describe_need(need, &text);
    text_format(&text, ", for %s", need->cause);
    check(trial, inherited, "what is needed is declared", text_string(&text));
    ARRAY_FREE(text);
  }
  capability_report_free(&before);
  capability_report_free(&after);
}

/* NonUniform is a rule for accesses that run. Loads of images stay, since the rule on them
 * is static. */
static void remove_dead_accesses(Module *module, const Facts *facts) {
  Words dead = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const SpvOp opcode = opcode_at(module, handle);
    if ((is_access(opcode) || opcode == SpvOpCopyMemory) &&
        facts_say(facts, block_at(module, handle), FACT_DEAD) &&
        storage_of(module, operand_at(module, handle, 0)) != SpvStorageClassUniformConstant) {
      ARRAY_PUSH(dead, handle);
    }
  }
  FOR_EACH (const Handle, handle, dead) {
    if (result_at(module, *handle)) {
      module_rewrite(module, *handle, SpvOpUndef, type_at(module, *handle), NO_OPERANDS);
    } else {
      module_remove(module, *handle);
    }
  }
  ARRAY_FREE(dead);
}

/* An index that steps have obscured looks divergent, so only a run tells whether it needs
 * NonUniform. */
static void check_resource_rules(Trial *trial, const Growth *growth) {
  Module live = {0};
  module_copy(&live, &growth->variant.module);
  remove_dead_accesses(&live, &growth->variant.facts);
  const ResourceRules broken =
      find_violations(&live, &growth->seed->module).rules & ~(1U << RULE_NON_UNIFORM_KEPT);
  module_free(&live);
  check(trial, !broken, "the rules that no validator checks are kept",
        broken ? violation_phrase(first_rule(broken)) : "");
}

static void check_constructs(Trial *trial, const Growth *growth) {
  check(trial,
        count_malformed_constructs(&growth->seed->module) ||
            !count_malformed_constructs(&growth->variant.module),
        "constructs stay well formed", "one is not");
}

/* Replaying only the steps that applied, each with fresh analyses, must give the same bytes. So
 * neither a skipped step nor a cache has left a trace. */
static void check_nothing_lingers(Trial *trial) {
  Variant variants[2] = {0};
  Words words = {0};
  uint32_t at = 0;
  variant_copy(&variants[at], trial->other.seed);
  FOR_EACH (StepMessage *const, step, trial->other.steps) {
    variant_copy(&variants[!at], &variants[at]);
    at = !at;
    apply_step(&variants[at], *step, NULL);
  }
  module_write(&variants[at].module, &words);
  check(trial, same_words(&words, &trial->other.words), "skipped steps and caches leave no trace",
        "the bytes differ");
  ARRAY_FREE(words);
  variant_free(&variants[0]);
  variant_free(&variants[1]);
}

static void check_subsequences(Trial *trial) {
  static const uint32_t percent_kept[SUBSEQUENCES] = {25, 60, 90};
  for (size_t i = 0; i < SUBSEQUENCES; i++) {
    growth_restart(&trial->other);
    FOR_EACH (StepMessage *const, step, trial->growth.steps) {
      if (random_chance(&trial->random, percent_kept[i])) growth_replay(&trial->other, step, 1);
    }
    if (!check(trial, growth_finish(&trial->other), "a subsequence is valid",
               trial->other.rejection.message)) {
      continue;
    }
    check_capabilities(trial, &trial->other);
    check_resource_rules(trial, &trial->other);
    check_constructs(trial, &trial->other);
    if (i != trial->number % SUBSEQUENCES) continue;
    check_nothing_lingers(trial);
    check_with_current(trial, &trial->other, "a subsequence passes the current spirv-val");
  }
}

static void measure_survival(Trial *trial) {
  const Steps *steps = &trial->growth.steps;
  trial->other.checks_facts = false;
  for (uint32_t i = 0; i < DELETIONS && steps->count > 1; i++) {
    const uint32_t deleted = random_below(&trial->random, steps->count - 1);
    const uint32_t later = steps->count - deleted - 1;
    growth_restart(&trial->other);
    growth_replay(&trial->other, steps->items, deleted);
    growth_replay(&trial->other, steps->items + deleted + 1, later);
    trial->tally->survival += 1 - (double)trial->other.skipped.count / later;
    trial->tally->deletions++;
  }
}

static void count_shapes(Tally *tally, const Variant *variant) {
  const Module *module = &variant->module;
  for (Handle handle = module->seed_count + 1; handle < module->instructions.count; handle++) {
    const SpvOp opcode = opcode_at(module, handle);
    const Id first = operand_at(module, handle, 0);
    if (opcode == SpvOpBranchConditional) {
      tally->guards++;
      tally->run_time_guards += facts_say(&variant->facts, first, FACT_RUN_TIME);
    }
    if (opcode < SpvOpAtomicExchange || opcode > SpvOpAtomicXor) continue;
    const Storage storage = storage_of(module, first) == SpvStorageClassWorkgroup ? IN_WORKGROUP
                            : storage_of(module, first) == SpvStorageClassUniform
                                ? IN_BUFFER_BLOCK
                                : IN_STORAGE_BUFFER;
    const bool dead = facts_say(&variant->facts, instruction_at(module, handle)->block, FACT_DEAD);
    tally->atomics[opcode - SpvOpAtomicExchange][storage][dead]++;
  }
}

static void run_trial(Trial *trial, const Variant *seed) {
  const Plan *plan = trial->tally->plan;
  GenerateOptions options = {.random_seed = trial->number,
                             .steps = (uint32_t)plan->steps,
                             .donors = donors_of(&plan->donors)};
  exclude_all_but(plan->only, options.excluded);
  Arena arena = {0};
  growth_init(&trial->growth, seed, plan->validate_final ? VALIDATE_FINAL : VALIDATE_STEP);
  growth_init(&trial->other, seed, VALIDATE_FINAL);
  trial->growth.checks_facts = trial->other.checks_facts = true;
  const StopReason stop = generate(&trial->growth, &options, &arena, &trial->tally->kinds);
  trial->tally->variants++;
  if (check(trial, growth_finish(&trial->growth), "every step is valid",
            trial->growth.rejection.message) &&
      check(trial, stop == STOP_DONE || plan->only, "all steps are applied", describe_stop(stop))) {
    check_with_current(trial, &trial->growth, "the variant passes the current spirv-val");
    check_capabilities(trial, &trial->growth);
    check_resource_rules(trial, &trial->growth);
    check_constructs(trial, &trial->growth);
    check_encodings(trial);
    check_subsequences(trial);
    measure_survival(trial);
    count_shapes(trial->tally, &trial->growth.variant);
  }
  growth_free(&trial->growth);
  growth_free(&trial->other);
  arena_free(&arena);
}

static void test_seed(Tally *tally, uint32_t index) {
  const Plan *plan = tally->plan;
  Sequence sequence = {.scratch_buffer = {7, 63}};
  Trial trial = {tally, plan->seeds.items[index], .sequence = &sequence, .random = {index}};
  Error error;
  const bool loaded = check(&trial, load_seed(&sequence, trial.path, NULL, &error),
                            "the seed is accepted", error.message);
  trial.use_current = loaded && plan->current &&
                      current_validator_accepts(&sequence.seed, sequence.environment, &error);
  for (uint64_t i = 0; loaded && i < plan->variants; i++) {
    /* Each module gets its own random seeds, and so its own subsets of the kinds. */
    trial.number = plan->first + index * plan->variants + i;
    sequence.has_scratch_buffer = (index + i) % 2 == 0;
    sequence.inexact = trial.number % 5 == 0;
    sequence.inputs_supplied = mix_bits(trial.number) % 2;
    choose_capabilities(&sequence, trial.number, &sequence.arena);
    Variant seed;
    Text warnings = {0};
    if (check(&trial, sequence_start(&sequence, &seed, &warnings, &error), "the seed starts",
              error.message)) {
      run_trial(&trial, &seed);
    }
    ARRAY_FREE(warnings);
    variant_free(&seed);
  }
  sequence_free(&sequence);
}

static void *work(void *context) {
  Tally *tally = context;
  for (uint32_t index; (index = tally->plan->next_seed++) < tally->plan->seeds.count;) {
    const char *from = tally->plan->from;
    if (!from || strstr(tally->plan->seeds.items[index], from)) test_seed(tally, index);
  }
  return NULL;
}

static void add_tally(Tally *total, const Tally *tally) {
  total->failures += tally->failures;
  total->variants += tally->variants;
  total->checked_by_current += tally->checked_by_current;
  total->misjudged += tally->misjudged;
  total->deletions += tally->deletions;
  total->survival += tally->survival;
  total->guards += tally->guards;
  total->run_time_guards += tally->run_time_guards;
  for (size_t i = 0; i < KIND_COUNT; i++) {
    total->kinds.attempts[i] += tally->kinds.attempts[i];
    total->kinds.successes[i] += tally->kinds.successes[i];
  }
  for (size_t i = 0; i < ATOMIC_OPCODES; i++) {
    for (size_t j = 0; j < (size_t)STORAGE_COUNT * 2; j++) {
      total->atomics[i][j / 2][j % 2] += tally->atomics[i][j / 2][j % 2];
    }
  }
}

static bool report(const Tally *total) {
  uint32_t rarest_kind = UINT32_MAX;
  for (size_t i = 0; i < KIND_COUNT; i++) {
    if (!total->kinds.attempts[i] && total->plan->only) continue;
    printf("%-24s %7u applied of %7u attempts\n", kinds[i].name, total->kinds.successes[i],
           total->kinds.attempts[i]);
    rarest_kind = MIN(rarest_kind, total->kinds.successes[i]);
  }
  uint32_t rarest_atomic = UINT32_MAX;
  for (size_t i = 0; i < ATOMIC_OPCODES; i++) {
    if (i + SpvOpAtomicExchange == SpvOpAtomicCompareExchangeWeak) continue;
    for (size_t j = 0; j < (size_t)STORAGE_COUNT * 2; j++) {
      rarest_atomic = MIN(rarest_atomic, total->atomics[i][j / 2][j % 2]);
    }
  }
  const double survival = total->survival / total->deletions;
  printf(
      "%u seeds, %u variants, %u failures; %u modules checked by the current spirv-val, and %u "
      "rejected by a rule that it misapplies\n",
      total->plan->seeds.count, total->variants, total->failures, total->checked_by_current,
      total->misjudged);
  printf("later steps that survive a deletion: %.2f%% over %u deletions\n", 100 * survival,
         total->deletions);
  printf("guards on run-time values: %u of %u\n", total->run_time_guards, total->guards);
  printf("the rarest of 13 opcodes x 3 storage classes x dead or live occurs %u times\n",
         rarest_atomic);
  if (total->plan->only || total->plan->from) return !total->failures;
  /* A smaller sample may miss one of these by chance. */
  const bool covers_all =
      (rarest_kind && rarest_atomic) || total->variants * total->plan->steps < 50000;
  return !total->failures && covers_all && survival >= required_survival &&
         total->run_time_guards > total->guards / 2;
}

int main(int count, char **arguments) {
  Plan plan = {.variants = 20, .steps = 200, .jobs = 1};
  (void)count;
  parse_flags(arguments, (const Flag[]){{"--variants", &plan.variants},
                                        {"--steps", &plan.steps},
                                        {"--first", &plan.first},
                                        {"--jobs", &plan.jobs},
                                        {"--only", .text = &plan.only},
                                        {"--from", .text = &plan.from},
                                        {"--validate-final", .present = &plan.validate_final},
                                        {"--current", .present = &plan.current},
                                        {0}});
  if (plan.current && !current_validator()) {
    printf("skipped: SPVMORPH_CURRENT_SPIRV_VAL is not set\n");
    return EXIT_SKIPPED;
  }
  plan.seeds = list_seeds();
  load_donors(&plan.donors);
  Tally *tallies = allocate(plan.jobs, sizeof *tallies);
  Tally total = {&plan};
  for (size_t i = 0; i < plan.jobs; i++) tallies[i].plan = &plan;
  run_threads(work, tallies, sizeof *tallies, plan.jobs);
  for (size_t i = 0; i < plan.jobs; i++) add_tally(&total, &tallies[i]);
  const bool passed = report(&total);
  free(tallies);
  free_paths(&plan.seeds);
  donor_set_free(&plan.donors);
  return !passed;
}
