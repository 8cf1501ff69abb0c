#include "ir/environment.h"

#include <string.h>

const TargetEnv target_envs[] = {
    {"vulkan1.0", CLIENT_VULKAN, SPIRV_VERSION(1, 0)},
    {"vulkan1.1", CLIENT_VULKAN, SPIRV_VERSION(1, 3)},
    {"vulkan1.1spv1.4", CLIENT_VULKAN, SPIRV_VERSION(1, 4)},
    {"vulkan1.2", CLIENT_VULKAN, SPIRV_VERSION(1, 5)},
    {"vulkan1.3", CLIENT_VULKAN, SPIRV_VERSION(1, 6)},
    {"vulkan1.4", CLIENT_VULKAN, SPIRV_VERSION(1, 6)},
    {"spv1.0", CLIENT_UNIVERSAL, SPIRV_VERSION(1, 0)},
    {"spv1.1", CLIENT_UNIVERSAL, SPIRV_VERSION(1, 1)},
    {"spv1.2", CLIENT_UNIVERSAL, SPIRV_VERSION(1, 2)},
    {"spv1.3", CLIENT_UNIVERSAL, SPIRV_VERSION(1, 3)},
    {"spv1.4", CLIENT_UNIVERSAL, SPIRV_VERSION(1, 4)},
    {"spv1.5", CLIENT_UNIVERSAL, SPIRV_VERSION(1, 5)},
    {"spv1.6", CLIENT_UNIVERSAL, SPIRV_VERSION(1, 6)},
    {"opengl4.0", CLIENT_OPENGL, SPIRV_VERSION(1, 0)},
    {"opengl4.1", CLIENT_OPENGL, SPIRV_VERSION(1, 0)},
    {"opengl4.2", CLIENT_OPENGL, SPIRV_VERSION(1, 0)},
    {"opengl4.3", CLIENT_OPENGL, SPIRV_VERSION(1, 0)},
    {"opengl4.5", CLIENT_OPENGL, SPIRV_VERSION(1, 0)},
    {"opencl1.2embedded", CLIENT_OPENCL, SPIRV_VERSION(1, 0)},
    {"opencl1.2", CLIENT_OPENCL, SPIRV_VERSION(1, 0)},
    {"opencl2.0embedded", CLIENT_OPENCL, SPIRV_VERSION(1, 0)},
    {"opencl2.0", CLIENT_OPENCL, SPIRV_VERSION(1, 0)},
    {"opencl2.1embedded", CLIENT_OPENCL, SPIRV_VERSION(1, 0)},
    {"opencl2.1", CLIENT_OPENCL, SPIRV_VERSION(1, 0)},
    {"opencl2.2embedded", CLIENT_OPENCL, SPIRV_VERSION(1, 2)},
    {"opencl2.2", CLIENT_OPENCL, SPIRV_VERSION(1, 2)},
    {0},
};

#ifdef SPVMORPH_HAS_NEWER_RELAXATIONS
#define IF_NEWER(function) function
#else
#define IF_NEWER(function) NULL
#endif

const Relaxation relaxations[] = {
    {"relax-logical-pointer", spvValidatorOptionsSetRelaxLogicalPointer},
    {"relax-block-layout", spvValidatorOptionsSetRelaxBlockLayout},
    {"uniform-buffer-standard-layout", spvValidatorOptionsSetUniformBufferStandardLayout},
    {"scalar-block-layout", spvValidatorOptionsSetScalarBlockLayout},
    {"workgroup-scalar-block-layout", spvValidatorOptionsSetWorkgroupScalarBlockLayout},
    {"skip-block-layout", spvValidatorOptionsSetSkipBlockLayout},
    {"relax-struct-store", spvValidatorOptionsSetRelaxStoreStruct},
    {"allow-localsizeid", spvValidatorOptionsSetAllowLocalSizeId},
    {"before-hlsl-legalization", spvValidatorOptionsSetBeforeHlslLegalization},
    {"allow-offset-texture-operand", IF_NEWER(spvValidatorOptionsSetAllowOffsetTextureOperand)},
    {"allow-vulkan-32-bit-bitwise", IF_NEWER(spvValidatorOptionsSetAllowVulkan32BitBitwise)},
    {0},
};

static bool needs_newer_library(const char *what, Error *error) {
  return FAIL(error, "%s needs a newer SPIRV-Tools than %s, which this spvmorph was built with",
              what, spvSoftwareVersionString());
}

bool environment_set_target(Environment *environment, const char *name, Error *error) {
  for (const TargetEnv *target = target_envs; target->name; target++) {
    if (strcmp(target->name, name) != 0) continue;
    spv_target_env known = SPV_ENV_UNIVERSAL_1_0;
    if (!spvParseTargetEnv(name, &known)) return needs_newer_library(name, error);
    environment->target = target;
    return true;
  }
  return FAIL(error,
              "unknown target environment '%s'; use a name that spirv-val takes, such as "
              "vulkan1.1 or spv1.3",
              name);
}

bool environment_relax(Environment *environment, const char *flag, Error *error) {
  for (uint32_t i = 0; relaxations[i].flag; i++) {
    if (strcmp(relaxations[i].flag, flag) != 0) continue;
    if (!relaxations[i].enable) return needs_newer_library(flag, error);
    environment->relaxed |= 1U << i;
    return true;
  }
  return FAIL(error, "unknown validator flag '%s'", flag);
}

void describe_environment(Environment environment, Text *text) {
  text_format(text, "--target-env %s", environment.target->name);
  for (uint32_t i = 0; relaxations[i].flag; i++) {
    if (environment.relaxed >> i & 1) text_format(text, " --%s", relaxations[i].flag);
  }
}

spv_context create_universal_context(void) { return spvContextCreate(SPV_ENV_UNIVERSAL_1_6); }
