/* What may replace each operand of each instruction. It follows from ir/opcodes.def. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_OPERAND_RULES_H
#define SPVMORPH_TRANSFORMS_SHARED_OPERAND_RULES_H

#include "ir/module.h"

typedef struct {
  bool replaceable;     /* By a value with the same bits and type. */
  bool neutral;         /* The instruction reads the bits the same way under either signedness. */
  bool keeps_negatives; /* Neutral, but a constant with its top bit set keeps its signedness. */
  bool constant_only;
  bool total; /* Any defined value is safe here: it can cause no undefined behaviour or result. */
} OperandRule;

OperandRule operand_rule(const Module *module, Handle user, uint32_t index);

/* Whether an instruction gives the same bits if only its result type gets the other signedness, and
 * the module allows that type. Decorations are not considered. */
bool result_takes_other_sign(const Module *module, Handle handle);

#endif
