/* GLSL and HLSL, which the installed glslang compiles. */
#ifndef SPVMORPH_FUZZ_FORMATS_SHADER_SOURCE_H
#define SPVMORPH_FUZZ_FORMATS_SHADER_SOURCE_H

#include <spirv/unified1/spirv.h>

#include "ir/environment.h"

typedef struct {
  const char *extension; /* Without the dot. glslang calls the stage so too. */
  const char *amber_name;
  SpvExecutionModel model;
} SourceStage;

/* Ends with a null extension. */
extern const SourceStage source_stages[];

/* From a name such as a.frag, a.frag.glsl or a.frag.hlsl; null for any other. */
const SourceStage *stage_of_source(const char *path);

typedef struct {
  const char *path; /* What it includes is sought beside this, and errors name it. */
  const char *text;
  uint32_t lines_before; /* In that file. */
  const SourceStage *stage;
  bool is_hlsl;
  const char *entry_point; /* Of HLSL; null for "main". */
  const TargetEnv *target; /* Null for Vulkan 1.2. */
} ShaderSource;

/* Replaces `binary`. The error holds glslang's message. */
bool compile_source(const ShaderSource *source, Text *binary, Error *error);
/* Replaces the contents of a file that has a stage's extension with its module. */
bool compile_source_file(const char *path, const TargetEnv *target, Text *contents, Error *error);

/* Whether a module lies beside the source, and is named after it. */
bool has_compiled_twin(const char *path);

#endif
