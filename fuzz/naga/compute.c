#include <stdio.h>

#include "base/text.h"
#include "fuzz/naga/stand_in.h"

/* naga rounds the size of a struct up, so a buffer of a fixed size gets some room at its end. */
enum { MAX_SETS = 8, WORD_SIZE = 4, ROOM = 256 };

typedef struct {
  const json_t *json;
  WGPUBuffer handle, copy; /* The second is null unless it is read back. */
  size_t size;
} Buffer;

typedef struct {
  WGPUDevice device;
  json_t *inputs;
  ARRAY(Buffer) buffers;
  uint32_t set_count;
  WGPUBindGroupLayout layouts[MAX_SETS];
  WGPUBindGroup groups[MAX_SETS];
  Text push_constants;
} Dispatch;

static uint32_t number_at(const json_t *object, const char *key) {
  return (uint32_t)json_integer_value(json_object_get(object, key));
}

static bool is_text_at(const json_t *object, const char *key, const char *text) {
  const char *own = json_string_value(json_object_get(object, key));
  return own && strcmp(own, text) == 0;
}

static Text bytes_of(const json_t *object) {
  const json_t *list = json_object_get(object, "u8");
  Text bytes = {0};
  ARRAY_RESIZE(bytes, (json_array_size(list) + WORD_SIZE - 1) / WORD_SIZE * WORD_SIZE);
  for (size_t i = 0; i < json_array_size(list); i++) {
    bytes.items[i] = (char)json_integer_value(json_array_get(list, i));
  }
  return bytes;
}

static const char *find_lack(json_t *inputs) {
  static const char known[] =
      " format entryPoint stage requires specConstants dispatch pushConstants buffers derivedFrom ";
  const char *key = NULL;
  const json_t *value = NULL;
  if (!is_text_at(inputs, "stage", "GLCompute")) return "a stage other than compute";
  json_object_foreach(inputs, key, value) {
    char word[64];
    snprintf(word, sizeof word, " %s ", key);
    if (!strstr(known, word)) return key;
  }
  size_t i = 0;
  json_array_foreach(json_object_get(inputs, "buffers"), i, value) {
    if (number_at(value, "element")) return "arrays of buffers";
    if (number_at(value, "set") >= MAX_SETS) return "a set this high";
    if (json_is_true(json_object_get(value, "unsized")) &&
        json_array_size(json_object_get(value, "u8")) % WORD_SIZE) {
      return "a runtime array that ends within a word";
    }
  }
  json_array_foreach(json_object_get(inputs, "specConstants"), i, value) {
    if (json_array_size(json_object_get(value, "u8")) != WORD_SIZE) {
      return "a constant of this width";
    }
  }
  return NULL;
}

static WGPUBuffer create_buffer(WGPUDevice device, WGPUBufferUsage usage, size_t size) {
  return wgpuDeviceCreateBuffer(
      device, &(WGPUBufferDescriptor){.usage = usage | WGPUBufferUsage_CopyDst, .size = size});
}

static Buffer upload(WGPUDevice device, const json_t *json) {
  Text bytes = bytes_of(json);
  const size_t room = json_is_true(json_object_get(json, "unsized")) ? 0 : ROOM;
  const WGPUBufferUsage usage = is_text_at(json, "kind", "uniform")
                                    ? WGPUBufferUsage_Uniform
                                    : WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc;
  Buffer buffer = {json, create_buffer(device, usage, bytes.count + room), .size = bytes.count};
  wgpuQueueWriteBuffer(wgpuDeviceGetQueue(device), buffer.handle, 0, text_string(&bytes),
                       bytes.count);
  if (is_text_at(json, "kind", "storage")) {
    buffer.copy = create_buffer(device, WGPUBufferUsage_MapRead, bytes.count);
  }
  ARRAY_FREE(bytes);
  return buffer;
}

static void create_group(Dispatch *dispatch, uint32_t set, bool heeds_read_only) {
  ARRAY(WGPUBindGroupLayoutEntry) kinds = {0};
  ARRAY(WGPUBindGroupEntry) entries = {0};
  FOR_EACH (const Buffer, buffer, dispatch->buffers) {
    const uint32_t binding = number_at(buffer->json, "binding");
    if (number_at(buffer->json, "set") != set) continue;
    const WGPUBufferBindingType type =
        is_text_at(buffer->json, "kind", "uniform") ? WGPUBufferBindingType_Uniform
        : buffer->copy || !heeds_read_only          ? WGPUBufferBindingType_Storage
                                                    : WGPUBufferBindingType_ReadOnlyStorage;
    ARRAY_PUSH(kinds,
               (WGPUBindGroupLayoutEntry){
                   .binding = binding, .visibility = WGPUShaderStage_Compute, .buffer.type = type});
    ARRAY_PUSH(entries, (WGPUBindGroupEntry){
                            .binding = binding, .buffer = buffer->handle, .size = WGPU_WHOLE_SIZE});
  }
  dispatch->layouts[set] = wgpuDeviceCreateBindGroupLayout(
      dispatch->device,
      &(WGPUBindGroupLayoutDescriptor){.entryCount = kinds.count, .entries = kinds.items});
  dispatch->groups[set] = wgpuDeviceCreateBindGroup(
      dispatch->device,
      &(WGPUBindGroupDescriptor){
          .layout = dispatch->layouts[set], .entryCount = entries.count, .entries = entries.items});
  ARRAY_FREE(kinds);
  ARRAY_FREE(entries);
}

static WGPUConstantEntry constant_of(const json_t *json, Arena *arena) {
  Text bytes = bytes_of(json);
  union {
    uint32_t u32;
    int32_t i32;
    float f32;
  } word;
  char key[16];
  memcpy(&word, text_string(&bytes), MIN(sizeof word, (size_t)bytes.count));
  snprintf(key, sizeof key, "%u", number_at(json, "id"));
  ARRAY_FREE(bytes);
  const double value = is_text_at(json, "type", "f32")   ? (double)word.f32
                       : is_text_at(json, "type", "i32") ? (double)word.i32
                                                         : (double)word.u32;
  return (WGPUConstantEntry){.key = {arena_string(arena, key), WGPU_STRLEN}, .value = value};
}

static WGPUComputePipeline create_pipeline(Dispatch *dispatch, WGPUShaderModule module,
                                           bool heeds_read_only) {
  for (uint32_t set = 0; set < dispatch->set_count; set++) {
    create_group(dispatch, set, heeds_read_only);
  }
  const WGPUPushConstantRange range = {WGPUShaderStage_Compute, 0, dispatch->push_constants.count};
  const WGPUPipelineLayoutExtras extras = {
      {.sType = (WGPUSType)WGPUSType_PipelineLayoutExtras}, range.end != 0, &range};
  const WGPUPipelineLayoutDescriptor layout = {&extras.chain,
                                               .bindGroupLayoutCount = dispatch->set_count,
                                               .bindGroupLayouts = dispatch->layouts};
  ARRAY(WGPUConstantEntry) constants = {0};
  Arena arena = {0};
  size_t i = 0;
  const json_t *json = NULL;
  json_array_foreach(json_object_get(dispatch->inputs, "specConstants"), i, json) {
    ARRAY_PUSH(constants, constant_of(json, &arena));
  }
  const WGPUComputePipelineDescriptor descriptor = {
      .layout = wgpuDeviceCreatePipelineLayout(dispatch->device, &layout),
      .compute = {.module = module,
                  .entryPoint = {json_string_value(json_object_get(dispatch->inputs, "entryPoint")),
                                 WGPU_STRLEN},
                  .constantCount = constants.count,
                  .constants = constants.items}};
  WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(dispatch->device, &descriptor);
  ARRAY_FREE(constants);
  arena_free(&arena);
  return pipeline;
}

static void note_error(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                       void *has_failed, void *unused) {
  (void)status, (void)message, (void)unused;
  *(bool *)has_failed = type != WGPUErrorType_NoError;
}

/* wgpu wants the very access that naga sees, and naga overlooks NonWritable in some places. */
static WGPUComputePipeline create_fitting_pipeline(Dispatch *dispatch, WGPUShaderModule module) {
  bool has_failed = false;
  wgpuDevicePushErrorScope(dispatch->device, WGPUErrorFilter_Validation);
  WGPUComputePipeline pipeline = create_pipeline(dispatch, module, true);
  wgpuDevicePopErrorScope(dispatch->device,
                          (WGPUPopErrorScopeCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                          .callback = note_error,
                                                          .userdata1 = &has_failed});
  return has_failed ? create_pipeline(dispatch, module, false) : pipeline;
}

static void submit(const Dispatch *dispatch, WGPUComputePipeline pipeline) {
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(dispatch->device, NULL);
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
  int groups[3] = {0};
  json_unpack(dispatch->inputs, "{s[iii]}", "dispatch", &groups[0], &groups[1], &groups[2]);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  for (uint32_t set = 0; set < dispatch->set_count; set++) {
    wgpuComputePassEncoderSetBindGroup(pass, set, dispatch->groups[set], 0, NULL);
  }
  if (dispatch->push_constants.count) {
    wgpuComputePassEncoderSetPushConstants(pass, 0, dispatch->push_constants.count,
                                           dispatch->push_constants.items);
  }
  wgpuComputePassEncoderDispatchWorkgroups(pass, (uint32_t)groups[0], (uint32_t)groups[1],
                                           (uint32_t)groups[2]);
  wgpuComputePassEncoderEnd(pass);
  wgpuComputePassEncoderRelease(pass);
  FOR_EACH (const Buffer, buffer, dispatch->buffers) {
    if (!buffer->copy) continue;
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer->handle, 0, buffer->copy, 0, buffer->size);
  }
  WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
  wgpuQueueSubmit(wgpuDeviceGetQueue(dispatch->device), 1, &commands);
}

static void note_mapping(WGPUMapAsyncStatus status, WGPUStringView message, void *is_mapped,
                         void *unused) {
  (void)message, (void)unused;
  *(bool *)is_mapped = status == WGPUMapAsyncStatus_Success;
}

/* Null if it cannot be read. */
static json_t *read_back(WGPUDevice device, const Buffer *buffer) {
  bool is_mapped = false;
  wgpuBufferMapAsync(buffer->copy, WGPUMapMode_Read, 0, buffer->size,
                     (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                 .callback = note_mapping,
                                                 .userdata1 = &is_mapped});
  wgpuDevicePoll(device, true, NULL);
  if (!is_mapped) return NULL;
  const uint8_t *bytes = wgpuBufferGetConstMappedRange(buffer->copy, 0, buffer->size);
  json_t *list = json_array();
  for (size_t i = 0; i < json_array_size(json_object_get(buffer->json, "u8")); i++) {
    json_array_append_new(list, json_integer(bytes[i]));
  }
  return json_pack("{sI sI so}", "set", (json_int_t)number_at(buffer->json, "set"), "binding",
                   (json_int_t)number_at(buffer->json, "binding"), "u8", list);
}

json_t *run_compute(WGPUDevice device, WGPUShaderModule module, json_t *inputs,
                    const char **lacking) {
  *lacking = find_lack(inputs);
  if (*lacking) return NULL;
  Dispatch dispatch = {device, inputs,
                       .push_constants = bytes_of(json_object_get(inputs, "pushConstants"))};
  size_t i = 0;
  const json_t *json = NULL;
  json_array_foreach(json_object_get(inputs, "buffers"), i, json) {
    ARRAY_PUSH(dispatch.buffers, upload(device, json));
    dispatch.set_count = MAX(dispatch.set_count, number_at(json, "set") + 1);
  }
  submit(&dispatch, create_fitting_pipeline(&dispatch, module));
  json_t *buffers = json_array();
  FOR_EACH (const Buffer, buffer, dispatch.buffers) {
    if (buffer->copy && json_array_append_new(buffers, read_back(device, buffer)) != 0) {
      *lacking = "a buffer that can be read back";
    }
  }
  ARRAY_FREE(dispatch.buffers);
  ARRAY_FREE(dispatch.push_constants);
  return *lacking ? NULL : json_pack("{so}", "buffers", buffers);
}
