/* What the parts of spvmorph-naga share. It ends as soon as it has an answer, and frees nothing. */
#ifndef SPVMORPH_FUZZ_NAGA_STAND_IN_H
#define SPVMORPH_FUZZ_NAGA_STAND_IN_H

#include <jansson.h>
#include <wgpu.h>

/* Runs a compute shader on a runner's inputs, and returns its results, or else null with what is
 * lacking. An error of wgpu's goes to the device's callback. */
json_t *run_compute(WGPUDevice device, WGPUShaderModule module, json_t *inputs,
                    const char **lacking);

#endif
