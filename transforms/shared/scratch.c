#include "transforms/shared/scratch.h"

#include "ir/builder.h"
#include "ir/calls.h"
#include "ir/intern.h"

/* In the other stages a writable buffer needs a device feature. */
enum { WRITING_STAGES = STAGE_COMPUTE | STAGE_TASK | STAGE_MESH | STAGE_RAY_TRACING };

bool scratch_allow(Variant *variant, Binding binding, Text *warnings, Error *error) {
  const Module *module = &variant->module;
  const Id taken = variable_at_binding(module, binding, 0);
  if (taken) {
    return FAIL(error, "the scratch buffer cannot have set %u, binding %u: variable %%%u has it",
                binding.set, binding.binding, taken);
  }
  variant->scratch = (ScratchBuffer){true, binding};
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    if (scratch_is_usable_in(variant, operand_at(module, entry_point, 1))) return true;
  }
  text_format(warnings,
              "the scratch buffer is not used: only compute, task, mesh and ray-tracing "
              "shaders can write a buffer without a device feature\n");
  return true;
}

bool scratch_is_usable_in(const Variant *variant, Id function) {
  const Module *module = &variant->module;
  return variant->scratch.allowed && has_capability(module, SpvCapabilityShader) &&
         is_usable(module, I32) && runs_only_in(module, function, WRITING_STAGES) &&
         !callers_of(module, function)->pure;
}

SpvStorageClass scratch_storage(const Module *module) {
  if (module->version >= SPIRV_VERSION(1, 4)) return SpvStorageClassStorageBuffer;
  if (has_decoration(module, ANY_ID, SpvDecorationBufferBlock)) return SpvStorageClassUniform;
  return module->version == SPIRV_VERSION(1, 3) ||
                 has_extension(module, "SPV_KHR_storage_buffer_storage_class") ||
                 has_extension(module, "SPV_KHR_variable_pointers")
             ? SpvStorageClassStorageBuffer
             : SpvStorageClassUniform;
}

static Id declare_block(Module *module, SpvStorageClass storage) {
  Operand members[SCRATCH_MEMBERS];
  const Id length = intern_u32(module, SCRATCH_LENGTH);
  for (uint32_t i = 0; i < SCRATCH_MEMBERS; i++) {
    const Id element = intern_numeric(module, scratch_element(i));
    members[i] = ID(declare_global(module, SpvOpTypeArray, 0, OPERANDS(ID(element), ID(length))));
    decorate(module, members[i].word, SpvDecorationArrayStride, OPERANDS(LITERAL(4)));
  }
  const Id block = declare_global(module, SpvOpTypeStruct, 0, (Operands){members, SCRATCH_MEMBERS});
  decorate(module, block,
           storage == SpvStorageClassUniform ? SpvDecorationBufferBlock : SpvDecorationBlock,
           NO_OPERANDS);
  for (uint32_t i = 0; i < SCRATCH_MEMBERS; i++) {
    decorate_member(module, block, i, SpvDecorationOffset, i * SCRATCH_LENGTH * 4);
  }
  return block;
}

Id scratch_variable(Variant *variant) {
  if (variant->scratch.variable) return variant->scratch.variable;
  Module *module = &variant->module;
  const SpvStorageClass storage = scratch_storage(module);
  const Id variable = build_variable(module, 0, storage, declare_block(module, storage), 0);
  decorate(module, variable, SpvDecorationDescriptorSet,
           OPERANDS(LITERAL(variant->scratch.binding.set)));
  decorate(module, variable, SpvDecorationBinding,
           OPERANDS(LITERAL(variant->scratch.binding.binding)));
  facts_mark_pointee_irrelevant(&variant->facts, variable);
  facts_mark_holds_defined(&variant->facts, variable);
  facts_mark_run_time(&variant->facts, variable);
  variant->scratch.variable = variable;
  return variable;
}
