#include "ir/empty_module.h"

#include "ir/encoding.h"

static const char *const preambles[] = {
    "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %1 \"main\" "
    "OpExecutionMode %1 LocalSize 1 1 1",
    "OpCapability Addresses OpCapability Kernel OpMemoryModel Physical32 OpenCL OpEntryPoint "
    "Kernel %1 \"main\"",
};

bool make_empty_module(const Module *like, Words *module) {
  bool made = false;
  for (size_t i = 0; !made && i < LENGTH(preambles); i++) {
    Environment environment = like->environment;
    Text assembly = {0};
    Error error;
    text_format(&assembly, "; Version: 1.%u\n%s %s", like->version >> 8 & 0xFF, preambles[i],
                "%2 = OpTypeVoid %3 = OpTypeFunction %2 %1 = OpFunction %2 None %3 %4 = OpLabel "
                "OpReturn OpFunctionEnd");
    made = decode_module(assembly.items, assembly.count, &environment, module, &error);
    ARRAY_FREE(assembly);
  }
  return made;
}
