#include "run/launch.h"

#include <string.h>

#include "base/random.h"
#include "ir/calls.h"

enum {
  MIN_RUNTIME_LENGTH = 128,
  ELEMENTS_PER_INVOCATION = 4,
  RUNTIME_DESCRIPTORS = 32,
  MAX_DESCRIPTORS = 4096,
  MAX_LOCAL_SIZE = 1024,
  MAX_INVOCATIONS = 1 << 20,
  MAX_TOTAL_BYTES = 1 << 26,
};

uint64_t derived_scalar(const Launch *launch, const Layout *leaf, uint64_t place,
                        uint32_t largest_integer) {
  const uint64_t noise = mix_bits(place + launch->inputs->seed * 0x9E3779B97F4A7C15U);
  if (leaf->kind == LAYOUT_POINTER) {
    return (noise >> 16 | (uint64_t)1 << 40) & ~(uint64_t)(REGION_SIZE - 1);
  }
  /* These floats are exact at every width. */
  if (leaf->numeric.kind == FLOATING) {
    return float_to_bits((double)(64 + noise % 960) / 1024, leaf->numeric.width);
  }
  return leaf->numeric.kind == BOOLEAN ? noise & 1 : 1 + noise % largest_integer;
}

static uint64_t place_of(const Resource *resource) {
  return mix_bits(mix_bits(pair_key(resource->binding.set, resource->binding.binding) + 1) +
                  resource->element) +
         (resource->kind == RESOURCE_PUSH_CONSTANTS ? (uint64_t)1 << 40 : 0);
}

static bool is_patched_by(const Resource *resource, const Patch *patch) {
  if (patch->push_constants || resource->kind == RESOURCE_PUSH_CONSTANTS) {
    return patch->push_constants && resource->kind == RESOURCE_PUSH_CONSTANTS;
  }
  return resource->kind <= RESOURCE_STORAGE_BUFFER && patch->binding.set == resource->binding.set &&
         patch->binding.binding == resource->binding.binding && patch->element == resource->element;
}

static uint64_t invocation_count(const Launch *launch) {
  uint64_t count = 1;
  for (size_t i = 0; i < 3 && count <= MAX_INVOCATIONS; i++) {
    count *= (uint64_t)launch->local_size[i] * launch->dispatch[i];
  }
  return count;
}

static uint64_t buffer_size(const Launch *launch, const Resource *resource, uint32_t block) {
  const Layouts *layouts = &launch->values.layouts;
  const Layout *layout = layout_at(layouts, block);
  if (layout->kind != LAYOUT_STRUCT || !layout->count) return layout->size;
  const Member last = part_of(layouts, layout, layout->count - 1);
  const Layout *array = layout_at(layouts, last.layout);
  if (array->kind != LAYOUT_ARRAY || array->count) return layout->size;
  uint64_t patched = 0;
  FOR_EACH (const Patch, patch, launch->inputs->patches) {
    if (is_patched_by(resource, patch)) {
      patched = MAX(patched, (uint64_t)patch->offset + patch->size);
    }
  }
  const uint64_t stride = MAX(array->stride, 1U);
  const uint64_t length =
      patched > last.offset
          ? (patched - last.offset + stride - 1) / stride
          : MAX(invocation_count(launch) * ELEMENTS_PER_INVOCATION, (uint64_t)MIN_RUNTIME_LENGTH);
  return MAX(last.offset + length * stride, layout->size);
}

bool overlaps_scalar(const Resource *resource, uint32_t offset, uint32_t size) {
  for (uint32_t i = offset < 7 ? 0 : offset - 7; i < offset + size; i++) {
    if (resource->tags.items[i] && i + (resource->tags.items[i] & 0xFU) > offset) return true;
  }
  return false;
}

typedef struct {
  const Launch *launch;
  Resource *resource;
  uint64_t place;
} Filler;

static bool fill_leaf(void *context, const Layout *leaf, uint32_t offset) {
  const Filler *filler = context;
  Resource *resource = filler->resource;
  if (leaf->kind == LAYOUT_OPAQUE || offset > resource->bytes.count ||
      leaf->size > resource->bytes.count - offset) {
    return true;
  }
  /* Where variables alias, the first one's scalars stand. */
  if (resource->tags.items[offset]) return true;
  const uint32_t largest =
      resource->kind == RESOURCE_STORAGE_BUFFER ? LARGEST_DATUM : LARGEST_PARAMETER;
  if (!overlaps_scalar(resource, offset, leaf->size)) {
    write_scalar(resource->bytes.items + offset, leaf->size,
                 derived_scalar(filler->launch, leaf, filler->place + offset, largest));
  }
  resource->tags.items[offset] = scalar_tag((Numeric){leaf->numeric.kind, leaf->size * 8});
  return true;
}

static void fill_image(Resource *resource) {
  const uint32_t size = resource->image.channel.width / 8;
  for (uint32_t texel = 0; texel < resource->bytes.count / (4 * size); texel++) {
    uint64_t channels[4];
    derived_texel(&resource->image, 0, texel, channels);
    for (uint32_t i = 0; i < 4; i++) {
      const uint32_t offset = (texel * 4 + i) * size;
      write_scalar(resource->bytes.items + offset, size, channels[i]);
      if (resource->image.format.bits[i]) {
        resource->tags.items[offset] = scalar_tag(resource->image.channel);
      }
    }
  }
}

ResourceKind resource_kind(const Module *module, Id variable) {
  const Id type = type_of_descriptor(module, variable);
  if (storage_of(module, variable) == SpvStorageClassPushConstant) return RESOURCE_PUSH_CONSTANTS;
  if (storage_of(module, variable) != SpvStorageClassUniformConstant) {
    return is_storage_buffer(module, variable) ? RESOURCE_STORAGE_BUFFER : RESOURCE_UNIFORM_BUFFER;
  }
  switch (opcode_of(module, type)) {
    case SpvOpTypeSampler: return RESOURCE_SAMPLER;
    case SpvOpTypeSampledImage: return RESOURCE_COMBINED_IMAGE;
    case SpvOpTypeImage:
      return operand_of(module, type, 5) == 2 && operand_of(module, type, 1) != SpvDimSubpassData
                 ? RESOURCE_STORAGE_IMAGE
                 : RESOURCE_SAMPLED_IMAGE;
    default: return RESOURCE_OTHER;
  }
}

/* Returns the first of the resources like `wanted`, adding them unless an alias has. */
static uint32_t find_resources(Launch *launch, Resource wanted) {
  for (uint32_t i = 0; wanted.kind <= RESOURCE_STORAGE_IMAGE && i < launch->resources.count; i++) {
    const Resource *resource = &launch->resources.items[i];
    if (resource->kind == wanted.kind && resource->element_count == wanted.element_count &&
        resource->binding.set == wanted.binding.set &&
        resource->binding.binding == wanted.binding.binding) {
      return i;
    }
  }
  for (; wanted.element < wanted.element_count; wanted.element++) {
    ARRAY_PUSH(launch->resources, wanted);
  }
  return launch->resources.count - wanted.element_count;
}

static bool provide(Launch *launch, Resource *resource, Id type, uint32_t layout, Handle at,
                    Outcome *outcome) {
  const Module *module = launch->module;
  uint64_t size = 0;
  if (resource->kind <= RESOURCE_PUSH_CONSTANTS) {
    size = buffer_size(launch, resource, layout);
  } else if (resource->kind <= RESOURCE_COMBINED_IMAGE) {
    if (resource->bytes.count) return true;
    if (resource->kind == RESOURCE_COMBINED_IMAGE) type = operand_of(module, type, 0);
    const bool storage = resource->kind == RESOURCE_STORAGE_IMAGE;
    if (!describe_image(module, type, storage, place_of(resource) + launch->inputs->seed,
                        &resource->image)) {
      return conclude(outcome, VERDICT_UNSUPPORTED, at, "an image of this format or dimension");
    }
    if (storage) {
      size = (uint64_t)texel_count(&resource->image, 0) * resource->image.channel.width / 2;
    }
  }
  if (size * resource->element_count > MAX_TOTAL_BYTES || launch->values.layouts.too_large) {
    return conclude(outcome, VERDICT_UNSUPPORTED, at, "a resource this large");
  }
  if (size > resource->bytes.count) {
    ARRAY_RESIZE(resource->bytes, size);
    ARRAY_RESIZE(resource->tags, size);
  }
  if (resource->kind == RESOURCE_STORAGE_IMAGE) fill_image(resource);
  if (resource->kind > RESOURCE_PUSH_CONSTANTS) return true;
  Filler filler = {launch, resource, place_of(resource)};
  visit_leaves(&launch->values.layouts, (Member){0, layout}, resource->bytes.count, fill_leaf,
               &filler);
  return true;
}

uint32_t descriptor_count(const Values *values, Id variable) {
  if (!is_descriptor_array(values->module, variable)) return 1;
  uint32_t count = RUNTIME_DESCRIPTORS;
  map_find(&values->layouts.lengths, pointee_of(values->module, variable), &count);
  return count;
}

static bool bind_variable(Launch *launch, Handle at, Outcome *outcome) {
  const Module *module = launch->module;
  Layouts *layouts = &launch->values.layouts;
  const Id variable = result_at(module, at);
  const Id whole = pointee_of(module, variable);
  const bool arrayed = is_descriptor_array(module, variable);
  const Id type = type_of_descriptor(module, variable);
  Resource wanted = {.kind = resource_kind(module, variable),
                     .element_count = descriptor_count(&launch->values, variable)};
  if (is_array_type(module, type) || wanted.element_count > MAX_DESCRIPTORS) {
    return conclude(outcome, VERDICT_UNSUPPORTED, at,
                    "an array of descriptors this large, or of arrays");
  }
  binding_of(module, variable, &wanted.binding);
  const uint32_t layout = wanted.kind <= RESOURCE_PUSH_CONSTANTS ? layout_in_bytes(layouts, type)
                                                                 : layout_in_cells(layouts, type);
  const uint32_t first = find_resources(launch, wanted);
  map_put(&launch->resource_of_variable, variable, first);
  map_put(&launch->layout_of_variable, variable,
          arrayed ? layout_of_descriptors(layouts, whole, layout, wanted.element_count) : layout);
  for (uint32_t i = 0; i < wanted.element_count; i++) {
    if (!provide(launch, &launch->resources.items[first + i], type, layout, at, outcome)) {
      return false;
    }
  }
  return true;
}

static bool find_local_size(Launch *launch, Outcome *outcome) {
  const Module *module = launch->module;
  Values *values = &launch->values;
  FOR_EACH_IN_SECTION (handle, module, SECTION_EXECUTION_MODES) {
    const uint32_t mode = operand_at(module, handle, 1);
    if (operand_at(module, handle, 0) != operand_at(module, launch->entry_point, 1)) continue;
    if (mode != SpvExecutionModeLocalSize && mode != SpvExecutionModeLocalSizeId) continue;
    for (uint32_t i = 0; i < 3; i++) {
      const uint32_t operand = operand_at(module, handle, 2 + i);
      launch->local_size[i] =
          mode == SpvExecutionModeLocalSize ? operand : (uint32_t)constant_value(values, operand);
    }
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    uint32_t built_in = 0;
    if (!find_decoration(module, id, WHOLE, SpvDecorationBuiltIn, &built_in) ||
        built_in != SpvBuiltInWorkgroupSize || numeric_of(module, id).lanes != 3) {
      continue;
    }
    for (uint32_t i = 0; i < 3; i++) {
      launch->local_size[i] = (uint32_t)values->globals.items[slot_of(values, id) + i].bits;
    }
  }
  double size = 1;
  for (uint32_t i = 0; i < 3; i++) {
    size *= launch->local_size[i];
    launch->dispatch[i] = MAX(launch->inputs->dispatch[i], 1U);
  }
  if (size < 1 || size > MAX_LOCAL_SIZE) {
    return conclude(outcome, VERDICT_UNSUPPORTED, 0, "a workgroup of %.0f invocations", size);
  }
  return invocation_count(launch) <= MAX_INVOCATIONS ||
         conclude(outcome, VERDICT_UNSUPPORTED, 0, "a dispatch of more than %d invocations",
                  MAX_INVOCATIONS);
}

static void apply_patches(Launch *launch) {
  FOR_EACH (const Resource, resource, launch->resources) {
    FOR_EACH (const Patch, patch, launch->inputs->patches) {
      if (!is_patched_by(resource, patch) || patch->offset >= resource->bytes.count ||
          !patch->size) {
        continue;
      }
      memcpy(resource->bytes.items + patch->offset, patch->bytes,
             MIN(patch->size, resource->bytes.count - patch->offset));
    }
  }
}

bool launch_init(Launch *launch, const Module *module, Handle entry_point, const Inputs *inputs,
                 Outcome *outcome) {
  *launch = (Launch){module, inputs, entry_point, .local_size = {1, 1, 1}, .dispatch = {1, 1, 1}};
  if (!values_init(&launch->values, module, inputs, outcome)) return false;
  if (stages_of_entry_point(module, entry_point) == STAGE_COMPUTE &&
      !find_local_size(launch, outcome)) {
    return false;
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    if (opcode_at(module, handle) != SpvOpVariable || !is_used_by(module, entry_point, id)) {
      continue;
    }
    const SpvStorageClass storage = storage_of(module, id);
    if ((storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
         storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassPushConstant) &&
        !bind_variable(launch, handle, outcome)) {
      return false;
    }
  }
  apply_patches(launch);
  return true;
}

void launch_free(Launch *launch) {
  FOR_EACH (Resource, resource, launch->resources) {
    ARRAY_FREE(resource->bytes);
    ARRAY_FREE(resource->tags);
  }
  ARRAY_FREE(launch->resources);
  map_free(&launch->resource_of_variable);
  map_free(&launch->layout_of_variable);
  values_free(&launch->values);
}

bool is_reached(const Launch *launch, Id function) {
  FOR_EACH (const Handle, entry_point, callers_of(launch->module, function)->entry_points) {
    if (*entry_point == launch->entry_point) return true;
  }
  return false;
}

void collect_outputs(const Resource *resource, const uint8_t *final, const uint8_t *flags,
                     Outcome *outcome) {
  Site site = {resource->kind == RESOURCE_STORAGE_IMAGE ? SPACE_IMAGE : SPACE_BUFFER,
               resource->binding.set, resource->binding.binding, resource->element};
  if (resource->kind == RESOURCE_ADDRESSED) {
    site = (Site){SPACE_ADDRESS, (uint32_t)(resource->address >> 32), (uint32_t)resource->address};
  }
  for (uint32_t offset = 0; offset < resource->bytes.count; offset++) {
    const uint8_t tag = resource->tags.items[offset];
    const uint32_t size = tag & 0xF;
    if (!tag) continue;
    const uint64_t initial = read_scalar(resource->bytes.items + offset, size);
    const uint64_t bits = read_scalar(final + offset, size);
    const uint8_t flag = flags ? flags[offset] : 0;
    site.offset = site.space == SPACE_IMAGE ? offset / size : offset;
    if (bits != initial || flag) {
      ARRAY_PUSH(outcome->outputs, (Output){site,
                                            {(ScalarKind)(tag >> 4), size * 8, 1},
                                            bits,
                                            true,
                                            initial,
                                            (flag & BYTE_IRRELEVANT) != 0});
    }
    offset += size - 1;
  }
}

static void share_buffer(Inputs *inputs, const Resource *model, const Resource *own) {
  const uint32_t size = model->bytes.count;
  if (!size || (size == own->bytes.count && !memcmp(model->bytes.items, own->bytes.items, size))) {
    return;
  }
  uint8_t *bytes = arena_allocate(&inputs->arena, size);
  for (uint32_t i = 0; i < size; i++) {
    bytes[i] =
        (i >= own->bytes.count || overlaps_scalar(model, i, 1) ? model : own)->bytes.items[i];
  }
  ARRAY_PUSH(inputs->patches, (Patch){own->kind == RESOURCE_PUSH_CONSTANTS, own->binding,
                                      own->element, 0, size, bytes});
}

void share_buffers(Inputs *inputs, const Launch *model, const Launch *launch) {
  FOR_EACH (const Resource, own, launch->resources) {
    const Patch place = {own->kind == RESOURCE_PUSH_CONSTANTS, own->binding, own->element};
    FOR_EACH (const Resource, other, model->resources) {
      if (other->kind == own->kind && is_patched_by(other, &place)) {
        share_buffer(inputs, other, own);
      }
    }
  }
}

static Patch locate_uniform(const Module *module, const Part *part) {
  /* Offsets do not depend on the lengths of arrays, so no constant needs working out. */
  Layouts layouts = {module};
  const Member at = locate_in_buffer(&layouts, part);
  Patch patch = {.element = is_descriptor_array(module, part->object) ? part->path.index[0] : 0,
                 .offset = at.offset,
                 .size = MIN(layout_at(&layouts, at.layout)->size, 8U)};
  binding_of(module, part->object, &patch.binding);
  layouts_free(&layouts);
  return patch;
}

bool pin_uniform(Inputs *inputs, const Module *module, const Part *part, uint64_t bits,
                 Error *error) {
  Patch pin = locate_uniform(module, part);
  uint8_t *bytes = arena_allocate(&inputs->arena, pin.size);
  write_scalar(bytes, pin.size, bits);
  pin.bytes = bytes;
  const Resource buffer = {RESOURCE_UNIFORM_BUFFER, pin.binding, pin.element};
  FOR_EACH (const Patch, patch, inputs->patches) {
    for (uint32_t i = 0; is_patched_by(&buffer, patch) && i < pin.size; i++) {
      const uint32_t at = pin.offset + i - patch->offset;
      if (at >= patch->size || patch->bytes[at] == bytes[i]) continue;
      return FAIL(
          error,
          "a fact and the inputs, or two facts, disagree about set %u, binding %u, offset %u",
          pin.binding.set, pin.binding.binding, pin.offset);
    }
  }
  ARRAY_PUSH(inputs->patches, pin);
  return true;
}
