/* What a program may be like, and the name that says so. */
#include "fuzz/engine/synthesis/options.h"

#include "base/command_line.h"
#include "base/file.h"
#include "transforms/core/variant.h"

enum { FOR_POLICY = 1 << 20, DEBUG_INFO_PERCENT = 15, LATEST_VERSION = SPIRV_VERSION(1, 6) };

#define USUAL(name, ...) \
  { SpvCapability##name, __VA_ARGS__ }

static const OptionalCapability optional[] = {
    USUAL(Int8, 10, 35, EXPRESSIONS),
    USUAL(Int16, 15, 45, EXPRESSIONS | SUBGROUPS),
    USUAL(Int64, 15, 45, EXPRESSIONS | POINTERS | ATOMICS),
    USUAL(Float16, 10, 35, EXPRESSIONS | SUBGROUPS),
    USUAL(Float64, 10, 40, EXPRESSIONS),
    USUAL(StorageBuffer8BitAccess, 10, 30, AGGREGATES, 3),
    USUAL(StorageBuffer16BitAccess, 20, 50, AGGREGATES, 3),
    USUAL(VariablePointersStorageBuffer, 4, 40, POINTERS, 3),
    USUAL(VariablePointers, 2, 20, POINTERS, 3),
    USUAL(PhysicalStorageBufferAddresses, 6, 50, POINTERS, 3),
    USUAL(VulkanMemoryModel, 3, 20, ATOMICS, 3, "SPV_KHR_vulkan_memory_model"),
    USUAL(Int64Atomics, 0, 25, ATOMICS, 3),
    USUAL(AtomicFloat32AddEXT, 0, 15, ATOMICS, 3),
    USUAL(AtomicFloat32MinMaxEXT, 0, 10, ATOMICS, 3),
    USUAL(GroupNonUniform, 4, 100, SUBGROUPS, 3),
    USUAL(GroupNonUniformVote, 4, 70, SUBGROUPS, 3),
    USUAL(GroupNonUniformArithmetic, 4, 80, SUBGROUPS, 3),
    USUAL(GroupNonUniformBallot, 4, 70, SUBGROUPS, 3),
    USUAL(GroupNonUniformShuffle, 2, 60, SUBGROUPS, 3),
    USUAL(GroupNonUniformShuffleRelative, 2, 50, SUBGROUPS, 3),
    USUAL(GroupNonUniformClustered, 2, 40, SUBGROUPS, 3),
    USUAL(GroupNonUniformQuad, 2, 50, SUBGROUPS, 3),
    USUAL(DerivativeControl, 10, 70, SUBGROUPS),
    USUAL(InterpolationFunction, 8),
    USUAL(DemoteToHelperInvocation, 5, 30, CONTROL_FLOW, 3, "SPV_EXT_demote_to_helper_invocation"),
    USUAL(ClipDistance, 15),
    USUAL(CullDistance, 8),
    USUAL(DrawParameters, 8),
    USUAL(ShaderViewportIndexLayerEXT, 8, 0, 0, 0, "SPV_EXT_shader_viewport_index_layer"),
    USUAL(ImageQuery, 10, 70, IMAGES),
    USUAL(ImageGatherExtended, 0, 40, IMAGES),
    USUAL(Sampled1D, 0, 30, IMAGES),
    USUAL(SampledBuffer, 0, 30, IMAGES),
    USUAL(ImageBuffer, 0, 30, IMAGES | ATOMICS),
    USUAL(InputAttachment, 0, 20, IMAGES),
    USUAL(UniformBufferArrayDynamicIndexing, 10, 40, IMAGES | AGGREGATES),
    USUAL(StorageBufferArrayDynamicIndexing, 10, 40, IMAGES | AGGREGATES),
    USUAL(SampledImageArrayDynamicIndexing, 10, 60, IMAGES),
    USUAL(StorageBufferArrayNonUniformIndexing, 3, 20, IMAGES | AGGREGATES, 3),
    USUAL(SampledImageArrayNonUniformIndexing, 3, 30, IMAGES, 3),
};

_Static_assert(LENGTH(optional) < 64, "each has a bit");

const Enumerant policy_names[] = {{"folding", POLICY_FOLDING},
                                  {"arithmetic", POLICY_ARITHMETIC},
                                  {"specialization", POLICY_SPECIALIZATION},
                                  {"loops", POLICY_LOOPS},
                                  {"aggregates", POLICY_AGGREGATES},
                                  {"pointers", POLICY_POINTERS},
                                  {"control-flow", POLICY_CONTROL_FLOW},
                                  {"atomics", POLICY_ATOMICS},
                                  {"subgroups", POLICY_SUBGROUPS},
                                  {"images", POLICY_IMAGES},
                                  {0}};

const Enumerant synthesized_stage_names[] = {
    {"compute", STAGE_COMPUTE}, {"vertex", STAGE_VERTEX}, {"fragment", STAGE_FRAGMENT}, {0}};

void permit_capability(SynthesisOptions *options, const char *name) {
  uint32_t capability = 0;
  options->non_semantic |= strcmp(name, NON_SEMANTIC_EXTENSION) == 0;
  if (!enumerant_value(capability_names, name, &capability)) return;
  for (size_t i = 0; i < LENGTH(optional); i++) {
    options->capabilities |= (uint64_t)capability_implies(capability, optional[i].capability) << i;
  }
}

void permit_all_capabilities(SynthesisOptions *options) {
  options->capabilities = ((uint64_t)1 << LENGTH(optional)) - 1;
  options->non_semantic = true;
}

const OptionalCapability *permitted_capability(SynthesisOptions options, uint32_t capability) {
  for (size_t i = 0; i < LENGTH(optional); i++) {
    if (optional[i].capability == capability && (options.capabilities >> i & 1)) {
      return &optional[i];
    }
  }
  return NULL;
}

static void limit_version(SynthesisOptions *options, uint32_t version) {
  if (version < (options->version ? options->version : LATEST_VERSION)) options->version = version;
}

bool fit_environment(SynthesisOptions *options, Environment environment, Error *error) {
  const TargetEnv *target = environment.target;
  if (!target) return true;
  limit_version(options, target->spirv_version);
  return target->client == CLIENT_VULKAN || target->client == CLIENT_UNIVERSAL ||
         FAIL(error, "synthesized programs are for Vulkan, and not valid in %s", target->name);
}

/* The others would have little of what they are about. */
static bool suits_stage(Policy policy, uint32_t stage) {
  if (policy == POLICY_ATOMICS) return !stage || stage == STAGE_COMPUTE;
  return policy != POLICY_SUBGROUPS || stage != STAGE_VERTEX;
}

uint32_t split_by_policy(SynthesisOptions options, SynthesisOptions entries[POLICY_COUNT]) {
  entries[0] = options;
  if (options.policy || options.has_seed) return 1;
  uint32_t count = 0;
  for (options.policy = 1; options.policy < POLICY_COUNT; options.policy++) {
    if (suits_stage(options.policy, options.stage)) entries[count++] = options;
  }
  return count;
}

SynthesisOptions settle_options(SynthesisOptions options) {
  Random random = random_for(options, FOR_POLICY);
  options.non_semantic &= random_chance(&random, DEBUG_INFO_PERCENT);
  while (!options.policy) {
    options.policy = (Policy)random_below(&random, POLICY_COUNT);
    if (!suits_stage(options.policy, options.stage)) options.policy = POLICY_ANY;
  }
  for (size_t i = 0; i < LENGTH(optional); i++) {
    const OptionalCapability *row = &optional[i];
    const bool is_favoured = row->policies >> options.policy & 1;
    random = random_for(options, row->capability);
    if (!random_chance(&random, is_favoured ? row->favoured_percent : row->percent)) {
      options.capabilities &= ~((uint64_t)1 << i);
    }
  }
  return options;
}

/* Names. */

bool is_synthetic_name(const char *path) {
  return starts_with(path, SYNTHETIC_PREFIX) && !file_exists(path);
}

static bool parse_word(const char *word, SynthesisOptions *options, Error *error) {
  uint64_t number = 0;
  uint32_t value = 0;
  if (parse_unsigned(word, UINT64_MAX, &number)) {
    options->has_seed = true;
    options->seed = number;
  } else if (starts_with(word, "size=")) {
    if (!parse_unsigned(word + strlen("size="), LARGEST_PROGRAM, &number) ||
        number < SMALLEST_PROGRAM) {
      return FAIL(error, "the size must be from %d to %d", SMALLEST_PROGRAM, LARGEST_PROGRAM);
    }
    options->size = (uint32_t)number;
  } else if (starts_with(word, "spv1.") && parse_unsigned(word + strlen("spv1."), 6, &number)) {
    limit_version(options, SPIRV_VERSION(1, number));
  } else if (enumerant_value(policy_names, word, &value)) {
    options->policy = (Policy)value;
  } else if (enumerant_value(synthesized_stage_names, word, &value)) {
    options->stage = value;
  } else if (enumerant_value(capability_names, word, &value) ||
             strcmp(word, NON_SEMANTIC_EXTENSION) == 0) {
    permit_capability(options, word);
  } else {
    return FAIL(error, "'%s' is no policy, stage, size=N, seed, capability or version", word);
  }
  return true;
}

bool parse_synthetic_name(const char *name, SynthesisOptions *options, Error *error) {
  if (!starts_with(name, SYNTHETIC_PREFIX)) {
    return FAIL(error, "%s: a program's name starts with " SYNTHETIC_PREFIX, name);
  }
  Arena arena = {0};
  Strings words = {0};
  bool parsed = true;
  split_at(name + strlen(SYNTHETIC_PREFIX), ",", &arena, &words);
  FOR_EACH (char *const, word, words) parsed = parsed && parse_word(*word, options, error);
  ARRAY_FREE(words);
  arena_free(&arena);
  return parsed || FAIL_IN(error, "%s", name);
}

void append_synthetic_name(SynthesisOptions options, Text *name) {
  Text words = {0};
  if (options.policy) text_format(&words, ",%s", enumerant_name(policy_names, options.policy));
  if (options.stage) {
    text_format(&words, ",%s", enumerant_name(synthesized_stage_names, options.stage));
  }
  if (options.size) text_format(&words, ",size=%u", options.size);
  if (options.has_seed) text_format(&words, ",%llu", (unsigned long long)options.seed);
  for (size_t i = 0; i < LENGTH(optional); i++) {
    if (!(options.capabilities >> i & 1)) continue;
    text_format(&words, ",%s", enumerant_name(capability_names, optional[i].capability));
  }
  if (options.non_semantic) text_format(&words, "," NON_SEMANTIC_EXTENSION);
  if (options.version) text_format(&words, ",spv1.%u", options.version >> 8 & 0xFF);
  text_format(name, SYNTHETIC_PREFIX "%s", words.count ? words.items + 1 : "");
  ARRAY_FREE(words);
}

size_t family_name_length(const char *name) {
  for (size_t i = 0; starts_with(name, SYNTHETIC_PREFIX) && name[i]; i++) {
    if (name[i] == ',' && name[i + 1] >= '0' && name[i + 1] <= '9') return i;
  }
  return strlen(name);
}
