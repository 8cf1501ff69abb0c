/* The room that a module has for more global variables, and for more Workgroup memory. */
#ifndef SPVMORPH_TRANSFORMS_MEMORY_WORKGROUP_H
#define SPVMORPH_TRANSFORMS_MEMORY_WORKGROUP_H

#include "transforms/core/variant.h"

bool has_room_for_global(const Variant *variant);
bool can_add_workgroup_variable(const Variant *variant);
/* Whether a Workgroup variable of this many bytes stays within what every device has. */
bool has_room_in_workgroup(const Variant *variant, uint64_t size);

#endif
