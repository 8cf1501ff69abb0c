/* A shader that does nothing but one operation of another module, on inputs that a compiler cannot
 * know. If a target gets even that wrong, whatever else a reduced case holds is beside the point.
 */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_DIAGNOSIS_ISOLATE_H
#define SPVMORPH_FUZZ_CAMPAIGN_DIAGNOSIS_ISOLATE_H

#include "ir/module.h"

typedef enum {
  ISOLATE_ON_INPUTS,
  ISOLATE_WITH_CONSTANTS, /* Operands that are constants stay so. */
  ISOLATE_NOTHING,        /* The same shader with a copy for the operation, as a control. */
} Isolation;

/* It has the module's stage and environment, and numbers of 32 bits whatever their width was. False
 * unless the instruction computes with numbers and booleans alone. */
bool isolate_operation(const Module *module, Handle instruction, Isolation isolation,
                       Words *shader);

#endif
