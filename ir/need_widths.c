/* What types of other widths than 32 bits need, and atomics on them. */
#include "ir/declarations.h"
#include "ir/need_rules.h"
#include "ir/pointers.h"
#include "ir/types.h"

typedef struct {
  SpvOp opcode;
  uint32_t width;
  SpvCapability arithmetic;
  /* These let it be stored there, loaded and converted, and nothing more. 0 if there is none. */
  SpvCapability storage_buffer, uniform, push_constant, interface, workgroup;
  const char *vendor_extension; /* It stands in for the capability of arithmetic. */
} NarrowType;

#define STORAGE_OF_16_BITS                                                                \
  SpvCapabilityStorageBuffer16BitAccess, SpvCapabilityUniformAndStorageBuffer16BitAccess, \
      SpvCapabilityStoragePushConstant16, SpvCapabilityStorageInputOutput16,              \
      SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR

static const NarrowType narrow_types[] = {
    {SpvOpTypeInt, 8, SpvCapabilityInt8, SpvCapabilityStorageBuffer8BitAccess,
     SpvCapabilityUniformAndStorageBuffer8BitAccess, SpvCapabilityStoragePushConstant8, 0,
     SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR},
    {SpvOpTypeInt, 16, SpvCapabilityInt16, STORAGE_OF_16_BITS, "SPV_AMD_gpu_shader_int16"},
    {SpvOpTypeFloat, 16, SpvCapabilityFloat16, STORAGE_OF_16_BITS, "SPV_AMD_gpu_shader_half_float"},
};

/* A type's bits for what it reaches through pointers follow those for what it holds. */
enum { POINTEE_SHIFT = LENGTH(narrow_types) };

static uint32_t narrow_bits(const Scan *scan, Id type) {
  return type < scan->narrow.count ? scan->narrow.items[type] : 0;
}

static uint32_t narrow_in(const Scan *scan, Id type) {
  return narrow_bits(scan, type) & ((1U << POINTEE_SHIFT) - 1);
}

static uint32_t narrow_behind_pointers(const Scan *scan, Id type) {
  return narrow_bits(scan, type) >> POINTEE_SHIFT;
}

static Certainty unless_extended(const Scan *scan, const NarrowType *type) {
  return type->vendor_extension && has_extension(scan->module, type->vendor_extension)
             ? NEED_POSSIBLE
             : NEED_CHECKED;
}

static void check_narrow_type(Scan *scan, const NarrowType *type) {
  const char *cause = "an 8- or 16-bit type";
  const SpvCapability others[] = {type->storage_buffer, type->push_constant, type->interface,
                                  type->workgroup,
                                  type->opcode == SpvOpTypeFloat ? SpvCapabilityFloat16Buffer : 0};
  Alternatives any = {1, {type->arithmetic}};
  for (size_t i = 0; i < LENGTH(others); i++) {
    if (others[i]) any.items[any.count++] = others[i];
  }
  add_need(scan->needs, (Need){scan->handle, unless_extended(scan, type), cause, any});
  if (!has_capability(scan->module, SpvCapabilityShader)) {
    need(scan, NEED_POSSIBLE, type->arithmetic, cause);
  }
}

static void check_scalar_type(Scan *scan, SpvOp opcode) {
  /* A second operand names an encoding other than IEEE 754's, which has its own capability. */
  if (opcode == SpvOpTypeFloat && operands_at(scan->module, scan->handle).count > 1) return;
  if (operand(scan, 0) == 64) {
    need(scan, NEED_CHECKED, opcode == SpvOpTypeInt ? SpvCapabilityInt64 : SpvCapabilityFloat64,
         "a 64-bit type");
  }
  for (uint32_t i = 0; i < LENGTH(narrow_types); i++) {
    if (narrow_types[i].opcode != opcode || narrow_types[i].width != operand(scan, 0)) continue;
    scan->narrow.items[result_at(scan->module, scan->handle)] = 1U << i;
    check_narrow_type(scan, &narrow_types[i]);
  }
}

/* Validators take what holds a pointer to hold its pointee too. */
static void check_held_pointers(Scan *scan, Id holder) {
  for (uint32_t i = 0; i < LENGTH(narrow_types); i++) {
    if (!(narrow_behind_pointers(scan, holder) >> i & 1)) continue;
    const NarrowType *type = &narrow_types[i];
    const SpvCapability all[] = {type->arithmetic, type->storage_buffer, type->uniform,
                                 type->push_constant, type->interface};
    for (size_t j = 0; j < LENGTH(all); j++) {
      if (all[j]) need(scan, NEED_POSSIBLE, all[j], "a stored pointer to 8- or 16-bit data");
    }
  }
}

static void inherit_narrow_parts(Scan *scan) {
  const Id whole = result_at(scan->module, scan->handle);
  FOR_EACH_ID_OPERAND (id, scan->module, scan->handle) {
    scan->narrow.items[whole] |= narrow_bits(scan, id);
  }
  check_held_pointers(scan, whole);
}

static void need_arithmetic(Scan *scan, Id type) {
  for (uint32_t i = 0; narrow_in(scan, type) >> i; i++) {
    if (!(narrow_in(scan, type) >> i & 1)) continue;
    need(scan, unless_extended(scan, &narrow_types[i]), narrow_types[i].arithmetic,
         "an 8- or 16-bit value that is not only loaded, stored or converted");
  }
}

static SpvCapability storage_capability(const Module *module, const NarrowType *type,
                                        SpvStorageClass storage) {
  switch (storage) {
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassStorageBuffer: return type->storage_buffer;
    case SpvStorageClassUniform: return type->uniform;
    case SpvStorageClassPushConstant: return type->push_constant;
    case SpvStorageClassInput:
    case SpvStorageClassOutput: return type->interface;
    case SpvStorageClassWorkgroup:
      return has_capability(module, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR) ? type->workgroup
                                                                                   : 0;
    default: return 0;
  }
}

/* Validators let the capability of arithmetic stand in for that of storage. Vulkan does not. */
static void check_narrow_memory(Scan *scan, SpvStorageClass storage, Id pointee) {
  for (uint32_t i = 0; i < LENGTH(narrow_types); i++) {
    if (!(narrow_in(scan, pointee) >> i & 1)) continue;
    const NarrowType *type = &narrow_types[i];
    const SpvCapability capability = storage_capability(scan->module, type, storage);
    const char *cause = "8- or 16-bit data in this storage class";
    need(scan, NEED_UNCHECKED, capability ? capability : type->arithmetic, cause);
    if (capability && !has_capability(scan->module, capability)) {
      need(scan, NEED_POSSIBLE, type->arithmetic, cause);
    }
    if (storage == SpvStorageClassShaderRecordBufferKHR) {
      need(scan, NEED_POSSIBLE, type->storage_buffer, cause);
    }
  }
}

static void check_narrow_values(Scan *scan) {
  const Module *module = scan->module;
  const Instruction *instruction = instruction_at(module, scan->handle);
  switch (instruction->opcode) {
    case SpvOpFConvert:
    case SpvOpSConvert:
    case SpvOpUConvert: return;
    case SpvOpCopyMemory:
      need_arithmetic(scan, pointee_of(module, operand(scan, 0)));
      check_held_pointers(scan, pointee_of(module, operand(scan, 0)));
      return;
    case SpvOpLoad:
    case SpvOpCopyObject:
    case SpvOpStore: {
      const Id type = instruction->type ? instruction->type : type_of(module, operand(scan, 1));
      if (opcode_of(module, type) > SpvOpTypeMatrix) need_arithmetic(scan, type);
      return;
    }
    default: break;
  }
  need_arithmetic(scan, instruction->type);
  if (!instruction->function) return;
  FOR_EACH_ID_OPERAND (id, module, scan->handle) need_arithmetic(scan, type_of(module, id));
}

static void check_atomic(Scan *scan, SpvOp opcode) {
  static const SpvCapability of_floats[3][2] = {
      {SpvCapabilityAtomicFloat16MinMaxEXT, SpvCapabilityAtomicFloat16AddEXT},
      {SpvCapabilityAtomicFloat32MinMaxEXT, SpvCapabilityAtomicFloat32AddEXT},
      {SpvCapabilityAtomicFloat64MinMaxEXT, SpvCapabilityAtomicFloat64AddEXT}};
  const Module *module = scan->module;
  const Numeric numeric = type_info(module, pointee_of(module, operand(scan, 0))).numeric;
  if (is_integer(numeric) && numeric.width == 64) {
    need(scan, NEED_CHECKED, SpvCapabilityInt64Atomics, "an atomic on a 64-bit integer");
  }
  if (numeric.kind == FLOATING && numeric.components == 1 && numeric.width <= 64 &&
      opcode >= SpvOpAtomicFMinEXT) {
    need(scan, NEED_CHECKED, of_floats[numeric.width / 32][opcode == SpvOpAtomicFAddEXT],
         "atomic arithmetic on a float of this width");
  }
}

static void check_variable(Scan *scan, Id variable) {
  const Module *module = scan->module;
  if (!has_capability(module, SpvCapabilityShader)) return;
  check_narrow_memory(
      scan, is_storage_buffer(module, variable) ? SpvStorageClassStorageBuffer : operand(scan, 0),
      pointee_of(module, variable));
}

static void check_pointer_type(Scan *scan, SpvStorageClass storage, Id pointee) {
  scan->narrow.items[result_at(scan->module, scan->handle)] =
      (narrow_in(scan, pointee) | narrow_behind_pointers(scan, pointee)) << POINTEE_SHIFT;
  if (storage == SpvStorageClassPhysicalStorageBuffer) check_narrow_memory(scan, storage, pointee);
}

static void check_rounding_mode(Scan *scan) {
  const Alternatives storage = {5, {STORAGE_OF_16_BITS}};
  if (operand(scan, 1) != SpvDecorationFPRoundingMode) return;
  add_need(scan->needs, (Need){scan->handle, NEED_POSSIBLE, "FPRoundingMode", storage});
}

void check_widths(Scan *scan) {
  const SpvOp opcode = opcode_at(scan->module, scan->handle);
  if (has_capability(scan->module, SpvCapabilityShader)) check_narrow_values(scan);
  if (is_atomic(opcode)) check_atomic(scan, opcode);
  switch (opcode) {
    case SpvOpDecorate: check_rounding_mode(scan); break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat: check_scalar_type(scan, opcode); break;
    case SpvOpTypeVector:
      if (operand(scan, 1) > 4 && has_capability(scan->module, SpvCapabilityKernel)) {
        need(scan, NEED_CHECKED, SpvCapabilityVector16, "a vector of 8 or 16 components");
      }
      inherit_narrow_parts(scan);
      break;
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeStruct: inherit_narrow_parts(scan); break;
    case SpvOpTypePointer: check_pointer_type(scan, operand(scan, 0), operand(scan, 1)); break;
    case SpvOpVariable: check_variable(scan, result_at(scan->module, scan->handle)); break;
    default: break;
  }
}

void check_widths_of_targets(Scan *scan) {
  const SpvOp opcode = opcode_at(scan->module, scan->handle);
  if (opcode == SpvOpDecorate || opcode == SpvOpDecorateId) return;
  FOR_EACH_ID_OPERAND (id, scan->module, scan->handle) {
    const uint32_t narrow = narrow_in(scan, type_of(scan->module, id));
    for (uint32_t j = 0; j < LENGTH(narrow_types); j++) {
      if (!(narrow >> j & 1)) continue;
      need(scan, NEED_POSSIBLE, narrow_types[j].arithmetic,
           "validators count it as a use of an 8- or 16-bit value");
    }
  }
}
