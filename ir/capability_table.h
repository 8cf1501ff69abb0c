/* The capabilities that spvmorph knows well enough to remove or to add. */
#ifndef SPVMORPH_IR_CAPABILITY_TABLE_H
#define SPVMORPH_IR_CAPABILITY_TABLE_H

#include "ir/module.h"

/* Whether a capability only permits things, all of which ir/needs.h sees, and means nothing by
 * itself. Only such a capability is ever removed, and no other but Linkage is added. */
bool is_transparent_capability(uint32_t capability);
/* Whether ir/needs.h sees all that the features of this capability need of transparent ones. */
bool is_modelled_capability(uint32_t capability);
/* Whether an extension offers nothing but what the grammar lists. */
bool is_transparent_extension(const char *name);

/* Whether the capability came with the extension, though it may have become core since. */
bool belongs_to_extension(uint32_t capability, const char *extension);

/* Null if declaring the capability leaves the module valid and its meaning as it is; else why not,
 * as a clause such as "it needs a later version of SPIR-V". */
const char *why_not_declarable(const Module *module, uint32_t capability);
/* With the extensions that it takes. why_not_declarable must give null. */
void declare_capability(Module *module, uint32_t capability);
void declare_extension(Module *module, const char *name);

#endif
