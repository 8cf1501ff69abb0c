/* For modules that may be invalid because of duplicate built-ins, and for no other reason. */
#ifndef SPVMORPH_FUZZ_REPORT_INSPECT_VALID_ONCE_MERGED_H
#define SPVMORPH_FUZZ_REPORT_INSPECT_VALID_ONCE_MERGED_H

#include "ir/encoding.h"

/* Whether a module is valid, or would be once its built-ins are merged. */
ModuleCheck is_valid_once_merged;

#endif
