#include "ir/resource_rules.h"

#include "base/map.h"
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/declarations.h"
#include "ir/pointers.h"
#include "ir/types.h"
#include "ir/uniformity.h"

const char *violation_phrase(ResourceRule rule) {
  static const char *const phrases[] = {
      [RULE_NON_UNIFORM_KEPT] = "a descriptor with a varying index lacks NonUniform",
      [RULE_NON_UNIFORM_PLACED] = "NonUniform is not on the operand that an access consumes",
      [RULE_IMAGE_IN_BLOCK] = "an image or sampler is used outside the block that loads it",
  };
  return phrases[rule];
}

/* A descriptor that a pointer or an image may come from. */
typedef struct {
  Id variable; /* 0 if it cannot be traced. */
  Id index;    /* Into an array of descriptors; else 0. */
  bool marked; /* Something on the way is NonUniform. */
} DescriptorSource;

typedef ARRAY(DescriptorSource) DescriptorSources;

static bool is_marked(const Module *module, Id id) {
  return has_decoration(module, id, SpvDecorationNonUniform);
}

static bool is_image_or_sampler(const Module *module, Id id) {
  const SpvOp type = opcode_of(module, type_of(module, id));
  return opcode_of(module, id) != SpvOpFunction &&
         (type == SpvOpTypeImage || type == SpvOpTypeSampler || type == SpvOpTypeSampledImage);
}

/* Pushes onto `pending` what the id in `from.variable` is made from. False if that is unknown. */
static bool step_back(const Module *module, DescriptorSource from, DescriptorSources *pending) {
  const Id id = from.variable;
  const Handle handle = definition_of(module, id);
  const SpvOp opcode = opcode_at(module, handle);
  if (opcode == SpvOpFunctionParameter) {
    const Words calls = callers_of(module, function_at(module, handle))->calls;
    FOR_EACH (const Handle, call, calls) {
      from.variable = operand_at(module, *call, argument_index(module, handle));
      ARRAY_PUSH(*pending, from);
    }
    return true;
  }
  from.variable = operand_at(module, handle, 0);
  if (is_access_chain(opcode) && operands_at(module, handle).count > 1 &&
      descriptor_indexing(module, from.variable)) {
    from.index = operand_at(module, handle, 1);
    from.marked |= is_marked(module, from.index);
  }
  if (opcode == SpvOpSampledImage) {
    ARRAY_PUSH(*pending, (DescriptorSource){operand_at(module, handle, 1), 0, from.marked});
  } else if (!is_access_chain(opcode) && opcode != SpvOpCopyObject && opcode != SpvOpImage &&
             opcode != SpvOpImageTexelPointer && opcode != SpvOpLoad) {
    return false;
  }
  ARRAY_PUSH(*pending, from);
  return true;
}

/* Replaces `sources`. */
static void trace(const Module *module, Id id, DescriptorSources *sources) {
  DescriptorSources pending = {0};
  Map seen = {0};
  sources->count = 0;
  ARRAY_PUSH(pending, (DescriptorSource){id});
  while (pending.count) {
    DescriptorSource origin = pending.items[--pending.count];
    const uint64_t key = pair_key(origin.variable, origin.index);
    if (map_get(&seen, key)) continue;
    map_put(&seen, key, true);
    origin.marked |= is_marked(module, origin.variable);
    Binding binding;
    if (binding_of(module, origin.variable, &binding)) {
      ARRAY_PUSH(*sources, origin);
    } else if (!step_back(module, origin, &pending)) {
      ARRAY_PUSH(*sources, (DescriptorSource){0});
    }
  }
  ARRAY_FREE(pending);
  map_free(&seen);
}

/* The uses that may break one of the rules. */
typedef struct {
  Handle user;
  ResourceRule rule;
  Id variable; /* 0 if it cannot be traced. */
  bool is_sure;
} Suspect;

typedef struct {
  const Module *module;
  Uniformity *uniformities; /* Null if NonUniform cannot matter. */
  DescriptorSources sources;
  ARRAY(Suspect) suspects;
} ResourceScan;

/* Queries are left out, since Vulkan does not say that they access memory. */
static bool accesses_image(SpvOp opcode) {
  return is_between(opcode, SpvOpImageSampleImplicitLod, SpvOpImageWrite) ||
         is_between(opcode, SpvOpImageSparseSampleImplicitLod, SpvOpImageSparseDrefGather) ||
         opcode == SpvOpImageSparseRead;
}

static bool is_accessed_resource(const Module *module, Handle handle, uint32_t index) {
  const SpvOp opcode = opcode_at(module, handle);
  if (accesses_image(opcode)) return index == 0;
  if (index >= (opcode == SpvOpCopyMemory ? 2U : is_access(opcode))) return false;
  const SpvStorageClass storage = storage_of(module, operand_at(module, handle, index));
  return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
         storage == SpvStorageClassImage;
}

static void survey_access(ResourceScan *scan, Handle handle, Id operand) {
  const Module *module = scan->module;
  if (is_marked(module, operand)) return;
  trace(module, operand, &scan->sources);
  FOR_EACH (const DescriptorSource, origin, scan->sources) {
    const Uniformity uniformity =
        origin->variable ? scan->uniformities[origin->index] : UNIFORM_IN_DOUBT;
    if (uniformity == UNIFORM_FOR_SURE ||
        member_count(module, pointee_of(module, origin->variable)) == 1) {
      continue;
    }
    const ResourceRule rule = origin->marked ? RULE_NON_UNIFORM_PLACED : RULE_NON_UNIFORM_KEPT;
    ARRAY_PUSH(scan->suspects, (Suspect){handle, rule, origin->variable, uniformity == DIVERGENT});
  }
}

/* An image that is stored, selected or passed by value breaks another rule, and a compiler that
 * sees through that can hardly keep this one. */
static void survey_image(ResourceScan *scan, Handle handle, Id image) {
  const Module *module = scan->module;
  const SpvOp opcode = opcode_at(module, handle);
  const SpvOp maker = opcode_of(module, image);
  const bool strays = maker != SpvOpImage &&
                      block_at(module, handle) != block_at(module, definition_of(module, image));
  const bool escapes = opcode == SpvOpStore || opcode == SpvOpPhi || opcode == SpvOpSelect ||
                       opcode == SpvOpFunctionCall || opcode == SpvOpReturnValue ||
                       opcode == SpvOpCompositeConstruct || opcode == SpvOpCompositeInsert;
  if (!strays && !escapes) return;
  trace(module, image, &scan->sources);
  FOR_EACH (const DescriptorSource, origin, scan->sources) {
    ARRAY_PUSH(scan->suspects, (Suspect){handle, RULE_IMAGE_IN_BLOCK, origin->variable,
                                         strays && maker == SpvOpLoad});
  }
}

static bool may_need_non_uniform(const Module *module) {
  return module->environment.target->client == CLIENT_VULKAN && has_descriptor_array(module);
}

static ResourceScan survey_of(const Module *module) {
  ResourceScan scan = {module, may_need_non_uniform(module) ? find_uniformity(module) : NULL};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const Id block = block_at(module, handle);
    const Operands operands = operands_at(module, handle);
    if (!block || is_non_semantic(module, handle)) continue;
    for (uint32_t i = 0; i < operands.count; i++) {
      const Id id = operands.items[i].word;
      if (!operands.items[i].is_id) continue;
      if (is_image_or_sampler(module, id)) survey_image(&scan, handle, id);
      if (scan.uniformities && is_accessed_resource(module, handle, i) &&
          is_reachable(block_of(module, block))) {
        survey_access(&scan, handle, id);
      }
    }
  }
  free(scan.uniformities);
  ARRAY_FREE(scan.sources);
  return scan;
}

static bool may_share_resource(const Module *a, Id of_a, const Module *b, Id of_b) {
  Binding first;
  Binding second;
  return !binding_of(a, of_a, &first) || !binding_of(b, of_b, &second) ||
         (first.set == second.set && first.binding == second.binding);
}

static bool is_inherited(const ResourceScan *output, const Suspect *suspect,
                         const ResourceScan *input) {
  FOR_EACH (const Suspect, earlier, input->suspects) {
    if ((earlier->rule == RULE_IMAGE_IN_BLOCK) == (suspect->rule == RULE_IMAGE_IN_BLOCK) &&
        may_share_resource(input->module, earlier->variable, output->module, suspect->variable)) {
      return true;
    }
  }
  return false;
}

Violations find_violations(const Module *module, const Module *input) {
  Violations violations = {0};
  ResourceScan after = survey_of(module);
  ResourceScan before = input && after.suspects.count ? survey_of(input) : (ResourceScan){0};
  FOR_EACH (const Suspect, suspect, after.suspects) {
    if (!suspect->is_sure || violations.first[suspect->rule] ||
        is_inherited(&after, suspect, &before)) {
      continue;
    }
    violations.rules |= 1U << suspect->rule;
    violations.first[suspect->rule] = suspect->user;
  }
  ARRAY_FREE(after.suspects);
  ARRAY_FREE(before.suspects);
  return violations;
}
