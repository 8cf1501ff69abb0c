/* The seeded property test of the synthesizer. Program N depends on N alone.
 *
 * Each must be valid, of a lawful size and of its stage, within its capabilities, made again by its
 * name, and defined and exact on the interpreter. Over all of them, most work must run and reach an
 * output. With --current, a second spirv-val judges them too. With --target, they must agree with
 * that consumer. --all-operations asks that each row of the table of opcodes occurs, and --digest
 * only prints a hash of the programs, by which builds can be compared. */
#include <stdio.h>

#include "fuzz/engine/sequence_files.h"
#include "fuzz/engine/synthesis/synthesize.h"
#include "fuzz/targets/execution.h"
#include "ir/capabilities.h"
#include "ir/cfg.h"
#include "ir/declarations.h"
#include "ir/opcodes.h"
#include "ir/validator.h"
#include "tests/support/harness.h"
#include "tests/support/seeds.h"

enum { SKIPPED = 77, RESULT_TYPES = RESULT_WRONG_RESULT + 1, WIDTHS = 8 | 16 | 32 | 64 };

static const double required_live_share = 0.9, required_run_share = 0.7;

/* Rows that are for kernels or other stages, that the interpreter does not model, or whose results
 * are never exact. */
static const char *const left_out[] = {"OpConstantSampler",
                                       "OpNop",
                                       "OpLifetime",
                                       "OpEmit",
                                       "OpEndPrimitive",
                                       "OpEndStream",
                                       "OpIgnoreIntersection",
                                       "OpTerminateRay",
                                       "OpReportIntersection",
                                       "OpCopyMemorySized",
                                       "OpInBoundsPtrAccessChain",
                                       "OpGenericPtr",
                                       "OpIsFinite",
                                       "OpIsNormal",
                                       "OpSignBitSet",
                                       "OpLessOrGreater",
                                       "OpOrdered",
                                       "OpUnordered",
                                       "OpImageQueryFormat",
                                       "OpImageQueryOrder",
                                       "OpImageSparse",
                                       "OpAtomicFlag",
                                       "OpAtomicCompareExchangeWeak"};

typedef struct {
  uint64_t programs, first, size;
  bool current, all_operations, only_digest;
  const char *target_text;
  Target target;
  Workspace workspace;
  uint32_t failures, results[RESULT_TYPES], stages;
  uint64_t digest, instructions, computations, live, blocks, blocks_run;
  Map widths; /* From an operation to the widths that it has had, or-ed with 1. */
} Soak;

typedef struct {
  Soak *soak;
  SynthesisOptions options;
  Text name;
  Words words;
  Variant variant;
} Program;

static void require(bool holds, const Error *error) {
  if (holds) return;
  fprintf(stderr, "%s\n", error->message);
  exit(2);
}

static bool check(const Program *program, bool holds, const char *property, const char *detail) {
  if (holds) return true;
  program->soak->failures++;
  printf("FAILED %s: %s\n  %s\n", property, program->name.items, detail);
  fflush(stdout);
  return false;
}

/* One program in four may use no capability, and a few have their stage or an extreme size set. */
static SynthesisOptions options_for(const Soak *soak, uint64_t number) {
  SynthesisOptions options = {true, number, .size = (uint32_t)soak->size};
  if (number % 4 && !soak->target_text) permit_all_capabilities(&options);
  FOR_EACH (char *const, name, soak->target.all_capabilities) {
    if (number % 4) permit_capability(&options, *name);
  }
  if (number % 5 == 0) options.stage = synthesized_stage_names[number / 5 % 3].value;
  if (number % 50 == 1) options.size = SMALLEST_PROGRAM;
  if (number % 500 == 2) options.size = LARGEST_PROGRAM;
  return options;
}

static void check_form(Program *program) {
  const Module *module = &program->variant.module;
  const uint32_t stage = stages_of_entry_point(module, section_start(module, SECTION_ENTRY_POINTS));
  program->soak->stages |= stage;
  program->soak->instructions += module->seed_count;
  check(program, !program->options.stage || stage == program->options.stage, "stage", "");
  check(program, module->seed_count >= SMALLEST_PROGRAM && module->seed_count <= LARGEST_PROGRAM,
        "size", "");
  FOR_EACH_IN_SECTION (at, module, SECTION_CAPABILITIES) {
    const char *name = enumerant_name(capability_names, operand_at(module, at, 0));
    check(program,
          operand_at(module, at, 0) == SpvCapabilityShader || strstr(program->name.items, name),
          "a capability that is not allowed", name);
  }
  CapabilityReport report = report_capabilities(module);
  FOR_EACH (const Need, need, report.missing) {
    check(program, need->certainty == NEED_POSSIBLE, "a capability that is not declared",
          need->cause);
  }
  capability_report_free(&report);
}

static void check_name(Program *program) {
  SynthesisOptions named = {0};
  Words again = {0};
  Error error;
  require(parse_synthetic_name(program->name.items, &named, &error), &error);
  synthesize(named, &again);
  check(program, hash_module(&again) == hash_module(&program->words), "its name makes another", "");
  ARRAY_FREE(again);
}

static void count_operations(Soak *soak, const Module *module) {
  FOR_EACH_IN_MODULE (at, module) {
    const Operation operation = operation_at(module, at);
    const uint32_t width = type_info(module, type_at(module, at)).numeric.width;
    map_put(&soak->widths, operation + 1, map_get(&soak->widths, operation + 1) | width | 1);
  }
}

/* The variable or parameter behind a pointer; or whatever else it starts from. */
static Id root_of(const Module *module, Id pointer) {
  while (is_between(opcode_of(module, pointer), SpvOpAccessChain, SpvOpPtrAccessChain)) {
    pointer = operand_of(module, pointer, 0);
  }
  return pointer;
}

/* A store to a private variable counts only if something live reads that. */
static bool has_live_effect(const Module *module, Handle at, const bool *is_live) {
  const SpvOp opcode = opcode_at(module, at);
  if (opcode != SpvOpStore && opcode != SpvOpCopyMemory) {
    return !result_at(module, at) || opcode == SpvOpFunctionCall || has_trait(opcode, TRAIT_ATOMIC);
  }
  const Id root = root_of(module, operand_at(module, at, 0));
  const SpvStorageClass storage = storage_of(module, root);
  return is_live[root] || opcode_of(module, root) != SpvOpVariable ||
         (storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate);
}

/* Counts the computations from which data flows to an output, a branch or a call. */
static void measure_liveness(Soak *soak, const Module *module) {
  bool *is_live = allocate(module->bound, sizeof(bool));
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (Handle at = instruction_at(module, 0)->previous; function_at(module, at);
         at = instruction_at(module, at)->previous) {
      const Id result = result_at(module, at);
      if (!(result && is_live[result]) && !has_live_effect(module, at, is_live)) continue;
      FOR_EACH_ID_OPERAND (id, module, at) {
        has_changed |= !is_live[id];
        is_live[id] = true;
      }
    }
  }
  FOR_EACH_IN_SECTION (at, module, SECTION_FUNCTIONS) {
    if (!block_at(module, at) || !type_at(module, at) || is_non_semantic(module, at)) continue;
    soak->computations++;
    soak->live += is_live[result_at(module, at)] || has_live_effect(module, at, is_live);
  }
  free(is_live);
}

static void check_exactness(Program *program, EntryPointRun *run) {
  const Bounds *bounds = bounds_of(run);
  bool is_exact = !bounds->unbounded;
  for (uint32_t i = 0; is_exact && i < bounds->runs.count; i++) {
    FOR_EACH (const Output, output, run->outcome.outputs) {
      const Output *bounded = find_output(&bounds->runs.items[i], &output->site);
      is_exact &= bounded && bounded->error == 0 && bounded->bits == output->bits;
    }
  }
  check(program, is_exact, "rounding can reach an output", "");
  check(program, run->outcome.outputs.count, "it has no output", "");
}

static void try_target(Program *program, Expectation *expectation) {
  Soak *soak = program->soak;
  const TestSetup setup = {
      &soak->workspace, {DEFAULT_TARGET_SECONDS, DEFAULT_TARGET_MEGABYTES}, expectation};
  Result result = {0};
  Error error;
  require(test_module(&setup, &soak->target, soak->target.recipes.items[0], &program->words,
                      &result, &error),
          &error);
  soak->results[result.type]++;
  if (result.type != RESULT_PASSED) {
    printf("%s: %s: %s\n", result_name(result.type), program->name.items, result.signature.text);
    fflush(stdout);
  }
  result_free(&result);
}

/* Every third program runs on inputs of any magnitude, and in several workgroups. */
static void check_run(Program *program) {
  Soak *soak = program->soak;
  const Module *module = &program->variant.module;
  Inputs inputs = {0};
  if (program->options.seed % 3 == 0 && !soak->target_text) {
    inputs = (Inputs){.seed = program->options.seed, .dispatch = {1, 2, 1}};
    inputs.derived[SORT_DATA] = inputs.derived[SORT_PARAMETERS] =
        (Distribution){1, {{0, UINT32_MAX}}};
    inputs.derived[SORT_FLOATS] = (Distribution){1, {{-32, 32}}};
  }
  Profile profile = {allocate(module->instructions.count, sizeof(bool))};
  Expectation expectation;
  expectation_init_profiled(&expectation, &program->variant, &inputs, SET_BUDGET, &profile);
  if (check(program, expectation.status == SEED_DEFINED, "it is not defined",
            expectation.reason.message)) {
    check_exactness(program, expectation.runs);
    if (soak->target_text) try_target(program, &expectation);
  }
  FOR_EACH_IN_SECTION (at, module, SECTION_FUNCTIONS) {
    if (!block_at(module, at)) continue;
    soak->blocks++;
    soak->blocks_run += profile.has_run[definition_of(module, block_at(module, at))];
  }
  expectation_free(&expectation);
  free(profile.has_run);
}

static void check_program(Program *program) {
  Soak *soak = program->soak;
  Environment environment = {target_envs};
  while (environment.target->spirv_version < program->words.items[HEADER_VERSION]) {
    environment.target++;
  }
  Error error;
  if (!check(program, is_valid_in(environment, &program->words, &error), "it is invalid",
             error.message)) {
    return;
  }
  if (soak->current) {
    check(program, current_validator_accepts(&program->words, environment, &error),
          "the current spirv-val rejects it", error.message);
  }
  require(
      variant_init(&program->variant, &program->words, environment, (StatedFacts){0}, NULL, &error),
      &error);
  check_form(program);
  if (program->options.seed % 4 == 1) check_name(program);
  count_operations(soak, &program->variant.module);
  measure_liveness(soak, &program->variant.module);
  check_run(program);
}

static void try_program(Soak *soak, uint64_t number) {
  Program program = {soak, options_for(soak, number)};
  append_synthetic_name(settle_options(program.options), &program.name);
  synthesize(program.options, &program.words);
  soak->digest = mix_bits(soak->digest + hash_module(&program.words));
  if (!soak->only_digest) check_program(&program);
  variant_free(&program.variant);
  ARRAY_FREE(program.words);
  ARRAY_FREE(program.name);
}

static bool is_left_out(Operation operation) {
  Text name = {0};
  const char *own = operation_name(operation);
  text_format(&name, "%s%s", starts_with(own, "Op") ? "" : "Op", own);
  bool is_found = false;
  for (size_t i = 0; i < LENGTH(left_out); i++) is_found |= starts_with(name.items, left_out[i]);
  ARRAY_FREE(name);
  return is_found;
}

/* Those at which a calculation must occur, and 1 for occurring at all. */
static uint32_t required_widths(const OpcodeInfo *row) {
  if (row->effect > EFFECT_PARTIAL || !(row->traits & TRAIT_COMPONENTWISE) ||
      (row->traits & (TRAIT_ONLY_32_BITS | TRAIT_VULKAN_32_BITS))) {
    return 1;
  }
  return 1 | (row->kinds >> UNSIGNED & 1 ? WIDTHS : row->kinds >> FLOATING & 1 ? WIDTHS - 8 : 0);
}

static bool report_operations(const Soak *soak) {
  uint32_t wanted = 0;
  uint32_t found = 0;
  for (uint32_t i = 0; i < opcode_row_count; i++) {
    const OpcodeInfo *row = &opcode_rows[i];
    if (is_left_out(row->operation)) continue;
    const uint32_t seen = map_get(&soak->widths, row->operation + 1);
    const uint32_t missing = required_widths(row) & ~seen;
    wanted++;
    found += soak->all_operations ? !missing : seen != 0;
    if (missing && soak->all_operations) {
      printf("FAILED: %s is missing%s\n", operation_name(row->operation),
             seen ? " at some width" : "");
    }
  }
  printf("%u of %u operations occur\n", found, wanted);
  return soak->all_operations ? found == wanted : 3 * found >= 2 * wanted;
}

static bool report_target(const Soak *soak) {
  printf("%s:", soak->target.version);
  uint32_t failures = 0;
  for (TestStatus type = 0; type <= RESULT_WRONG_RESULT; type++) {
    printf("%s %u %s", type ? "," : "", soak->results[type], result_name(type));
    if (is_failure(type)) failures += soak->results[type];
  }
  printf("\n");
  return !failures && 2 * soak->results[RESULT_PASSED] >= soak->programs;
}

static bool report(const Soak *soak) {
  const double live = (double)soak->live / (double)MAX(soak->computations, 1U);
  const double run = (double)soak->blocks_run / (double)MAX(soak->blocks, 1U);
  printf("%llu programs of %.0f instructions on average, %u failures\n",
         (unsigned long long)soak->programs, (double)soak->instructions / (double)soak->programs,
         soak->failures);
  printf("%.1f%% of computations are live, and %.1f%% of instructions run\n", 100 * live,
         100 * run);
  const bool has_operations = report_operations(soak);
  const bool agrees = !soak->target_text || report_target(soak);
  return !soak->failures && live >= required_live_share && run >= required_run_share &&
         soak->stages == (STAGE_COMPUTE | STAGE_VERTEX | STAGE_FRAGMENT) && has_operations &&
         agrees;
}

int main(int count, char **arguments) {
  (void)count;
  Soak soak = {.programs = 20000};
  parse_flags(arguments, (const Flag[]){{"--programs", &soak.programs},
                                        {"--first", &soak.first},
                                        {"--size", &soak.size},
                                        {"--current", .present = &soak.current},
                                        {"--all-operations", .present = &soak.all_operations},
                                        {"--digest", .present = &soak.only_digest},
                                        {"--target", .text = &soak.target_text},
                                        {0}});
  Error error;
  if (soak.current && !current_validator()) return SKIPPED;
  require(!soak.target_text || (target_open(&soak.target, soak.target_text, &error) &&
                                workspace_open(&soak.workspace, &error)),
          &error);
  for (uint64_t i = 0; i < soak.programs; i++) try_program(&soak, soak.first + i);
  if (soak.only_digest) printf("%016llx\n", (unsigned long long)soak.digest);
  const bool passed = soak.only_digest || report(&soak);
  map_free(&soak.widths);
  if (soak.target_text) {
    workspace_close(&soak.workspace);
    target_close(&soak.target);
  }
  return !passed;
}
