/* An entry point as a stage of a pipeline: its interface, and what else it asks of the pipeline. */
#ifndef SPVMORPH_RUN_VULKAN_SHADER_H
#define SPVMORPH_RUN_VULKAN_SHADER_H

#include "ir/builder.h"
#include "run/interface.h"
#include "run/values.h"
#include "run/vulkan/driver.h"

typedef struct {
  const Module *module;
  Handle entry_point;
  const Inputs *specialization;
  Values values;
  SpvExecutionModel model;
  VkShaderStageFlagBits stage;
  uint32_t local_size[3]; /* All 1 in a stage without workgroups. */
  /* Of an arrayed variable they are those of one element. Slots count from each one's start. */
  InterfaceScalars inputs, outputs;
  Map accessed; /* By variable and member. */
} Shader;

/* On failure the outcome says what is unsupported, and the shader needs freeing all the same. */
bool shader_init(Shader *shader, const Module *module, Handle entry_point,
                 const Inputs *specialization, Outcome *outcome);
void shader_free(Shader *shader);

/* Each global variable that the entry point uses. */
#define FOR_EACH_VARIABLE(variable, shader) \
  for (Id variable = next_variable(shader, 0); variable; variable = next_variable(shader, variable))
Id next_variable(const Shader *shader, Id variable);
/* The first one; 0 if there is none. */
Id variable_in(const Shader *shader, SpvStorageClass storage);

/* `value`, which may be null, gets the first argument. */
bool find_mode(const Shader *shader, SpvExecutionMode mode, uint32_t *value);

static inline bool has_mode(const Shader *shader, SpvExecutionMode mode) {
  return find_mode(shader, mode, NULL);
}

/* Whether the variable has it, or a member of its block. */
bool has_qualifier(const Module *module, Id variable, SpvDecoration decoration);
/* How many vertices or primitives a variable has an element for; 0 if it is not arrayed so. */
uint32_t arrayed_length(const Shader *shader, Id variable);
/* The variable's type, less such an array. */
Id type_of_element(const Shader *shader, Id variable);

typedef struct {
  uint32_t id, size; /* In bytes; a boolean has 4. */
  Numeric numeric;
  uint64_t bits;
} SpecEntry;

typedef ARRAY(SpecEntry) SpecEntries;

/* Those that the inputs name. Any other keeps its default, for the driver to find. */
SpecEntries specialization_of(const Shader *shader);

/* False if it is only declared, as members of gl_PerVertex often are. */
bool is_accessed(const Shader *shader, const InterfaceScalar *scalar);
/* The built-in's first scalar, or null. */
const InterfaceScalar *find_built_in(const InterfaceScalars *scalars, SpvBuiltIn which);

/* Builds a pointer to the scalar at `slot` of what `pointer` points to, which is laid out as the
 * shader's `type`. It may be in another module. */
Id point_to_scalar(Builder *builder, Shader *shader, Id pointer, Id type, uint32_t slot);

#endif
