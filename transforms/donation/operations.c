/* Donated instructions that only compute, and the guards that keep them defined in live code. */
#include "ir/declarations.h"
#include "transforms/core/operation.h"
#include "transforms/donation/import.h"
#include "transforms/shared/domains.h"

static bool is_calculation(const OpcodeInfo *info) {
  return info->operation >= FIRST_EXTENDED ||
         ((info->effect <= EFFECT_PARTIAL || (info->traits & TRAIT_DERIVATIVE)) &&
          info->operands[0].type != OPERAND_POINTER && is_in_every_shader(info->operation));
}

static bool is_allowed(const Import *import, const OpcodeInfo *info, SpvOp opcode, Id type,
                       Id first) {
  const Module *module = import->module;
  const Numeric result = type_info(module, type).numeric;
  const Numeric operand = numeric_of(module, first);
  if (((info->traits & TRAIT_VULKAN_32_BITS) && operand.width != 32) ||
      ((info->traits & TRAIT_DERIVATIVE) && !import->is_fragment)) {
    return false;
  }
  if (opcode == SpvOpSelect && module->version < SPIRV_VERSION(1, 4)) {
    return result.components == operand.components;
  }
  if (!import->live) return true;
  /* No one instruction clamps a matrix, or makes a small float of any bits. Nor is a float small
   * enough for a byte. */
  return !(info->traits & TRAIT_CONVERGENT) && !has_domain(info, DOMAIN_UNSTATED) &&
         !((info->traits & TRAIT_GROWS) && opcode_of(module, type) == SpvOpTypeMatrix) &&
         !(opcode == SpvOpBitcast && result.kind == FLOATING) &&
         !((opcode == SpvOpConvertFToS || opcode == SpvOpConvertFToU) && result.width == 8);
}

/* False if one is left out, or is a pointer. */
static bool import_values(Import *import, Handle handle, uint32_t start, OperandList *list) {
  const Operands operands = operands_at(import->donor, handle);
  ARRAY_APPEND(*list, operands.items, operands.count);
  for (uint32_t i = start; i < list->count; i++) {
    Operand *operand = &list->items[i];
    if (operand->is_id) operand->word = import_id(import, operand->word);
    if (operand->is_id && !is_plain_value(import->module, operand->word)) return false;
    /* A shuffle's undefined component. */
    if (!operand->is_id && operand->word == UINT32_MAX) operand->word = 0;
  }
  return list->count > start;
}

static void note_decoration(Import *import, Handle handle, Id copy, SpvDecoration decoration) {
  if (!has_decoration(import->donor, result_at(import->donor, handle), decoration)) return;
  ARRAY_PUSH(import->decorations, copy);
  ARRAY_PUSH(import->decorations, decoration);
}

Id import_operation(Import *import, Handle handle, Id type) {
  const Module *donor = import->donor;
  const SpvOp opcode = opcode_at(donor, handle);
  const Operation operation = operation_at(donor, handle);
  const uint32_t start = first_row_operand(operation);
  const OpcodeInfo *info = opcode_info(operation);
  OperandList list = {0};
  if (!is_calculation(info) || !type || !import_values(import, handle, start, &list) ||
      !is_allowed(import, info, opcode, type, list.items[start].word)) {
    ARRAY_FREE(list);
    return 0;
  }
  if (start) list.items[0].word = import_glsl(import->module);
  for (uint32_t i = start; i < list.count; i++) {
    const Domain domain = operand_info(info, i - start).domain;
    if (!import->live && domain != DOMAIN_COMPONENT_INDEX) continue;
    list.items[i].word = bring_into_domain(&import->builder, domain, operation,
                                           list.items[start].word, &list.items[i]);
  }
  const Id result = emit_list(import, opcode, type, list);
  if (!has_fast_math_default(import->module)) {
    note_decoration(import, handle, result, SpvDecorationNoContraction);
  }
  if (!import->live) note_decoration(import, handle, result, SpvDecorationRelaxedPrecision);
  const bool grows =
      (info->traits & TRAIT_GROWS) && numeric_of(import->module, result).kind == FLOATING;
  return import->live && grows ? clamp_float(&import->builder, result, LARGEST_EXPONENT) : result;
}
