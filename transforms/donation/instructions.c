/* A donor's functions: their memory accesses, calls and control flow. */
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/declarations.h"
#include "transforms/core/digest.h"
#include "transforms/donation/import.h"
#include "transforms/shared/domains.h"
#include "transforms/shared/physical.h"
#include "transforms/shared/workgroup.h"

enum {
  BUDGET = 24, /* Calls and iterations, for each invocation and all of one donation. */
  STAND_IN_PARTS = 2,
};

static Id operand_in(Import *import, Handle handle, uint32_t index) {
  return import_id(import, operand_at(import->donor, handle, index));
}

/* 0 if it is left out. A call that returned a pointer is imported, but gives nothing. */
static Id pointer_in(Import *import, Handle handle, uint32_t index) {
  const Id pointer = operand_in(import, handle, index);
  return is_pointer(import->module, pointer) ? pointer : 0;
}

static OperandList import_operands(Import *import, Handle handle) {
  const Operands operands = operands_at(import->donor, handle);
  OperandList list = {0};
  ARRAY_COPY(list, operands);
  FOR_EACH (Operand, operand, list) {
    if (operand->is_id) operand->word = import_id(import, operand->word);
  }
  return list;
}

/* Makes up the result of an instruction that is left out, or changes the state in place of its
 * effect. Either depends on its operands, so that the code before it still matters. */
static Id stand_in(Import *import, Handle handle, Id type) {
  const Module *donor = import->donor;
  if (!type && type_of(donor, result_at(donor, handle))) return 0;
  const Id u32 = intern_numeric(import->module, U32);
  const Id loaded = emit(import, SpvOpLoad, u32, OPERANDS(ID(import->state)));
  Digest digest = {&import->builder, loaded, STAND_IN_PARTS};
  const Operands operands = operands_at(donor, handle);
  for (uint32_t i = 0; i < MIN(operands.count, 4U); i++) {
    const Id id = operands.items[i].word;
    if (operands.items[i].is_id && !is_global(donor, id)) {
      digest_value(&digest, import_id(import, id));
    }
  }
  if (type) return value_from_word(import, type, digest.word);
  return emit(import, SpvOpStore, 0, OPERANDS(ID(import->state), ID(digest.word)));
}

/* Composites and memory. Each function gives 0 or false if it leaves the instruction out. */

/* For an extraction or an insertion, whose path starts at operand `start`. */
static Id import_path(Import *import, Handle handle, uint32_t start, Id type) {
  const Module *module = import->module;
  OperandList list = import_operands(import, handle);
  Id part = type_of(module, list.items[start - 1].word);
  for (uint32_t i = start; i < list.count; i++) {
    list.items[i].word %= MAX(member_count(module, part), 1U);
    part = member_type(module, part, list.items[i].word);
  }
  const bool fits = part && part == (start == 1 ? type : type_of(module, list.items[0].word));
  if (fits) return emit_list(import, opcode_at(import->donor, handle), type, list);
  ARRAY_FREE(list);
  return 0;
}

/* Whether OpPtrAccessChain may start there. */
static bool can_step(const Import *import, Id base) {
  const Module *module = import->module;
  if (is_physical(module, base)) {
    return has_decoration(module, type_of(module, base), SpvDecorationArrayStride);
  }
  return import->keeps_variable_pointers && storage_of(module, base) == SpvStorageClassWorkgroup;
}

/* `type` matters only for a physical pointer, whose pointee has a layout. */
static Id import_chain(Import *import, Handle handle, Id type) {
  Module *module = import->module;
  const Id base = operand_in(import, handle, 0);
  const bool steps = opcode_at(import->donor, handle) == SpvOpPtrAccessChain;
  const Id pointee =
      is_physical(module, base)
          ? operand_of(module, type, 1)
          : import_type(import, pointee_of(import->donor, result_at(import->donor, handle)));
  if (!base || !pointee || (steps && !can_step(import, base))) return 0;
  OperandList list = import_operands(import, handle);
  if (steps && !list.items[1].word) list.items[1].word = intern_u32(module, 0);
  Id part = pointee_of(module, base);
  for (uint32_t i = steps ? 2 : 1; part && i < list.count; i++) {
    Id *index = &list.items[i].word;
    uint64_t member = 0;
    if (!*index) *index = intern_u32(module, 0);
    *index = clamp_index(&import->builder, *index, MAX(member_count(module, part), 1U));
    constant_bits(module, *index, &member);
    part = member_type(module, part, (uint32_t)member);
  }
  if (!is_physical(module, base)) type = intern_pointer(module, storage_of(module, base), pointee);
  if (part == pointee) return emit_list(import, opcode_at(import->donor, handle), type, list);
  ARRAY_FREE(list);
  return 0;
}

static Id import_local_variable(Import *import, Handle handle) {
  Module *module = import->module;
  const Id type = import_parameter_type(import, type_at(import->donor, handle));
  if (!type) return 0;
  Id initializer =
      holds_pointer(module, operand_of(module, type, 1)) ? 0 : operand_in(import, handle, 1);
  if (!initializer && import->live) initializer = intern_null(module, operand_of(module, type, 1));
  const Operand operands[] = {LITERAL(SpvStorageClassFunction), ID(initializer)};
  return emit(import, SpvOpVariable, type, (Operands){operands, initializer ? 2 : 1});
}

static bool import_write(Import *import, Handle handle) {
  const SpvOp opcode = opcode_at(import->donor, handle);
  const Id target = pointer_in(import, handle, 0);
  if (!target) return false;
  const Id source =
      opcode == SpvOpCopyMemory ? pointer_in(import, handle, 1) : operand_in(import, handle, 1);
  if (!source) return false;
  const Module *module = import->module;
  if (opcode == SpvOpCopyMemory) {
    if (is_physical(module, target) || is_physical(module, source)) return false;
  } else if (is_physical(module, target)) {
    return store_physical(import, target, source);
  } else if (type_of(module, source) != pointee_of(module, target)) {
    return false;
  }
  emit(import, opcode, 0, OPERANDS(ID(target), ID(source)));
  return true;
}

/* Where an atomic on this type goes: to its own memory if that is shared, else to a cell. */
static Id atomic_target(Import *import, Id pointer, Id type) {
  const Numeric numeric = type_info(import->module, type).numeric;
  if (!import->has_workgroup || !is_integer(numeric) || numeric.width != 32) return 0;
  if (is_physical(import->module, pointer) ||
      (pointer && storage_of(import->module, pointer) == SpvStorageClassWorkgroup)) {
    return pointer;
  }
  Id *cell = &import->atomic_words[numeric.kind == SIGNED];
  if (!*cell && !has_room_in_workgroup(import->step->variant, sizeof(uint32_t))) return 0;
  return own_word(import, cell, SpvStorageClassWorkgroup, numeric);
}

/* Without shared memory it becomes a load, and a store of its operand. */
static bool import_atomic(Import *import, Handle handle, Id type, Id *result) {
  Module *module = import->module;
  const SpvOp opcode = opcode_at(import->donor, handle);
  const bool compares = opcode == SpvOpAtomicCompareExchange;
  const uint32_t first_value = compares ? 4 : 3;
  const Id given = operand_in(import, handle, 0);
  const Id value = operand_in(import, handle, first_value);
  if (opcode == SpvOpAtomicCompareExchangeWeak || opcode > SpvOpAtomicXor) return false;
  const Id target = atomic_target(import, given, type ? type : type_of(module, value));
  if (!target) {
    const Id pointer = pointer_in(import, handle, 0);
    if (is_physical(module, pointer)) return false;
    if (pointer && type) *result = emit(import, SpvOpLoad, type, OPERANDS(ID(pointer)));
    if (pointer && value) emit(import, SpvOpStore, 0, OPERANDS(ID(pointer), ID(value)));
    return pointer != 0;
  }
  OperandList list = import_operands(import, handle);
  list.items[0].word = target;
  for (uint32_t i = 1; i < first_value; i++) {
    list.items[i].word =
        intern_u32(module, i == 1 ? SpvScopeWorkgroup : SpvMemorySemanticsMaskNone);
  }
  *result = emit_list(import, opcode, type, list);
  return true;
}

static void import_barrier(Import *import, SpvOp opcode) {
  if (import->live || !import->has_workgroup) return;
  const Id scope = intern_u32(import->module, SpvScopeWorkgroup);
  const Id semantics = intern_u32(
      import->module, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask);
  emit(import, opcode, 0,
       opcode == SpvOpControlBarrier ? OPERANDS(ID(scope), ID(scope), ID(semantics))
                                     : OPERANDS(ID(scope), ID(semantics)));
}

/* Calls and control flow. */

/* A pointer to Function memory must be a whole variable, and another than the others. */
static bool is_argument(const Module *module, Id argument, Id type, const Words *earlier) {
  if (type_of(module, argument) != type) return false;
  if (!is_own_pointer(module, argument)) return true;
  return !words_contain(earlier, argument) && !is_access_chain(opcode_of(module, argument));
}

static Id import_call(Import *import, Handle handle) {
  const Module *donor = import->donor;
  Words arguments = {0};
  bool possible = true;
  for (uint32_t i = 1; possible && i < operands_at(donor, handle).count; i++) {
    const Id type = import_parameter_type(import, type_of(donor, operand_at(donor, handle, i)));
    const Id argument = type ? operand_in(import, handle, i) : 0;
    possible = is_argument(import->module, argument, type, &arguments);
    if (type) ARRAY_PUSH(arguments, argument);
  }
  const Id callee = possible ? import_function(import, operand_at(donor, handle, 0)) : 0;
  const Id result = callee ? build_call(&import->builder, callee, &arguments) : 0;
  ARRAY_FREE(arguments);
  return result;
}

/* `value` may be 0, for zeros or for nothing. */
static void leave(Import *import, Id value) {
  Module *module = import->module;
  const Id type = type_of(module, function_at(module, import->builder.before));
  if (!value && opcode_of(module, type) != SpvOpTypeVoid) value = zeros_of(import, type);
  build_return(&import->builder, value);
}

void charge_budget(Import *import) {
  Module *module = import->module;
  const Id counter = own_word(import, &import->spent, SpvStorageClassPrivate, U32);
  const Id spent = emit(import, SpvOpLoad, pointee_of(module, counter), OPERANDS(ID(counter)));
  const Id budget = intern_u32(module, BUDGET);
  const Id is_over = emit(import, SpvOpUGreaterThanEqual, intern_numeric(module, BOOL),
                          OPERANDS(ID(spent), ID(budget)));
  const Id way_out = module_fresh_id(module);
  const Id way_on = module_fresh_id(module);
  emit(import, SpvOpSelectionMerge, 0, OPERANDS(ID(way_on), LITERAL(0)));
  emit(import, SpvOpBranchConditional, 0, OPERANDS(ID(is_over), ID(way_out), ID(way_on)));
  build_label(&import->builder, way_out);
  leave(import, 0);
  build_label(&import->builder, way_on);
  const Id more = emit(import, SpvOpIAdd, type_of(module, spent),
                       OPERANDS(ID(spent), ID(intern_u32(module, 1))));
  emit(import, SpvOpStore, 0, OPERANDS(ID(counter), ID(more)));
}

/* A return, unlike a break, needs no new values at the loop's merge block. */
static void bound_loop(Import *import, Id header) {
  Module *module = import->module;
  const Id rest = module_fresh_id(module);
  const Id check = module_fresh_id(module);
  import->builder.before = block_of(module, header)->terminator;
  build_split(&import->builder, rest);
  emit(import, SpvOpBranch, 0, OPERANDS(ID(check)));
  build_label(&import->builder, check);
  charge_budget(import);
  emit(import, SpvOpBranch, 0, OPERANDS(ID(rest)));
}

/* Hints with parameters are promises, or need newer versions. */
static void import_merge(Import *import, Handle handle) {
  const SpvOp opcode = opcode_at(import->donor, handle);
  OperandList list = import_operands(import, handle);
  list.count = opcode == SpvOpLoopMerge ? 3 : 2;
  list.items[list.count - 1].word &= SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask;
  emit_list(import, opcode, 0, list);
}

static void import_terminator(Import *import, Handle handle, const Block *block) {
  const SpvOp opcode = opcode_at(import->donor, handle);
  const bool kills = opcode == SpvOpKill || opcode == SpvOpTerminateInvocation;
  if (is_between(opcode, SpvOpBranch, SpvOpSwitch) ||
      (opcode == SpvOpUnreachable && !(import->live && is_reachable(block)))) {
    emit_list(import, opcode, 0, import_operands(import, handle));
  } else if (kills && !import->live && import->is_fragment) {
    emit(import, SpvOpKill, 0, NO_OPERANDS);
  } else {
    const Id value = opcode == SpvOpReturnValue ? operand_in(import, handle, 0) : 0;
    const Module *module = import->module;
    const Id type = type_of(module, function_at(module, import->builder.before));
    const bool fits = type_of(module, value) == type && opcode_of(module, type) != SpvOpTypeVoid;
    leave(import, fits ? value : 0);
  }
}

/* Gives the result, or 0. Phis get their operands once the function is whole. */
static Id import_instruction(Import *import, Handle handle) {
  const Module *donor = import->donor;
  const SpvOp opcode = opcode_at(donor, handle);
  const Id type = import_type(import, type_at(donor, handle));
  Id result = 0;
  switch (opcode) {
    case SpvOpNop:
    case SpvOpUndef: return import_id(import, result_at(donor, handle));
    case SpvOpVariable: return import_local_variable(import, handle);
    case SpvOpPhi: return type ? emit(import, opcode, type, NO_OPERANDS) : 0;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: return import_chain(import, handle, type);
    case SpvOpPtrAccessChain: return type ? import_chain(import, handle, type) : 0;
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge: import_merge(import, handle); return 0;
    case SpvOpControlBarrier:
    case SpvOpMemoryBarrier: import_barrier(import, opcode); return 0;
    case SpvOpStore:
    case SpvOpCopyMemory: return import_write(import, handle) ? 0 : stand_in(import, handle, 0);
    case SpvOpFunctionCall: result = import_call(import, handle); break;
    case SpvOpCompositeExtract: result = import_path(import, handle, 1, type); break;
    case SpvOpCompositeInsert: result = import_path(import, handle, 2, type); break;
    case SpvOpCompositeConstruct:
      return type ? emit_list(import, opcode, type, import_constituents(import, handle, type)) : 0;
    case SpvOpLoad:
      result = pointer_in(import, handle, 0);
      if (is_physical(import->module, result)) {
        result = load_physical(import, result, type);
      } else if (result) {
        return emit(import, opcode, type, OPERANDS(ID(result)));
      }
      break;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
      result = operand_in(import, handle, 0);
      if (is_pointer(import->module, result)) return result;
      if (type && type_of(import->module, result) == type) {
        return emit(import, SpvOpCopyObject, type, OPERANDS(ID(result)));
      }
      return stand_in(import, handle, type);
    default:
      if (is_atomic(opcode) && import_atomic(import, handle, type, &result)) return result;
      result = is_pointer_operation(import, handle) ? import_pointer_operation(import, handle, type)
                                                    : import_operation(import, handle, type);
  }
  return result ? result : stand_in(import, handle, type);
}

/* What has no result goes by its block and its first operand. */
static uint64_t name_in_donor(const Module *donor, Handle handle) {
  const Instruction *instruction = instruction_at(donor, handle);
  return instruction->result ? instruction->result
                             : pair_key(instruction->block, operand_at(donor, handle, 0));
}

static Id declare_function(Import *import, Id function) {
  const Module *donor = import->donor;
  Module *module = import->module;
  Words parameters = {0};
  Words types = {0};
  FOR_EACH_PARAMETER (handle, donor, function) {
    const Id type = import_parameter_type(import, type_at(donor, handle));
    if (!type) continue;
    ARRAY_PUSH(types, type);
    ARRAY_PUSH(parameters, result_at(donor, handle));
  }
  const Id imported = build_function(module, import_type(import, type_of(donor, function)), &types,
                                     &import->builder);
  module_set_operand(module, definition_of(module, imported), 0,
                     operand_of(donor, function, 0) &
                         (SpvFunctionControlInlineMask | SpvFunctionControlDontInlineMask));
  for (uint32_t i = 0; i < parameters.count; i++) {
    const Id parameter = parameter_of(module, imported, i);
    map_put(&import->ids, parameters.items[i], parameter);
    variant_name_part(import->step->variant, definition_of(module, parameter), parameters.items[i]);
  }
  map_put(&import->ids, cfg_of(donor, function)->blocks.items[0].label,
          cfg_of(module, imported)->blocks.items[0].label);
  ARRAY_FREE(parameters);
  ARRAY_FREE(types);
  return imported;
}

static void import_block(Import *import, const Block *block) {
  const Module *donor = import->donor;
  FOR_EACH_IN_BLOCK (handle, donor, block->label) {
    const Handle first = import->module->instructions.count;
    if (opcode_at(donor, handle) == SpvOpLabel) {
      const Id label = import_id(import, block->label);
      if (!definition_of(import->module, label)) build_label(&import->builder, label);
    } else if (handle == block->terminator) {
      import_terminator(import, handle, block);
    } else if (!is_non_semantic(donor, handle)) {
      const Id result = import_instruction(import, handle);
      if (result) map_put(&import->ids, result_at(donor, handle), result);
    }
    name_parts(import, first, name_in_donor(donor, handle));
  }
}

static void finish_phis(Import *import, Id function) {
  FOR_EACH_IN_FUNCTION (handle, import->donor, function) {
    if (opcode_at(import->donor, handle) != SpvOpPhi) continue;
    const Handle phi =
        definition_of(import->module, import_id(import, result_at(import->donor, handle)));
    if (!phi) continue;
    OperandList list = import_operands(import, handle);
    for (uint32_t i = 0; i < list.count; i += 2) {
      list.items[i].word =
          import_as(import, operand_at(import->donor, handle, i), type_at(import->module, phi));
    }
    module_add_operands(import->module, phi, (Operands){list.items, list.count});
    ARRAY_FREE(list);
  }
}

Id import_function(Import *import, Id function) {
  Id imported = 0;
  if (map_find(&import->ids, function, &imported)) return imported;
  const Builder caller = import->builder;
  const Cfg *cfg = cfg_of(import->donor, function);
  Handle first = import->module->instructions.count;
  imported = declare_function(import, function);
  map_put(&import->ids, function, imported);
  name_parts(import, first, function);
  FOR_EACH (const Block, block, cfg->blocks) import_block(import, block);
  finish_phis(import, function);
  FOR_EACH (const Block, block, cfg->blocks) {
    const bool is_loop = opcode_at(import->donor, block->merge) == SpvOpLoopMerge;
    if (!import->live || !is_loop || !is_reachable(block)) continue;
    first = import->module->instructions.count;
    bound_loop(import, import_id(import, block->label));
    name_parts(import, first, pair_key(block->label, 0));
  }
  import->builder = caller;
  return imported;
}
