/* What is known of each opcode and GLSL.std.450 instruction. The rows are in opcodes.def.
 *
 * One without a row can do anything, is convergent, and is left alone. Likewise a trait that a row
 * lacks is only not relied on. Names, versions and capabilities come from the grammar. */
#ifndef SPVMORPH_IR_OPCODES_H
#define SPVMORPH_IR_OPCODES_H

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/grammar.h"
#include "ir/types.h"

/* An opcode, or an instruction of GLSL.std.450. */
typedef uint32_t Operation;

enum { FIRST_EXTENDED = 1 << 16, MAX_ROW_OPERANDS = 6 };
#define EXTENDED(name) (FIRST_EXTENDED + GLSLstd450##name)

/* What running it can do. Each includes those before it. */
typedef enum {
  EFFECT_NONE,    /* It only computes a value, which may be undefined. It can run anywhere. */
  EFFECT_PARTIAL, /* Some operands make it undefined behaviour, so it must stay behind its guard. */
  EFFECT_READS,   /* It reads memory or an image, without an ordering and not as volatile. */
  EFFECT_ANY,     /* Also variables, phis, calls and the instructions of control flow. */
} Effect;

typedef enum {
  /* Defined operands within their domains give a defined result. Float arithmetic does not: it may
   * give an infinity or a NaN, which a driver may assume away. */
  TRAIT_EXACT = 1 << 0,
  TRAIT_EXACT_IF_INTEGER = 1 << 1, /* Only if the result is one: other bits may be a NaN. */
  TRAIT_EXACT_IF_WIDE = 1 << 2,    /* Only if the result has 32 bits or more. */
  TRAIT_APPROXIMATE = 1 << 3,      /* Two evaluations may round differently. */
  TRAIT_CONTRACTIBLE = 1 << 4,     /* It can have NoContraction. */
  TRAIT_GROWS = 1 << 5,            /* A float result may be larger than the operands. */
  TRAIT_COMPONENTWISE = 1 << 6,    /* It may be done component by component, or within a vector. */
  TRAIT_EITHER_SIGN = 1 << 7,      /* The result has the same bits under either signedness. */
  TRAIT_SPECIALIZABLE = 1 << 8,    /* A shader may have it in OpSpecConstantOp. */
  TRAIT_ONLY_32_BITS = 1 << 9,
  TRAIT_VULKAN_32_BITS = 1 << 10, /* Other widths exist, but need a device feature. */
  TRAIT_CONVERGENT = 1 << 11,     /* It matters which invocations run it together. */
  TRAIT_DERIVATIVE = 1 << 12,
  TRAIT_ATOMIC = 1 << 13,          /* Its first operands are a pointer, a scope and semantics. */
  TRAIT_VARIADIC = 1 << 14,        /* The last operand of its row repeats. */
  TRAIT_ENDS_INVOCATION = 1 << 15, /* It may, or may stop the invocation from counting. */
} Trait;

/* The signature: what the result may be, and each operand's type given that of the result. */

typedef enum {
  RESULT_NONE,
  RESULT_SCALAR,
  RESULT_SCALAR_OR_VECTOR,
  RESULT_VECTOR,
  RESULT_MATRIX,
  RESULT_PAIR, /* A struct of two members. */
  RESULT_ANY,
} ResultShape;

typedef enum {
  OPERAND_NONE,
  /* These have the components of the result. */
  OPERAND_SAME,
  OPERAND_INTEGER, /* Of the result's width. */
  OPERAND_RESIZED, /* The result's type, in another width. */
  OPERAND_BOOLEAN,
  OPERAND_ANY_INTEGER,
  OPERAND_ANY_FLOAT,
  /* These have components of their own. */
  OPERAND_COMPONENT, /* Of the result. */
  OPERAND_VECTOR,    /* Of such components. */
  OPERAND_WORD,      /* An integer scalar. */
  OPERAND_TWO_FLOATS,
  OPERAND_FOUR_FLOATS,
  /* The result's type does not tell the rest. */
  OPERAND_TWO_WORDS,
  OPERAND_MATRIX,
  OPERAND_COMPOSITE,
  OPERAND_POINTER,
  OPERAND_IMAGE,
  OPERAND_VALUE,
} OperandType;

/* Whether an integer operand may be replaced by the same bits of the other signedness. */
typedef enum {
  SIGN_FIXED,
  SIGN_NEUTRAL,
  SIGN_NEUTRAL_UNLESS_NEGATIVE, /* A constant with its top bit set keeps its signedness. */
} SignRule;

/* What makes an operand safe: if all are within their domains, there is neither undefined
 * behaviour nor an undefined result. A domain may be narrower than SPIR-V's. */
typedef enum {
  DOMAIN_FIXED, /* It is no value, or must stay the very id that it is. */
  DOMAIN_ANY,
  DOMAIN_UNSTATED, /* It depends on memory, an image or the rest of the program; or is not given. */
  DOMAIN_CONSTANT, /* The value that it has, given by a constant instruction. */
  DOMAIN_IN_BOUNDS,       /* A pointer to memory that is there. */
  DOMAIN_CHAIN_INDEX,     /* Below the number of parts; a constant for a struct. */
  DOMAIN_COMPONENT_INDEX, /* Below the components of the first operand. */
  DOMAIN_POSITIVE,        /* Above zero, also when read as signed. */
  DOMAIN_NOT_NEGATIVE,
  DOMAIN_SIGNED_DIVIDEND, /* Any, once the divisor is positive. */
  DOMAIN_SHIFT_COUNT,     /* Below the width. */
  DOMAIN_BIT_FIELD,       /* Below 16, so that an offset and a count stay within 32 bits. */
  DOMAIN_SMALL,           /* From -1/2 to 1/2. */
  DOMAIN_FITS_SIGNED,     /* A float within the range of the result. */
  DOMAIN_FITS_UNSIGNED,   /* The same, and positive. */
  DOMAIN_UPPER_BOUND,     /* At least the operand before it. */
  DOMAIN_UPPER_EDGE,      /* Above the operand before it. */
  DOMAIN_IMAGE_OPERANDS,  /* Their mask, which says what follows. */
} Domain;

typedef struct {
  OperandType type;
  SignRule sign;
  Domain domain;
} OperandInfo;

typedef struct {
  Operation operation;
  Effect effect;
  uint32_t traits;
  ResultShape shape;
  uint32_t kinds; /* A bit for each ScalarKind that the result's components may have. */
  OperandInfo operands[MAX_ROW_OPERANDS];
} OpcodeInfo;

extern const OpcodeInfo opcode_rows[];
extern const uint32_t opcode_row_count;

const OpcodeInfo *opcode_info(Operation operation);

static inline bool has_trait(Operation operation, uint32_t traits) {
  return (opcode_info(operation)->traits & traits) != 0;
}

/* The operands that the row lists. */
uint32_t listed_operand_count(const OpcodeInfo *info);
/* Those beyond them are fixed, unless the row is variadic or ends in image operands. `index` counts
 * from first_row_operand. */
OperandInfo operand_info(const OpcodeInfo *info, uint32_t index);
/* The operand at `position` after a mask of image operands. */
OperandInfo image_operand_info(uint32_t mask, uint32_t position);
/* Whether some operand has this domain, and whether all do. */
bool has_domain(const OpcodeInfo *info, Domain domain);
bool takes_any_operands(const OpcodeInfo *info);

/* Whether the grammar gives the operation to every shader, with no further capability. */
bool is_in_every_shader(Operation operation);
const char *operation_name(Operation operation);
bool operation_named(const char *name, Operation *operation);

Operation operation_at(const Module *module, Handle handle);
/* An extended instruction starts with its set and its number. */
static inline uint32_t first_row_operand(Operation operation) {
  return operation >= FIRST_EXTENDED ? 2 : 0;
}

#endif
