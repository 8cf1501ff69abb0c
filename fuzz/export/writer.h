/* The parts of a script that is being written, and who adds to them. */
#ifndef SPVMORPH_FUZZ_EXPORT_WRITER_H
#define SPVMORPH_FUZZ_EXPORT_WRITER_H

#include "fuzz/export/amber.h"
#include "fuzz/export/prediction.h"
#include "fuzz/formats/portable_job.h"
#include "run/vulkan/drawing.h"

#define CANNOT_EXPRESS(writer, ...) \
  (error_set((writer)->error, __VA_ARGS__), FAIL_IN((writer)->error, "Amber cannot express this"))

typedef struct {
  char text[96];
} Name;

Name make_name(const char *format, ...) PRINTF_LIKE(1, 2);

typedef struct {
  Job job;
  Prediction prediction; /* Unless it is only compiled. */
  Drawing drawing;       /* Of a vertex or a fragment shader that runs. */
  Module partner_modules[MAX_PARTNERS];
  Shader partners[MAX_PARTNERS];
  Shader *stages[MAX_STAGES]; /* The one under test, as the driver gets it, comes first. */
  uint32_t stage_count;
  bool requires_subgroup_size, has_views;

  /* In the script's order. `pipeline` is the body of the main one. */
  Text requirements, shaders, declarations, pipeline, commands, views, expectations;
  Text uninherited; /* More of `pipeline`: what a derived one must say again. */
  AmberExport *exported;
  Error *error;
} Writer;

/* requirements.c: also the flags, which the shaders may add to. */
bool write_requirements(Writer *writer);
/* shaders.c: declares the stages, and attaches them. */
bool write_shaders(Writer *writer);
/* Declares the shader VIEW_SHADER, which copies the words of binding 0 to binding 1. */
void write_view_shader(Writer *writer);
#define VIEW_SHADER "copy_words"

/* descriptors.c: the launch's resources, with what is expected of them; or else stand-ins. */
bool write_resources(Writer *writer);
bool write_stand_ins(Writer *writer);

/* graphics.c: the first makes the stages, and the second all the rest of a draw. */
bool plan_stages(Writer *writer);
bool write_draws(Writer *writer);

#endif
