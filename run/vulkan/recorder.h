/* A way out for the outputs that no attachment gives back: a new entry point calls the shader's,
 * whose code stays as it is, and then copies them to a storage buffer. */
#ifndef SPVMORPH_RUN_VULKAN_RECORDER_H
#define SPVMORPH_RUN_VULKAN_RECORDER_H

#include "run/vulkan/shader.h"

/* Each invocation has a record of these fields: whether it ended without being discarded, and then
 * each of the shader's output scalars. One of 16 bits is converted to 32. */
typedef uint64_t RecordField;

static inline uint32_t record_length(const Shader *shader) { return 1 + shader->outputs.count; }

/* True of every vertex shader, since its Position may be clipped. */
bool needs_recorder(const Shader *shader);
/* Edits a copy of the shader's module, and returns the binding of the buffer. */
Binding add_recorder(Module *copy, Shader *shader);

/* 0 for a compute shader. */
uint32_t count_invocations(const Shader *shader);
/* In bytes, of all invocations' records. 0 for a compute shader. */
size_t records_size(const Shader *shader);
/* The same value as its field holds it. */
Output as_recorded(Output output);
/* Adds all outputs that the code mentions, whether or not an invocation wrote them. */
void collect_records(const Shader *shader, const uint8_t *records, Outcome *outcome);

#endif
