/* The target environment and relaxation flags that decide what a valid module is. */
#ifndef SPVMORPH_IR_ENVIRONMENT_H
#define SPVMORPH_IR_ENVIRONMENT_H

#include "base/error.h"
#include "ir/spirv_tools.h"

#define SPIRV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

typedef enum { CLIENT_UNIVERSAL, CLIENT_VULKAN, CLIENT_OPENGL, CLIENT_OPENCL } Client;

typedef struct {
  const char *name; /* As spirv-val spells it. */
  Client client;
  uint32_t spirv_version; /* The highest that it accepts. */
} TargetEnv;

/* Within a client, from lowest to highest. Ends with a null name. */
extern const TargetEnv target_envs[];

typedef struct {
  const char *flag; /* As spirv-val spells it, without the dashes. */
  void (*enable)(spv_validator_options options, bool value); /* Null if the library is too old. */
} Relaxation;

/* Ends with a null flag. */
extern const Relaxation relaxations[];

typedef struct {
  const TargetEnv *target; /* Null while it is still to be chosen. */
  uint32_t relaxed;        /* Bit i stands for relaxations[i]. */
} Environment;

bool environment_set_target(Environment *environment, const char *name, Error *error);
bool environment_relax(Environment *environment, const char *flag, Error *error);

/* Appends spirv-val's options for it, such as "--target-env vulkan1.1 --scalar-block-layout". */
void describe_environment(Environment environment, Text *text);

/* A context that parses and prints every version. Release it with spvContextDestroy. */
spv_context create_universal_context(void);

#endif
