#include "ir/builder.h"

#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/edges.h"
#include "ir/intern.h"

/* Before SPIR-V 1.4 an interface lists inputs and outputs only; from then on, every global. */
void add_to_interfaces(Module *module, Id function, Id id) {
  if (!is_global_variable(module, id)) return;
  const SpvStorageClass storage = storage_of(module, id);
  if (module->version < SPIRV_VERSION(1, 4) && storage != SpvStorageClassInput &&
      storage != SpvStorageClassOutput) {
    return;
  }
  Words entry_points = {0};
  const Callers *callers = callers_of(module, function);
  ARRAY_COPY(entry_points, callers->entry_points);
  FOR_EACH (const Handle, entry_point, entry_points) {
    if (!times_listed(module, *entry_point, id)) {
      module_add_operands(module, *entry_point, OPERANDS(ID(id)));
    }
  }
  ARRAY_FREE(entry_points);
}

static Id specialize(Module *module, SpvOp opcode, Id type, Operands operands) {
  if (opcode == SpvOpUndef) return declare_global(module, opcode, type, operands);
  if (opcode == SpvOpCompositeConstruct) {
    return declare_global(module, SpvOpSpecConstantComposite, type, operands);
  }
  const Id result = declare_global(module, SpvOpSpecConstantOp, type, OPERANDS(LITERAL(opcode)));
  module_add_operands(module, definition_of(module, result), operands);
  return result;
}

Id build(Builder *builder, SpvOp opcode, Id type, Operands operands) {
  Module *module = builder->module;
  if (!builder->before) return specialize(module, opcode, type, operands);
  const Id function = function_at(module, builder->before);
  for (uint32_t i = 0; i < operands.count; i++) {
    if (operands.items[i].is_id) add_to_interfaces(module, function, operands.items[i].word);
  }
  const Id result = type ? module_fresh_id(module) : 0;
  module_insert(module, builder->before, opcode, type, result, operands);
  return result;
}

void build_label(Builder *builder, Id label) {
  module_insert(builder->module, builder->before, SpvOpLabel, 0, label, NO_OPERANDS);
}

void replace_operand(Module *module, Handle user, uint32_t index, Id id) {
  add_to_interfaces(module, function_at(module, user), id);
  module_set_operand(module, user, index, id);
}

Id build_variable(Module *module, Id function, SpvStorageClass storage, Id pointee,
                  Id initializer) {
  const Id type = intern_pointer(module, storage, pointee);
  const Operand both[] = {LITERAL(storage), ID(initializer)};
  const Operands operands = {both, initializer ? 2 : 1};
  if (storage != SpvStorageClassFunction) {
    return declare_global(module, SpvOpVariable, type, operands);
  }
  const Id entry = cfg_of(module, function)->blocks.items[0].label;
  Builder builder = {module, next_of(module, definition_of(module, entry))};
  return build(&builder, SpvOpVariable, type, operands);
}

/* The caller frees. */
static OperandList list_ids(Id first, const Words *rest) {
  OperandList list = {0};
  ARRAY_PUSH(list, ID(first));
  FOR_EACH (const Id, id, *rest) ARRAY_PUSH(list, ID(*id));
  return list;
}

Id build_function(Module *module, Id result_type, const Words *parameter_types, Builder *body) {
  if (!result_type) result_type = intern_type(module, SpvOpTypeVoid, NO_OPERANDS);
  OperandList types = list_ids(result_type, parameter_types);
  const Id type = intern_type(module, SpvOpTypeFunction, (Operands){types.items, types.count});
  ARRAY_FREE(types);
  const Id function = module_fresh_id(module);
  module_append(module, SECTION_FUNCTIONS, SpvOpFunction, result_type, function,
                OPERANDS(LITERAL(SpvFunctionControlMaskNone), ID(type)));
  *body = (Builder){module,
                    module_append(module, SECTION_FUNCTIONS, SpvOpFunctionEnd, 0, 0, NO_OPERANDS)};
  FOR_EACH (const Id, parameter_type, *parameter_types) {
    build(body, SpvOpFunctionParameter, *parameter_type, NO_OPERANDS);
  }
  build_label(body, module_fresh_id(module));
  return function;
}

Id parameter_of(const Module *module, Id function, uint32_t index) {
  FOR_EACH_PARAMETER (handle, module, function) {
    if (!index--) return result_at(module, handle);
  }
  return 0;
}

void build_return(Builder *builder, Id value) {
  build(builder, value ? SpvOpReturnValue : SpvOpReturn, 0,
        value ? OPERANDS(ID(value)) : NO_OPERANDS);
}

Id build_call(Builder *builder, Id function, const Words *arguments) {
  OperandList list = list_ids(function, arguments);
  const Id result = build(builder, SpvOpFunctionCall, type_of(builder->module, function),
                          (Operands){list.items, list.count});
  ARRAY_FREE(list);
  return result;
}

void rewrite_as_call(Module *module, Handle handle, Id function, const Words *arguments) {
  OperandList list = list_ids(function, arguments);
  module_rewrite(module, handle, SpvOpFunctionCall, type_of(module, function),
                 (Operands){list.items, list.count});
  ARRAY_FREE(list);
}

void decorate(Module *module, Id target, SpvDecoration decoration, Operands arguments) {
  const Handle handle = module_append(module, SECTION_ANNOTATIONS, SpvOpDecorate, 0, 0,
                                      OPERANDS(ID(target), LITERAL(decoration)));
  module_add_operands(module, handle, arguments);
}

void decorate_member(Module *module, Id target, uint32_t member, SpvDecoration decoration,
                     uint32_t argument) {
  module_append(module, SECTION_ANNOTATIONS, SpvOpMemberDecorate, 0, 0,
                OPERANDS(ID(target), LITERAL(member), LITERAL(decoration), LITERAL(argument)));
}

/* An image or sampler must be used in the block that loads or makes it. */
static bool separates_image_from_use(const Module *module, Handle before) {
  const Id block = block_at(module, before);
  FOR_EACH_WHILE (user, module, before, block, block) {
    FOR_EACH_ID_OPERAND (id, module, user) {
      const Handle definition = definition_of(module, id);
      if (block_at(module, definition) == block &&
          type_info(module, type_at(module, definition)).has_image &&
          runs_before(module, definition, before)) {
        return true;
      }
    }
  }
  return false;
}

/* A loop header's branch can move to a block with no merge instruction only if it is
 * unconditional, or one of its targets leaves the iteration. */
static bool branch_needs_its_header(const Module *module, const Block *block) {
  if (opcode_at(module, block->merge) != SpvOpLoopMerge) return false;
  if (opcode_at(module, block->terminator) != SpvOpBranchConditional) return false;
  for (uint32_t i = 1; i <= 2; i++) {
    const Id target = operand_at(module, block->terminator, i);
    if (target == operand_at(module, block->merge, 0)) return false;
    if (target == operand_at(module, block->merge, 1) &&
        operand_at(module, block->merge, 1) != block->label) {
      return false;
    }
  }
  return true;
}

bool can_split_before(const Module *module, Handle before) {
  const Block *block = block_of(module, block_at(module, before));
  return !branch_needs_its_header(module, block) && !separates_image_from_use(module, before);
}

void build_split(Builder *builder, Id tail) {
  Module *module = builder->module;
  const Block block = *block_of(module, block_at(module, builder->before));
  build_label(builder, tail);
  builder->before = definition_of(module, tail);
  FOR_EACH_ID_OPERAND (id, module, block.terminator) {
    if (opcode_of(module, id) == SpvOpLabel) rename_predecessor(module, id, block.label, tail);
  }
  if (opcode_at(module, block.merge) != SpvOpLoopMerge) return;
  module_move(module, block.merge, builder->before);
  if (operand_at(module, block.merge, 1) == block.label) {
    module_set_operand(module, block.merge, 1, tail);
  }
}

/* One of the phi's own values suits any type, pointers too. Returns 0 if none is available. */
static Id available_incoming(const Module *module, Handle phi, Handle before) {
  for (uint32_t i = 0; i < operands_at(module, phi).count; i += 2) {
    if (is_available(module, operand_at(module, phi, i), before)) return operand_at(module, phi, i);
  }
  return 0;
}

bool can_extend_phis(const Module *module, Id target, Handle before) {
  FOR_EACH_PHI (phi, module, target) {
    if (!is_plain_value(module, result_at(module, phi)) &&
        !available_incoming(module, phi, before)) {
      return false;
    }
  }
  return true;
}

Words values_for_phis(Module *module, Id target, Handle before) {
  Words values = {0};
  FOR_EACH_PHI (phi, module, target) {
    Id value = available_incoming(module, phi, before);
    if (!value) value = intern_null(module, type_at(module, phi));
    ARRAY_PUSH(values, value);
  }
  return values;
}

void extend_phis(Module *module, Id target, Words values, Id predecessor) {
  uint32_t used = 0;
  FOR_EACH_PHI (phi, module, target) {
    if (used == values.count) break;
    module_add_operands(module, phi, OPERANDS(ID(values.items[used]), ID(predecessor)));
    used++;
  }
  ARRAY_FREE(values);
}
