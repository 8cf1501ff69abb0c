/* Parts of buffers and images, named by binding, so that what one module's facts call irrelevant
 * can be ignored in any run of any module. */
#ifndef SPVMORPH_FUZZ_ORACLE_IGNORED_REGIONS_H
#define SPVMORPH_FUZZ_ORACLE_IGNORED_REGIONS_H

#include "run/values.h"
#include "transforms/core/variant.h"

#define NO_END UINT64_MAX
#define EVERY_ELEMENT UINT32_MAX

typedef struct {
  Binding binding;
  uint32_t element;
  uint64_t start, end; /* Bytes. An image and a runtime array have no end. */
} IgnoredRange;

typedef ARRAY(IgnoredRange) IgnoredRanges;

static inline IgnoredRange whole_binding(Binding binding) {
  return (IgnoredRange){binding, EVERY_ELEMENT, 0, NO_END};
}

/* From the first to the last byte of a part of a resource variable. */
IgnoredRange region_of(Values *values, const Part *part);

/* Adds a variant's irrelevant pointees and its scratch buffer. */
void add_irrelevant_regions(const Variant *variant, const Inputs *inputs, IgnoredRanges *regions);
/* Marks the outputs that lie in any of the regions as irrelevant. */
void ignore_regions(Outcome *outcome, const IgnoredRanges *regions);

#endif
