#include "transforms/shared/atomic_types.h"

/* Opcodes that share a device feature. For integers, all are BASIC. */
typedef enum { BASIC, FLOAT_ADD, FLOAT_MIN_MAX } OpcodeGroup;

typedef struct {
  SpvCapability capability;
  bool is_float;
  uint32_t width;
  OpcodeGroup group;
  const char *extension; /* That the opcodes need. */
} Row;

#define ADD "SPV_EXT_shader_atomic_float_add"
#define MIN_MAX "SPV_EXT_shader_atomic_float_min_max"
static const Row rows[] = {
    {SpvCapabilityInt64Atomics, false, 64, BASIC},
    {SpvCapabilityAtomicFloat16AddEXT, true, 16, FLOAT_ADD, ADD},
    {SpvCapabilityAtomicFloat32AddEXT, true, 32, FLOAT_ADD, ADD},
    {SpvCapabilityAtomicFloat64AddEXT, true, 64, FLOAT_ADD, ADD},
    {SpvCapabilityAtomicFloat16MinMaxEXT, true, 16, FLOAT_MIN_MAX, MIN_MAX},
    {SpvCapabilityAtomicFloat32MinMaxEXT, true, 32, FLOAT_MIN_MAX, MIN_MAX},
    {SpvCapabilityAtomicFloat64MinMaxEXT, true, 64, FLOAT_MIN_MAX, MIN_MAX},
};

bool declares_wide_or_float_atomics(const Module *module) {
  for (size_t i = 0; i < LENGTH(rows); i++) {
    if (has_capability(module, rows[i].capability)) return true;
  }
  return false;
}

static OpcodeGroup group_of(SpvOp opcode) {
  if (opcode == SpvOpAtomicFAddEXT) return FLOAT_ADD;
  return opcode == SpvOpAtomicFMinEXT || opcode == SpvOpAtomicFMaxEXT ? FLOAT_MIN_MAX : BASIC;
}

static bool is_for_type(const Row *row, Numeric numeric) {
  return row->width == numeric.width && row->is_float == (numeric.kind == FLOATING);
}

static SpvStorageClass sort_of_memory(SpvStorageClass storage) {
  return storage == SpvStorageClassUniform || storage == SpvStorageClassPhysicalStorageBuffer
             ? SpvStorageClassStorageBuffer
             : storage;
}

static bool has_like_atomic(const Module *module, const Row *row, OpcodeGroup group,
                            SpvStorageClass storage) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const SpvOp opcode = opcode_at(module, handle);
    if (!is_atomic(opcode) || group_of(opcode) != group) continue;
    const Id pointer = operand_at(module, handle, 0);
    const Numeric numeric = type_info(module, pointee_of(module, pointer)).numeric;
    if (numeric.components == 1 && is_for_type(row, numeric) &&
        sort_of_memory(storage_of(module, pointer)) == sort_of_memory(storage)) {
      return true;
    }
  }
  return false;
}

static bool provides(const Variant *variant, const Row *row, OpcodeGroup group,
                     SpvStorageClass storage) {
  const Module *module = &variant->module;
  if (!has_capability(module, row->capability)) return false;
  if (group != BASIC && (group != row->group || !has_extension(module, row->extension))) {
    return false;
  }
  if (storage != SpvStorageClassImage && (module->environment.target->client != CLIENT_VULKAN ||
                                          may_gain_capability(variant, row->capability))) {
    return true;
  }
  return has_like_atomic(module, row, group, storage);
}

bool has_atomic(const Variant *variant, SpvOp opcode, Numeric numeric, SpvStorageClass storage) {
  const OpcodeGroup group = group_of(opcode);
  const bool suits_type =
      is_integer(numeric) ? group == BASIC : group != BASIC || opcode <= SpvOpAtomicExchange;
  if (!suits_type || numeric.components != 1 || !is_usable(&variant->module, numeric)) return false;
  if (is_integer(numeric) && numeric.width == 32) return true;
  for (size_t i = 0; i < LENGTH(rows); i++) {
    if (is_for_type(&rows[i], numeric) && provides(variant, &rows[i], group, storage)) return true;
  }
  return false;
}

bool has_any_atomic(const Variant *variant, Numeric numeric, SpvStorageClass storage) {
  return has_atomic(variant, SpvOpAtomicLoad, numeric, storage) ||
         has_atomic(variant, SpvOpAtomicFAddEXT, numeric, storage) ||
         has_atomic(variant, SpvOpAtomicFMinEXT, numeric, storage);
}
