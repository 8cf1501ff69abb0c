#include "ir/types.h"

#include "ir/analyses.h"
#include "ir/declarations.h"

bool is_usable(const Module *module, Numeric numeric) {
  if (numeric.components < 1 || numeric.components > 4) return false;
  if (numeric.kind == BOOLEAN) return numeric.width == 1;
  /* OpenCL has no signed integer types. */
  if (numeric.kind == SIGNED && has_capability(module, SpvCapabilityKernel)) return false;
  const bool integer = is_integer(numeric);
  if (!integer && numeric.kind != FLOATING) return false;
  switch (numeric.width) {
    case 8: return integer && has_capability(module, SpvCapabilityInt8);
    case 16: return has_capability(module, integer ? SpvCapabilityInt16 : SpvCapabilityFloat16);
    case 32: return true;
    case 64: return has_capability(module, integer ? SpvCapabilityInt64 : SpvCapabilityFloat64);
    default: return false;
  }
}

static uint32_t saturate(uint64_t size) { return (uint32_t)MIN(size, (uint64_t)UINT32_MAX); }

static uint64_t round_up(uint64_t size, uint64_t unit) { return (size + unit - 1) / unit * unit; }

static TypeInfo numeric_info(const Module *module, Numeric numeric) {
  const uint32_t bytes = numeric.kind == BOOLEAN ? 4 : numeric.width / 8;
  return (TypeInfo){.numeric = numeric,
                    .plain = is_usable(module, numeric),
                    .size = bytes * (numeric.components == 3 ? 4 : numeric.components)};
}

static TypeInfo known_info(const Module *module, Id type) {
  const TypeSlot *slot = &module->analyses->types.items[definition_of(module, type)];
  return slot->known ? slot->info : (TypeInfo){.size = UINT32_MAX};
}

static TypeInfo struct_info(const Module *module, Id type) {
  const uint32_t count = member_count(module, type);
  TypeInfo info = {
      .plain = count && !has_decoration(module, type, SpvDecorationBlock) &&
               !has_decoration(module, type, SpvDecorationBufferBlock),
      .decorated = has_member_decoration(module, type, ANY_MEMBER, ANY_DECORATION),
      .relaxed = has_member_decoration(module, type, ANY_MEMBER, SpvDecorationRelaxedPrecision)};
  static const SpvDecoration guards[] = {SpvDecorationBuiltIn, SpvDecorationVolatile,
                                         SpvDecorationNonWritable, SpvDecorationNonReadable};
  for (size_t i = 0; i < LENGTH(guards); i++) {
    info.has_special_member |= has_member_decoration(module, type, ANY_MEMBER, guards[i]);
  }
  uint64_t size = 0;
  uint64_t largest_alignment = 1;
  for (uint32_t i = 0; i < count; i++) {
    const TypeInfo member = known_info(module, member_type(module, type, i));
    info.plain &= member.plain;
    info.decorated |= member.decorated;
    info.has_special_member |= member.has_special_member;
    info.relaxed |= member.relaxed;
    info.has_image |= member.has_image;
    /* A size is a multiple of its alignment, so its lowest set bit is at least that. */
    const uint64_t alignment = MIN(member.size ? member.size & -member.size : 1, 32U);
    largest_alignment = MAX(largest_alignment, alignment);
    size = round_up(size, alignment) + member.size;
  }
  info.size = saturate(round_up(size, largest_alignment));
  return info;
}

static TypeInfo compute_info(const Module *module, Id type) {
  const Handle handle = definition_of(module, type);
  const uint32_t first = operand_at(module, handle, 0);
  const uint32_t second = operand_at(module, handle, 1);
  switch (opcode_at(module, handle)) {
    case SpvOpTypeBool: return numeric_info(module, BOOL);
    case SpvOpTypeInt: return numeric_info(module, (Numeric){second ? SIGNED : UNSIGNED, first, 1});
    case SpvOpTypeFloat:
      /* A second operand names an encoding other than IEEE 754's. */
      if (operands_at(module, handle).count > 1) break;
      return numeric_info(module, (Numeric){FLOATING, first, 1});
    case SpvOpTypeVector: {
      const Numeric component = known_info(module, first).numeric;
      if (!component.kind) break;
      return numeric_info(module, (Numeric){component.kind, component.width, second});
    }
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: {
      const uint32_t count = member_count(module, type);
      TypeInfo info = known_info(module, first);
      info.numeric = (Numeric){0};
      info.plain &= count != 0;
      info.size = count ? saturate((uint64_t)info.size * count) : UINT32_MAX;
      return info;
    }
    case SpvOpTypeStruct: return struct_info(module, type);
    case SpvOpTypeAccelerationStructureKHR:
    case SpvOpTypeImage:
    case SpvOpTypeSampler:
    case SpvOpTypeSampledImage: return (TypeInfo){.has_image = true, .size = UINT32_MAX};
    default: break;
  }
  return (TypeInfo){.size = UINT32_MAX};
}

TypeInfo type_info(const Module *module, Id type) {
  Analyses *analyses = module->analyses;
  const Handle wanted = definition_of(module, type);
  if (instruction_at(module, wanted)->section != SECTION_GLOBALS) {
    return (TypeInfo){.size = UINT32_MAX};
  }
  if (wanted >= analyses->types.count) {
    /* Parts are declared before the whole, so one pass in order needs no recursion. */
    ARRAY_RESIZE(analyses->types, module->instructions.count);
    FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
      TypeSlot *slot = &analyses->types.items[handle];
      if (slot->known) continue;
      slot->info = compute_info(module, result_at(module, handle));
      slot->info.decorated |= has_decoration(module, result_at(module, handle), ANY_DECORATION);
      slot->known = true;
    }
  }
  return analyses->types.items[wanted].info;
}

uint32_t member_count(const Module *module, Id type) {
  uint64_t length = 0;
  switch (opcode_of(module, type)) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: return operand_of(module, type, 1);
    case SpvOpTypeStruct: return operands_at(module, definition_of(module, type)).count;
    case SpvOpTypeArray:
      if (!constant_bits(module, operand_of(module, type, 1), &length)) return 0;
      return length <= INT32_MAX ? (uint32_t)length : 0;
    default: return 0;
  }
}

Id member_type(const Module *module, Id type, uint32_t index) {
  switch (opcode_of(module, type)) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: return operand_of(module, type, 0);
    case SpvOpTypeStruct: return operand_of(module, type, index);
    default: return 0;
  }
}

bool is_plain_value(const Module *module, Id id) {
  const SpvOp opcode = opcode_of(module, id);
  return opcode != SpvOpFunction && opcode != SpvOpUndef &&
         type_info(module, type_of(module, id)).plain;
}

bool constant_bits(const Module *module, Id id, uint64_t *bits) {
  const Handle handle = definition_of(module, id);
  const Id type = type_at(module, handle);
  const SpvOp opcode = opcode_at(module, handle);
  switch (opcode) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse: *bits = opcode == SpvOpConstantTrue; return true;
    case SpvOpConstant:
      *bits = pair_key(operand_at(module, handle, 1), operand_at(module, handle, 0)) &
              width_mask(operand_of(module, type, 0));
      return true;
    case SpvOpConstantNull: {
      const SpvOp shape = opcode_of(module, type);
      *bits = 0;
      return is_between(shape, SpvOpTypeBool, SpvOpTypeVector);
    }
    case SpvOpConstantComposite:
      if (opcode_of(module, type) != SpvOpTypeVector) return false;
      for (uint32_t i = 0; i < operands_at(module, handle).count; i++) {
        uint64_t component = 0;
        const Id part = operand_at(module, handle, i);
        if (opcode_of(module, part) == opcode || !constant_bits(module, part, &component)) {
          return false;
        }
        if (i && component != *bits) return false;
        *bits = component;
      }
      return true;
    default: return false;
  }
}
