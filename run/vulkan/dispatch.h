/* Creates a pipeline that has been planned, and runs it once. */
#ifndef SPVMORPH_RUN_VULKAN_DISPATCH_H
#define SPVMORPH_RUN_VULKAN_DISPATCH_H

#include "run/vulkan/drawing.h"

/* `finals` gets the bytes of the writable resources, one after another, and then any drawing's
 * records. `drawing` is null for a compute shader. */
bool dispatch(const Driver *driver, Launch *launch, Pipeline *pipeline, Drawing *drawing,
              uint8_t *finals);

#endif
