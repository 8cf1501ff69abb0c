/* `spvmorph-naga IN.spv` runs naga's SPIR-V front end and validator, as `naga IN.spv` does, by
 * making a shader module with wgpu-native. It exits 1 if naga refuses the module, and 2 if it
 * cannot ask. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wgpu.h>

#include "base/file.h"

typedef enum { ACCEPTED, REFUSED, CANNOT_ASK } Status;

static _Noreturn void end_with(Status status, const char *what, WGPUStringView message) {
  const size_t length = !message.data                   ? 0
                        : message.length == WGPU_STRLEN ? strlen(message.data)
                                                        : message.length;
  fprintf(stderr, "%s%.*s\n", what, (int)length, length ? message.data : "");
  _Exit((int)status);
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
                   void *unused, void *also_unused) {
  (void)device;
  (void)type;
  (void)unused;
  (void)also_unused;
  end_with(REFUSED, "", message);
}

/* Features decide what naga's validator allows, so the device gets all that there are. wgpu-native
 * calls back before it returns. */
static WGPUDevice open_device(void) {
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
  const WGPUDeviceDescriptor descriptor = {.requiredFeatureCount = features.count,
                                           .requiredFeatures = features.items,
                                           .uncapturedErrorCallbackInfo.callback = refuse};
  WGPUDevice device = NULL;
  wgpuAdapterRequestDevice(
      adapter, &descriptor,
      (WGPURequestDeviceCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                      .callback = take_device,
                                      .userdata1 = &device});
  ARRAY_FREE(features);
  return device;
}

int main(int count, char **arguments) {
  const WGPUStringView nothing = {0};
  Text module = {0};
  Error error;
  if (count != 2) end_with(CANNOT_ASK, "Usage: spvmorph-naga IN.spv|--version", nothing);
  /* Mesa's layer for choosing a device looks for a display, and complains if there is none. */
  setenv("NODEVICE_SELECT", "1", 0);
  WGPUDevice device = open_device();
  if (strcmp(arguments[1], "--version") == 0) {
    const uint32_t version = wgpuGetVersion();
    printf("naga in wgpu-native %u.%u.%u.%u\n", version >> 24, version >> 16 & 0xFF,
           version >> 8 & 0xFF, version & 0xFF);
  } else if (file_read(arguments[1], &module, &error)) {
    const WGPUShaderSourceSPIRV source = {
        {.sType = WGPUSType_ShaderSourceSPIRV}, module.count / 4, (const void *)module.items};
    wgpuDeviceCreateShaderModule(device,
                                 &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
  } else {
    end_with(CANNOT_ASK, error.message, nothing);
  }
  /* Tearing the device down would only take time. */
  fflush(stdout);
  _Exit(ACCEPTED);
}
