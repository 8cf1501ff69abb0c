/* `spvmorph-naga IN.spv` runs naga's SPIR-V front end and validator, as `naga IN.spv` does, by
 * making a shader module with wgpu-native. It exits 1 if naga refuses the module, and 2 if it
 * cannot ask. `spvmorph-naga IN.spv INPUTS RESULTS` goes on to run what naga makes of a compute
 * shader, as a runner does. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "fuzz/naga/stand_in.h"

typedef enum { ACCEPTED, REFUSED, CANNOT_ASK } Status;

/* Where a run's answer goes. Until the path is set, an error is naga's refusal. */
typedef struct {
  const char *path;
  json_t *device;
} Results;

static int length_of(WGPUStringView text) {
  return (int)(!text.data ? 0 : text.length == WGPU_STRLEN ? strlen(text.data) : text.length);
}

static _Noreturn void end_with(Status status, const char *what, WGPUStringView message) {
  fprintf(stderr, "%s%.*s\n", what, length_of(message), message.data ? message.data : "");
  _Exit((int)status);
}

static _Noreturn void end_run(const Results *results, json_t *answer) {
  json_object_set(answer, "device", results->device);
  if (json_dump_file(answer, results->path, JSON_COMPACT) == 0) _Exit(ACCEPTED);
  end_with(CANNOT_ASK, "cannot write ", (WGPUStringView){results->path, WGPU_STRLEN});
}

/* An error is a chain of causes, and the last says the most. */
static _Noreturn void end_as_unsupported(const Results *results, WGPUStringView message) {
  int end = length_of(message);
  while (end && message.data[end - 1] == '\n') end--;
  int start = end;
  while (start && message.data[start - 1] != '\n') start--;
  while (start < end && message.data[start] == ' ') start++;
  end_run(results,
          json_pack("{so}", "unsupported",
                    json_sprintf("wgpu: %.*s", end - start, end ? message.data + start : "")));
}

static void take_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter,
                         WGPUStringView message, void *slot, void *unused) {
  (void)unused;
  if (status != WGPURequestAdapterStatus_Success) {
    end_with(CANNOT_ASK, "wgpu needs a Vulkan device, such as lavapipe: ", message);
  }
  *(WGPUAdapter *)slot = adapter;
}

static void take_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                        void *slot, void *unused) {
  (void)unused;
  if (status != WGPURequestDeviceStatus_Success) {
    end_with(CANNOT_ASK, "wgpu has no device: ", message);
  }
  *(WGPUDevice *)slot = device;
}

static void refuse(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                   void *context, void *unused) {
  (void)device, (void)type, (void)unused;
  const Results *results = context;
  if (results->path) end_as_unsupported(results, message);
  end_with(REFUSED, "", message);
}

/* Features decide what naga's validator allows, so the device gets all that there are. wgpu-native
 * calls back before it returns. */
static WGPUDevice open_device(Results *results) {
  const WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                     .backends = WGPUInstanceBackend_Vulkan,
                                     .flags = WGPUInstanceFlag_DiscardHalLabels};
  WGPUInstance instance =
      wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
  WGPUAdapter adapter = NULL;
  wgpuInstanceRequestAdapter(
      instance, NULL,
      (WGPURequestAdapterCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                       .callback = take_adapter,
                                       .userdata1 = &adapter});
  WGPUSupportedFeatures offered = {0};
  ARRAY(WGPUFeatureName) features = {0};
  wgpuAdapterGetFeatures(adapter, &offered);
  for (size_t i = 0; i < offered.featureCount; i++) {
    /* These two are experimental, and wgpu refuses them. */
    const uint32_t feature = offered.features[i];
    if (feature != WGPUNativeFeature_RayQuery &&
        feature != WGPUNativeFeature_SpirvShaderPassthrough) {
      ARRAY_PUSH(features, offered.features[i]);
    }
  }
  WGPUAdapterInfo info = {0};
  WGPUNativeLimits native_limits = {.chain.sType = (WGPUSType)WGPUSType_NativeLimits};
  WGPULimits limits = {&native_limits.chain};
  wgpuAdapterGetInfo(adapter, &info);
  wgpuAdapterGetLimits(adapter, &limits);
  results->device = json_pack("{ss#}", "name", info.device.data, length_of(info.device));
  const WGPUDeviceDescriptor descriptor = {
      .requiredLimits = &limits,
      .requiredFeatureCount = features.count,
      .requiredFeatures = features.items,
      .uncapturedErrorCallbackInfo = {.callback = refuse, .userdata1 = results}};
  WGPUDevice device = NULL;
  wgpuAdapterRequestDevice(
      adapter, &descriptor,
      (WGPURequestDeviceCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                      .callback = take_device,
                                      .userdata1 = &device});
  ARRAY_FREE(features);
  return device;
}

static _Noreturn void run(WGPUDevice device, WGPUShaderModule module, const char *inputs_path,
                          const Results *results) {
  json_error_t problem;
  json_t *inputs = json_load_file(inputs_path, 0, &problem);
  const char *lacking = NULL;
  if (!inputs) end_with(CANNOT_ASK, problem.text, (WGPUStringView){0});
  json_t *answer = run_compute(device, module, inputs, &lacking);
  end_run(results, answer ? answer
                          : json_pack("{so}", "unsupported",
                                      json_sprintf("spvmorph-naga does not run with %s", lacking)));
}

int main(int count, char **arguments) {
  const WGPUStringView nothing = {0};
  Text module = {0};
  Error error;
  Results results = {0};
  if (count != 2 && count != 4) {
    end_with(CANNOT_ASK, "Usage: spvmorph-naga --version | IN.spv [INPUTS RESULTS]", nothing);
  }
  /* Mesa's layer for choosing a device looks for a display, and complains if there is none. */
  setenv("NODEVICE_SELECT", "1", 0);
  WGPUDevice device = open_device(&results);
  if (strcmp(arguments[1], "--version") == 0) {
    const uint32_t version = wgpuGetVersion();
    printf("naga in wgpu-native %u.%u.%u.%u\n", version >> 24, version >> 16 & 0xFF,
           version >> 8 & 0xFF, version & 0xFF);
  } else if (file_read(arguments[1], &module, &error)) {
    const WGPUShaderSourceSPIRV source = {
        {.sType = WGPUSType_ShaderSourceSPIRV}, module.count / 4, (const void *)module.items};
    WGPUShaderModule translated = wgpuDeviceCreateShaderModule(
        device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
    results.path = count == 4 ? arguments[3] : NULL;
    if (results.path) run(device, translated, arguments[2], &results);
  } else {
    end_with(CANNOT_ASK, error.message, nothing);
  }
  /* Tearing the device down would only take time. */
  fflush(stdout);
  _Exit(ACCEPTED);
}
