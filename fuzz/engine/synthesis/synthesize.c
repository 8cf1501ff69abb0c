/* A program from start to end: its stage, size and style, its entry point, and its size again. */
#include "fuzz/engine/synthesis/synthesizer.h"
#include "ir/encoding.h"
#include "transforms/kinds.h"

enum { FOR_OUTLINE = 1 << 22, FOR_ATTEMPTS, PATIENT_ATTEMPTS = 6, INSTRUCTIONS_PER_NAME = 25 };

typedef enum { NO_DEBUG_INFO, NAMES_AND_LINES, SHADER_DEBUG_INFO } DebugLevel;

static uint32_t draw_stage(Policy policy, Random *random) {
  static const uint32_t stages[] = {STAGE_COMPUTE, STAGE_COMPUTE, STAGE_FRAGMENT, STAGE_VERTEX};
  if (policy == POLICY_ATOMICS) return STAGE_COMPUTE;
  if (policy == POLICY_SUBGROUPS) return random_chance(random, 80) ? STAGE_COMPUTE : STAGE_FRAGMENT;
  if (policy == POLICY_IMAGES && random_chance(random, 40)) return STAGE_FRAGMENT;
  return RANDOM_ITEM(random, stages);
}

/* A campaign pays for each instruction at every step, so most programs are small. */
static uint32_t draw_size(Random *random) {
  static const uint32_t limits[] = {100, 200, 300, 300, 400, 400, 400, 600, 600, 800, 1200};
  const uint32_t limit = random_chance(random, 4) ? LARGEST_PROGRAM : RANDOM_ITEM(random, limits);
  const uint32_t least = MIN(limit / 2, 1200U);
  return least + random_below(random, limit - least + 1);
}

static uint32_t draw_version(const SynthesisOptions *options, Random *random) {
  static const uint32_t minors[] = {0, 0, 3, 3, 3, 3, 4, 5, 5, 5, 6, 6};
  uint32_t minor = RANDOM_ITEM(random, minors);
  if (!minor && (1 << options->policy & (POINTERS | SUBGROUPS))) minor = 3;
  return options->version ? MIN(options->version, SPIRV_VERSION(1, minor))
                          : SPIRV_VERSION(1, minor);
}

/* From SPIR-V 1.6 on, non-semantic instructions need no extension. */
static DebugLevel draw_debug_level(const SynthesisOptions *options, Random *random) {
  if (options->size < 200) return NO_DEBUG_INFO;
  const bool is_core = options->version >= SPIRV_VERSION(1, 6);
  if (options->non_semantic || (is_core && random_chance(random, 15))) return SHADER_DEBUG_INFO;
  return random_chance(random, 25) ? NAMES_AND_LINES : NO_DEBUG_INFO;
}

static uint32_t draw_percent(Synthesizer *s, uint32_t least, uint32_t most) {
  return least + (most - least) * below(s, 4) / 3;
}

static void draw_style(Synthesizer *s) {
  Style *style = &s->style;
  style->constants = has_policy(s, FOLDING) ? draw_percent(s, 40, 85) : draw_percent(s, 15, 35);
  style->floats = draw_percent(s, 0, has_policy(s, FOLDING | ARITHMETIC) ? 75 : 45);
  style->vectors = draw_percent(s, 5, 65);
  style->mixed_signs = chance(s, 50) ? draw_percent(s, 10, 40) : 0;
  style->in_memory = has_policy(s, LOOPS) ? draw_percent(s, 0, 30) : draw_percent(s, 0, 100);
  style->split_chains = chance(s, 50) ? draw_percent(s, 20, 100) : 0;
  style->oddities = has_policy(s, CONTROL_FLOW) ? draw_percent(s, 20, 50) : draw_percent(s, 0, 15);
  style->precise = chance(s, 20) ? draw_percent(s, 20, 100) : 0;
  style->traces_path = chance_under(s, CONTROL_FLOW, 90, 10);
  style->is_relaxed = chance(s, 8);
  style->is_collective =
      s->options.stage != STAGE_VERTEX && chance_under(s, SUBGROUPS | ATOMICS | IMAGES, 95, 25);
  style->has_vulkan_memory_model = use_capability(s, SpvCapabilityVulkanMemoryModel);
  style->index = chance(s, 50) ? I32 : U32;
  for (size_t i = 0; i < LENGTH(style->favourites); i++) style->favourites[i] = draw_numeric(s);
}

static void emit_entry_point(Synthesizer *s) {
  Module *module = s->module;
  const bool is_physical =
      s->pointers.count && s->pointers.items[0]->storage == SpvStorageClassPhysicalStorageBuffer;
  module_append(module, SECTION_MEMORY_MODEL, SpvOpMemoryModel, 0, 0,
                OPERANDS(LITERAL(is_physical ? SpvAddressingModelPhysicalStorageBuffer64
                                             : SpvAddressingModelLogical),
                         LITERAL(s->style.has_vulkan_memory_model ? SpvMemoryModelVulkan
                                                                  : SpvMemoryModelGLSL450)));
  const SpvExecutionModel model = s->options.stage == STAGE_COMPUTE  ? SpvExecutionModelGLCompute
                                  : s->options.stage == STAGE_VERTEX ? SpvExecutionModelVertex
                                                                     : SpvExecutionModelFragment;
  const Handle entry_point = module_append(module, SECTION_ENTRY_POINTS, SpvOpEntryPoint, 0, 0,
                                           OPERANDS(LITERAL(model), ID(s->main)));
  module_add_string(module, entry_point, "main");
  FOR_EACH_IN_SECTION (at, module, SECTION_GLOBALS) {
    add_to_interfaces(module, s->main, result_at(module, at));
  }
}

static void write_program(Synthesizer *s) {
  declare_global(s->module, SpvOpTypeVoid, 0, NO_OPERANDS);
  module_append(s->module, SECTION_CAPABILITIES, SpvOpCapability, 0, 0,
                OPERANDS(LITERAL(SpvCapabilityShader)));
  draw_style(s);
  start_frame(s, NULL, &(Words){0});
  s->main = s->frame.function;
  s->scope.end = s->size;
  s->scope.may_return = !s->style.is_collective;
  s->scope.convergence = s->style.is_collective ? UNIFORM : SCATTERED;
  const Id word = draw_prologue(s);
  draw_function_body(s, word, NULL);
  emit_entry_point(s);
}

/* The steps that give any module debug information. Returns the number of instructions. */
static uint32_t describe_program(Synthesizer *s, DebugLevel level, Words *words) {
  Variant variant = {0};
  Error error;
  variant_init(&variant, words, s->module->environment, (StatedFacts){0}, NULL, &error);
  variant.may_add_non_semantic = true;
  for (uint32_t i = 0; i < module_size(s) / INSTRUCTIONS_PER_NAME; i++) {
    generate_step(NULL, &variant, &kinds[KIND_AddDebugInfo], &s->random, &s->arena);
  }
  if (level == SHADER_DEBUG_INFO) {
    generate_step(NULL, &variant, &kinds[KIND_DescribeSource], &s->random, &s->arena);
  }
  module_write(&variant.module, words);
  const uint32_t count = instruction_count(&variant.module);
  variant_free(&variant);
  return count;
}

static void synthesizer_free(Synthesizer *s) {
  ARRAY_FREE(s->leaves);
  ARRAY_FREE(s->aggregates);
  ARRAY_FREE(s->pointers);
  ARRAY_FREE(s->globals);
  ARRAY_FREE(s->callees);
  ARRAY_FREE(s->textures);
  ARRAY_FREE(s->spec_constants);
  map_free(&s->built_ins);
  arena_free(&s->arena);
}

/* The options leave nothing to draw. Returns the number of instructions. */
static uint32_t attempt(SynthesisOptions options, DebugLevel debug_level, uint32_t number,
                        uint32_t size, Words *words) {
  uint32_t header[HEADER_WORDS] = {SpvMagicNumber, options.version, 0, 1};
  Environment environment = {0};
  Module module;
  Error error;
  environment_set_target(&environment, "vulkan1.3", &error);
  module_read(&module, &(Words){header, HEADER_WORDS}, environment, &error);
  Synthesizer s = {options, random_for(options, FOR_ATTEMPTS + number), .module = &module,
                   .size = size};
  write_program(&s);
  module_write(&module, words);
  const uint32_t count =
      debug_level ? describe_program(&s, debug_level, words) : instruction_count(&module);
  synthesizer_free(&s);
  module_free(&module);
  return count;
}

static Random draw_outline(SynthesisOptions *options) {
  *options = settle_options(*options);
  Random random = random_for(*options, FOR_OUTLINE);
  if (!options->stage) options->stage = draw_stage(options->policy, &random);
  if (!options->size) options->size = draw_size(&random);
  return random;
}

uint32_t intended_size(SynthesisOptions options) {
  draw_outline(&options);
  return options.size;
}

void synthesize(SynthesisOptions options, Words *words) {
  Random random = draw_outline(&options);
  options.version = draw_version(&options, &random);
  const DebugLevel level = draw_debug_level(&options, &random);
  /* How much follows the last statement is known only afterwards, so the aim may need correcting.
   */
  uint32_t aim = options.size * (level == SHADER_DEBUG_INFO ? 50 : 75) / 100;
  for (uint32_t number = 0;; number++) {
    const uint32_t count = attempt(options, level, number, aim, words);
    const uint32_t slack = options.size / 4 * (1 + number / PATIENT_ATTEMPTS);
    if (count >= SMALLEST_PROGRAM && count <= LARGEST_PROGRAM && count <= options.size + slack &&
        count + slack >= options.size) {
      return;
    }
    aim = (aim + aim * options.size / count) / 2 + 1;
  }
}
