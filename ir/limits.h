/* Limits on a module's shape. They come before validation, which can take hours or overflow the
 * stack past them. */
#ifndef SPVMORPH_IR_LIMITS_H
#define SPVMORPH_IR_LIMITS_H

#include "ir/environment.h"

enum {
  MAX_TYPE_DEPTH = 1023,
  MAX_TYPE_PARTS = 1000000, /* With each array's element counted once. */
  MAX_CONTROL_DEPTH = 1023  /* SPIR-V's own. */
};

bool check_id_bound(uint32_t bound, Error *error);
/* That and all the others. The words have a header, but need not be valid. */
bool check_limits(const Words *module, Error *error);

#endif
