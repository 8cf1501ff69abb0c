#include "transforms/core/operation.h"

#include <assert.h>

#include "ir/declarations.h"

static const char glsl_set[16] = "GLSL.std.450";

bool has_operation(const Module *module, Operation operation, Numeric numeric) {
  const bool only_32_bits = has_trait(operation, TRAIT_ONLY_32_BITS | TRAIT_VULKAN_32_BITS);
  if (only_32_bits && numeric.width != 32) return false;
  return (!only_32_bits && operation < FIRST_EXTENDED) ||
         (has_capability(module, SpvCapabilityShader) &&
          !has_capability(module, SpvCapabilityKernel));
}

Id import_glsl(Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_IMPORTS) {
    if (string_starts_with(module, handle, 0, glsl_set)) return result_at(module, handle);
  }
  const Id set = module_fresh_id(module);
  const Handle import =
      module_append(module, SECTION_IMPORTS, SpvOpExtInstImport, 0, set, NO_OPERANDS);
  module_add_string(module, import, glsl_set);
  return set;
}

Id build_operation(Builder *builder, Operation operation, Id type, Operands operands) {
  if (operation < FIRST_EXTENDED) return build(builder, (SpvOp)operation, type, operands);
  Operand all[2 + MAX_OPERATION_OPERANDS] = {ID(import_glsl(builder->module)),
                                             LITERAL(operation - FIRST_EXTENDED)};
  assert(operands.count <= MAX_OPERATION_OPERANDS);
  for (uint32_t i = 0; i < operands.count; i++) all[2 + i] = operands.items[i];
  return build(builder, SpvOpExtInst, type, (Operands){all, 2 + operands.count});
}
