#include "fuzz/targets/adapters/spirv_opt_passes.h"

#include "ir/declarations.h"
#include "ir/types.h"

/* What modules have. */

static bool has_opcode(const Module *module, SpvOp opcode) {
  FOR_EACH_IN_MODULE (handle, module) {
    if (opcode_at(module, handle) == opcode) return true;
  }
  return false;
}

static bool has_variable_pointers(const Module *module) {
  return has_capability(module, SpvCapabilityVariablePointersStorageBuffer);
}

static bool has_amd_extension(const Module *module) {
  return has_extension(module, "SPV_AMD_shader_ballot") ||
         has_extension(module, "SPV_AMD_gcn_shader") ||
         has_extension(module, "SPV_AMD_shader_trinary_minmax");
}

static bool has_relaxed_precision(const Module *module) {
  return find_decoration(module, ANY_ID, WHOLE, SpvDecorationRelaxedPrecision, NULL);
}

static bool has_spec_id(const Module *module) {
  return find_decoration(module, ANY_ID, WHOLE, SpvDecorationSpecId, NULL);
}

static bool has_loop(const Module *module) { return has_opcode(module, SpvOpLoopMerge); }
static bool has_kill(const Module *module) {
  return has_opcode(module, SpvOpKill) || has_opcode(module, SpvOpTerminateInvocation);
}

static bool has_group(const Module *module) { return has_opcode(module, SpvOpDecorationGroup); }
static bool has_image(const Module *module) { return has_opcode(module, SpvOpTypeImage); }

static bool has_sampled_image(const Module *module) {
  return has_opcode(module, SpvOpTypeSampledImage);
}

static bool has_vertex_shader(const Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS) {
    if (operand_at(module, handle, 0) == SpvExecutionModelVertex) return true;
  }
  return false;
}

static bool may_need_volatile(const Module *module) {
  return has_capability(module, SpvCapabilityRayTracingKHR) ||
         (module->version >= SPIRV_VERSION(1, 6) &&
          has_capability(module, SpvCapabilityDemoteToHelperInvocation));
}

/* What only legalization deals with. */
static bool looks_like_hlsl(const Module *module) {
  return has_opcode(module, SpvOpTypeSampler) ||
         has_extension(module, "SPV_EXT_fragment_shader_interlock") ||
         has_capability(module, SpvCapabilityInterpolationFunction);
}

/* The type that a descriptor variable holds; else 0. */
static Id descriptor_type(const Module *module, Id id) {
  Binding binding;
  return opcode_of(module, id) == SpvOpVariable && binding_of(module, id, &binding)
             ? pointee_of(module, id)
             : 0;
}

static bool has_descriptors_in_depth(const Module *module, uint32_t depth) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    Id type = descriptor_type(module, result_at(module, handle));
    uint32_t levels = 0;
    for (; opcode_of(module, type) == SpvOpTypeArray; levels++) type = member_type(module, type, 0);
    if (levels >= depth) return true;
  }
  return false;
}

static bool has_descriptor_array(const Module *module) {
  return has_descriptors_in_depth(module, 1);
}
static bool has_descriptor_matrix(const Module *module) {
  return has_descriptors_in_depth(module, 2);
}

/* What passes document that they need. */

static const char *lacks_version(const Module *module) {
  return module->version < SPIRV_VERSION(1, 3) ? "SPIR-V 1.3, for what it adds" : NULL;
}

static const char *lacks_plain_pointers(const Module *module) {
  return has_variable_pointers(module) ? "a module without variable pointers" : NULL;
}

static const char *lacks_bounded_pointers(const Module *module) {
  const Handle model = section_start(module, SECTION_MEMORY_MODEL);
  if (operand_at(module, model, 0) != SpvAddressingModelLogical) return "logical addressing";
  return has_capability(module, SpvCapabilityRuntimeDescriptorArray)
             ? "descriptor arrays of known length"
             : lacks_plain_pointers(module);
}

static const char *lacks_plain_bindings(const Module *module) {
  return module->environment.target->client != CLIENT_VULKAN ||
                 has_opcode(module, SpvOpDecorationGroup)
             ? "a Vulkan module without decoration groups"
             : NULL;
}

static const char *lacks_literal_indices(const Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    FOR_EACH_ID_OPERAND (id, module, handle) {
      if (is_array_type(module, descriptor_type(module, id)) && !is_non_semantic(module, handle) &&
          (opcode_at(module, handle) != SpvOpAccessChain ||
           opcode_of(module, operand_at(module, handle, 1)) != SpvOpConstant)) {
        return "a literal index in each access to an array of descriptors";
      }
    }
  }
  return NULL;
}

/* Values that name a part of the module. */

typedef bool Test(const Module *module, Handle handle);

static Handle draw_instruction(const Module *module, Random *random, Test *suits) {
  Handle drawn = 0;
  uint32_t seen = 0;
  FOR_EACH_IN_MODULE (handle, module) {
    if (suits(module, handle) && random_below(random, ++seen) == 0) drawn = handle;
  }
  return drawn;
}

static bool is_texture(const Module *module, Handle handle) {
  const Id type = descriptor_type(module, result_at(module, handle));
  return opcode_of(module, type) == SpvOpTypeImage && operand_of(module, type, 5) == 1 &&
         operand_of(module, type, 1) != SpvDimBuffer;
}

static bool draw_texture(const Module *module, Random *random, Text *value) {
  Binding binding;
  const Handle variable = draw_instruction(module, random, is_texture);
  if (!variable || !binding_of(module, result_at(module, variable), &binding)) return false;
  text_format(value, "%u:%u", binding.set, binding.binding);
  return true;
}

static bool gives_spec_id(const Module *module, Handle handle) {
  return own_decoration_at(module, handle) == SpvDecorationSpecId;
}

static bool draw_default(const Module *module, Random *random, Text *value) {
  const Handle decoration = draw_instruction(module, random, gives_spec_id);
  if (!decoration) return false;
  const Numeric numeric = numeric_of(module, operand_at(module, decoration, 0));
  const bool is_first = random_chance(random, 50);
  text_format(value, "%u:%s", operand_at(module, decoration, 2),
              numeric.kind == BOOLEAN    ? (is_first ? "true" : "false")
              : numeric.kind == FLOATING ? (is_first ? "0.5" : "-3")
                                         : (is_first ? "1" : "0x10"));
  return true;
}

static bool names_laid_out_struct(const Module *module, Handle handle) {
  return opcode_at(module, handle) == SpvOpName &&
         has_member_decoration(module, operand_at(module, handle, 0), 0, SpvDecorationOffset);
}

static bool draw_packing(const Module *module, Random *random, Text *value) {
  static const char *const rules[] = {
      "std140",      "std140EnhancedLayout",  "std430", "std430EnhancedLayout",
      "hlslCbuffer", "hlslCbufferPackOffset", "scalar", "scalarEnhancedLayout"};
  const Handle name = draw_instruction(module, random, names_laid_out_struct);
  if (name) string_at(module, name, 1, value);
  /* A recipe is split at blanks and commas. */
  const bool is_plain =
      value->count &&
      !value->items[strspn(value->items,
                           "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.")];
  text_format(value, ":%s", rules[random_below(random, LENGTH(rules))]);
  return is_plain;
}

#define IN_SSA_FORM \
  "--inline-entry-points-exhaustive --ssa-rewrite --eliminate-dead-code-aggressive"

const OptimizerPass optimizer_passes[] = {
    {"--canonicalize-ids"},
    {"--ccp"},
    {"--cfg-cleanup"},
    {"--code-sink", .is_unlisted = true},
    {"--combine-access-chains"},
    {"--compact-ids"},
    {"--convert-local-access-chains"},
    {"--copy-propagate-arrays"},
    {"--eliminate-dead-branches"},
    {"--eliminate-dead-code-aggressive"},
    {"--eliminate-dead-const"},
    {"--eliminate-dead-functions"},
    {"--eliminate-dead-inserts"},
    {"--eliminate-dead-members", .is_unlisted = true},
    {"--eliminate-dead-variables"},
    {"--eliminate-local-single-block"},
    {"--eliminate-local-single-store"},
    {"--fix-storage-class", .is_unlisted = true},
    {"--flatten-decorations"},
    {"--fold-spec-const-op-composite"},
    {"--if-conversion"},
    {"--inline-entry-points-exhaustive"},
    {"--inline-entry-points-opaque", .is_unlisted = true},
    {"--local-redundancy-elimination"},
    {"--loop-invariant-code-motion"},
    {"--loop-peeling"},
    {"--loop-unroll"},
    {"--loop-unswitch"},
    {"--merge-blocks"},
    /* It tells by itself whether it needed that. */
    {"--merge-return", .preparation = "--eliminate-dead-branches"},
    {"--private-to-local"},
    {"--reduce-load-size", .values = "|0.5|1.1"},
    {"--redundancy-elimination"},
    {"--remove-duplicates"},
    {"--scalar-replacement", .values = "|0|4"},
    {"--simplify-instructions"},
    {"--ssa-rewrite"},
    {"--strength-reduction"},
    {"--strip-debug"},
    {"--unify-const"},
    {"--vector-dce"},
    {"--wrap-opkill"},

    {"--preserve-bindings", KEEPS_MEANING, 5, .is_option = true},
    {"--preserve-interface", KEEPS_MEANING, 5, .is_option = true},
    {"--preserve-spec-constants", KEEPS_MEANING, 10, has_spec_id, .is_option = true},
    {"--loop-peeling-threshold", KEEPS_MEANING, 5, has_loop, .values = "20|200|5000",
     .is_option = true},

    {"--amd-ext-to-khr", KEEPS_MEANING, 60, has_amd_extension, {lacks_version}},
    {"--fix-func-call-param", KEEPS_MEANING, 3, NULL, {lacks_plain_pointers}},
    {"--fix-opextinst-opcodes", KEEPS_MEANING, 3, .is_unlisted = true},
    {"--freeze-spec-const", KEEPS_MEANING, 30, has_spec_id},
    {"--graphics-robust-access", KEEPS_MEANING, 15, NULL, {lacks_bounded_pointers}},
    {"--interpolate-fixup", KEEPS_MEANING, 10, looks_like_hlsl, .is_unlisted = true},
    {"--legalize-hlsl", KEEPS_MEANING, 30, looks_like_hlsl},
    {"--legalize-hlsl", KEEPS_MEANING, 4},
    {"--loop-fission", KEEPS_MEANING, 15, has_loop, .values = "1|5|12", .preparation = IN_SSA_FORM},
    {"--loop-peeling", KEEPS_MEANING, 20, has_loop, .preparation = IN_SSA_FORM},
    {"--loop-fusion", KEEPS_MEANING, 35, has_loop, .values = "10|1000", .preparation = IN_SSA_FORM},
    {"--loop-unroll-partial", KEEPS_MEANING, 15, has_loop, .values = "2|3|4",
     .preparation = IN_SSA_FORM},
    {"--remove-dont-inline", KEEPS_MEANING, 5, .is_unlisted = true},
    {"--remove-unused-interface-variables", KEEPS_MEANING, 5},
    {"--spread-volatile-semantics", KEEPS_MEANING, 40, may_need_volatile},
    {"--strip-nonsemantic", KEEPS_MEANING, 5},
    {"--strip-reflect", KEEPS_MEANING, 1},
    {"--trim-capabilities", KEEPS_MEANING, 12},
    {"--upgrade-memory-model", KEEPS_MEANING, 15, NULL, {lacks_version}},
    {"--wrap-opkill", KEEPS_MEANING, 30, has_kill},
    {"--flatten-decorations", KEEPS_MEANING, 50, has_group},
    {"--workaround-1209", KEEPS_MEANING, 4, has_loop},

    {"--convert-relaxed-to-half", KEEPS_VALIDITY, 15, has_relaxed_precision},
    {"--convert-relaxed-to-half", KEEPS_VALIDITY, 3,
     .preparation = "--ssa-rewrite --relax-float-ops"},
    {"--convert-to-sampled-image", KEEPS_VALIDITY, 20, .draw_value = draw_texture},
    {"--convert-to-untyped", KEEPS_VALIDITY, 3, .precondition = {lacks_version},
     .is_unlisted = true},
    {"--descriptor-array-scalar-replacement",
     KEEPS_VALIDITY,
     8,
     has_descriptor_array,
     {lacks_literal_indices}},
    {"--descriptor-composite-scalar-replacement",
     KEEPS_VALIDITY,
     8,
     has_descriptor_array,
     {lacks_literal_indices}},
    {"--descriptor-scalar-replacement",
     KEEPS_VALIDITY,
     25,
     has_descriptor_array,
     {lacks_literal_indices}},
    {"--eliminate-dead-input-components", KEEPS_VALIDITY, 10, has_vertex_shader},
    {"--legalize-multidim-array",
     KEEPS_VALIDITY,
     40,
     has_descriptor_matrix,
     {.earlier = "--combine-access-chains"},
     .preparation = "--combine-access-chains"},
    {"--modify-maximal-reconvergence", MAY_INVALIDATE, 1, .values = "add|remove"},
    {"--relax-float-ops", KEEPS_VALIDITY, 1},
    /* It puts implicit derivatives under a switch. */
    {"--replace-desc-array-access-using-var-index", KEEPS_VALIDITY, 25, has_descriptor_array},
    {"--replace-invalid-opcode", KEEPS_VALIDITY, 1},
    {"--resolve-binding-conflicts",
     KEEPS_VALIDITY,
     8,
     has_sampled_image,
     {lacks_plain_bindings},
     .preparation = "--split-combined-image-sampler"},
    {"--set-spec-const-default-value", MAY_INVALIDATE, 8, .draw_value = draw_default},
    {"--split-combined-image-sampler", KEEPS_VALIDITY, 10, has_image},
    {"--struct-packing", MAY_INVALIDATE, 4, .draw_value = draw_packing},
    {"--switch-descriptorset", KEEPS_VALIDITY, 1, .values = "0:7|1:6"},
    {0},
};

const char *usual_flag(const char *word) {
  static const char *const aliases[][2] = {
      {"--eliminate-insert-extract", "--simplify-instructions"},
      {"--eliminate-local-multi-store", "--ssa-rewrite"},
      {"--interp-fixup", "--interpolate-fixup"},
      {"--remove-unused-interface-variables-pass", "--remove-unused-interface-variables"},
  };
  for (size_t i = 0; i < LENGTH(aliases); i++) {
    if (strcmp(word, aliases[i][0]) == 0) return aliases[i][1];
  }
  return word;
}

const OptimizerPass *optimizer_pass(const char *word) {
  const size_t length = strcspn(word, "=");
  for (const OptimizerPass *pass = optimizer_passes; pass->flag; pass++) {
    if (strlen(pass->flag) == length && strncmp(pass->flag, word, length) == 0) return pass;
  }
  return NULL;
}
