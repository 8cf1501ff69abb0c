/* Creates a pipeline that has been planned, and runs it once. */
#ifndef SPVMORPH_RUN_VULKAN_DISPATCH_H
#define SPVMORPH_RUN_VULKAN_DISPATCH_H

#include "run/launch.h"
#include "run/vulkan/pipeline.h"

/* `finals` gets the bytes of the writable resources, one after another. */
bool dispatch(const Driver *driver, Launch *launch, Pipeline *pipeline, uint8_t *finals);

#endif
