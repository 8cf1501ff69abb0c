/* The pipeline in which a script runs a shader, and the inputs that it gives. */
#ifndef SPVMORPH_FUZZ_FORMATS_AMBER_PIPELINE_H
#define SPVMORPH_FUZZ_FORMATS_AMBER_PIPELINE_H

#include "fuzz/formats/amber/script.h"
#include "run/inputs.h"

typedef struct {
  ARRAY(const Statement *) statements; /* Those that it inherits come first. */
  const Statement *attachment;         /* The shader's ATTACH or SHADER_GROUP; or null. */
  const Statement *run;                /* Or null. */
} AmberPipeline;

/* That of the first RUN that uses the shader. It is empty if there is none. */
AmberPipeline pipeline_of(const AmberScript *script, const Statement *shader);
bool read_pipeline_inputs(const AmberScript *script, const AmberPipeline *pipeline, Inputs *inputs,
                          Error *error);

#endif
