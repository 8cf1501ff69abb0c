/* Questions about types and constants. */
#ifndef SPVMORPH_IR_TYPES_H
#define SPVMORPH_IR_TYPES_H

#include "ir/module.h"

typedef enum { NOT_NUMERIC, BOOLEAN, SIGNED, UNSIGNED, FLOATING } ScalarKind;

/* A scalar or vector type, whether or not a module declares it. A boolean's width is 1. */
typedef struct {
  ScalarKind kind;
  uint32_t width, components;
} Numeric;

#define U32 ((Numeric){UNSIGNED, 32, 1})
#define I32 ((Numeric){SIGNED, 32, 1})
#define BOOL ((Numeric){BOOLEAN, 1, 1})

static inline bool is_integer(Numeric numeric) {
  return numeric.kind == SIGNED || numeric.kind == UNSIGNED;
}

static inline bool is_same_numeric(Numeric a, Numeric b) {
  return a.kind && a.kind == b.kind && a.width == b.width && a.components == b.components;
}

static inline Numeric with_kind(Numeric numeric, ScalarKind kind) {
  return (Numeric){kind, kind == BOOLEAN ? 1 : numeric.width, numeric.components};
}

/* NOT_NUMERIC for anything but integers. */
static inline Numeric with_other_sign(Numeric numeric) {
  if (!is_integer(numeric)) return (Numeric){0};
  return with_kind(numeric, numeric.kind == SIGNED ? UNSIGNED : SIGNED);
}

static inline uint64_t width_mask(uint32_t width) {
  return width < 64 ? ((uint64_t)1 << width) - 1 : UINT64_MAX;
}

/* Of an IEEE 754 float. */
static inline uint32_t fraction_width(uint32_t width) {
  return width == 16 ? 10 : width == 32 ? 23 : 52;
}

/* A driver may assume that there are no infinities and NaNs. */
static inline bool is_finite(Numeric numeric, uint64_t bits) {
  if (numeric.kind != FLOATING) return true;
  const uint64_t infinity =
      width_mask(numeric.width - 1) & ~width_mask(fraction_width(numeric.width));
  return (bits & infinity) != infinity;
}

static inline int64_t sign_extend(uint64_t bits, uint32_t width) {
  const uint64_t sign = width_mask(width) / 2 + 1;
  return (int64_t)(((bits & width_mask(width)) ^ sign) - sign);
}

/* Whether the module's capabilities allow constants and arithmetic of this type. A type that is
 * declared only for storage is not usable. */
bool is_usable(const Module *module, Numeric numeric);

typedef struct {
  Numeric numeric;
  /* Made of usable numerics, matrices, structs that are no blocks, and arrays of known length.
   * A plain value can be copied, selected by a phi, and given as a null constant. */
  bool plain;
  bool decorated;          /* It or a part has a decoration, such as a layout. */
  bool has_special_member; /* A member is a built-in, volatile, or may not be read or written. */
  bool relaxed;            /* A member has relaxed precision. */
  bool has_image;          /* It is or holds an image, a sampler or an acceleration structure. */
  /* At least the bytes that it takes under std430 rules; UINT32_MAX if that is unknown. */
  uint32_t size;
} TypeInfo;

TypeInfo type_info(const Module *module, Id type);

static inline Numeric numeric_of(const Module *module, Id value) {
  return type_info(module, type_of(module, value)).numeric;
}

/* Members, elements, columns or components. 0 if the type has none, or their number is not known.
 */
uint32_t member_count(const Module *module, Id type);
/* 0 if the type has no such member. The index is checked only for structs. */
Id member_type(const Module *module, Id type, uint32_t index);

static inline bool is_array_type(const Module *module, Id type) {
  const SpvOp opcode = opcode_of(module, type);
  return opcode == SpvOpTypeArray || opcode == SpvOpTypeRuntimeArray;
}

static inline bool is_pointer(const Module *module, Id value) {
  return opcode_of(module, type_of(module, value)) == SpvOpTypePointer &&
         opcode_of(module, value) != SpvOpFunction;
}

static inline SpvStorageClass storage_of(const Module *module, Id pointer) {
  return (SpvStorageClass)operand_of(module, type_of(module, pointer), 0);
}

static inline Id pointee_of(const Module *module, Id pointer) {
  return operand_of(module, type_of(module, pointer), 1);
}

/* A result of plain type that is no function and no OpUndef. */
bool is_plain_value(const Module *module, Id id);

/* The bits, cut to the width, of a scalar constant or of a vector constant whose components are
 * equal. Specialization constants have none. */
bool constant_bits(const Module *module, Id id, uint64_t *bits);

#endif
