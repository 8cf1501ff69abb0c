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
  MAX_INVOCATIONS = 1 << 22,
  MAX_VARIABLE_BYTES = 1 << 26,
  MAX_TOTAL_BYTES = 1 << 28,
};

static uint64_t draw_scalar(const Distribution *distribution, Numeric numeric, uint64_t noise) {
  enum { FLOAT_STEPS = 1024 };
  const ValueRange range = distribution->ranges[noise % distribution->count];
  noise = mix_bits(noise);
  if (numeric.kind == FLOATING) {
    const double step = range.greatest / FLOAT_STEPS - range.least / FLOAT_STEPS;
    return float_to_bits(range.least + step * (double)(noise % FLOAT_STEPS), numeric.width);
  }
  const uint64_t count = (uint64_t)(range.greatest - range.least) + 1;
  return ((uint64_t)(int64_t)range.least + noise % count) & width_mask(numeric.width);
}

uint64_t derived_scalar(const Launch *launch, const Layout *leaf, uint64_t place,
                        uint32_t largest_integer) {
  const uint64_t noise = mix_bits(place + launch->inputs->seed * 0x9E3779B97F4A7C15U);
  if (leaf->kind == LAYOUT_POINTER) {
    return (noise >> 16 | (uint64_t)1 << 40) & ~(uint64_t)(REGION_SIZE - 1);
  }
  const ValueSort sort = leaf->numeric.kind == FLOATING     ? SORT_FLOATS
                         : largest_integer == LARGEST_DATUM ? SORT_DATA
                                                            : SORT_PARAMETERS;
  if (launch->inputs->derived[sort].count && leaf->numeric.kind != BOOLEAN) {
    return draw_scalar(&launch->inputs->derived[sort], leaf->numeric, noise);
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

static bool is_overridden_by(const Resource *resource, const BufferOverride *override) {
  if (override->push_constants || resource->kind == RESOURCE_PUSH_CONSTANTS) {
    return override->push_constants && resource->kind == RESOURCE_PUSH_CONSTANTS;
  }
  return (resource->kind <= RESOURCE_STORAGE_BUFFER || resource->image.dim == SpvDimBuffer) &&
         override->binding.set == resource->binding.set &&
         override->binding.binding == resource->binding.binding &&
         override->element == resource->element;
}

static uint64_t invocation_count(const Launch *launch) {
  uint64_t count = 1;
  for (size_t i = 0; i < 3 && count <= MAX_INVOCATIONS; i++) {
    count *= (uint64_t)launch->local_size[i] * launch->dispatch[i];
  }
  return count;
}

static bool is_at_binding_of(const Resource *a, const Resource *b) {
  return a->kind == b->kind && a->binding.set == b->binding.set &&
         a->binding.binding == b->binding.binding;
}

/* Null if there is none. */
static const Resource *model_of(const Launch *launch, const Resource *buffer) {
  if (!launch->inputs->model) return NULL;
  FOR_EACH (const Resource, other, launch->inputs->model->resources) {
    if (is_at_binding_of(other, buffer) && other->element == buffer->element) return other;
  }
  return NULL;
}

/* Where the last of its overrides ends. */
static uint64_t given_size(const Launch *launch, const Resource *resource) {
  uint64_t end = 0;
  FOR_EACH (const BufferOverride, override, launch->inputs->overrides) {
    if (is_overridden_by(resource, override)) {
      end = MAX(end, (uint64_t) override->offset + override->size);
    }
  }
  return end;
}

static uint64_t derived_length(const Launch *launch) {
  if (launch->inputs->array_length) return launch->inputs->array_length;
  return MAX(invocation_count(launch) * ELEMENTS_PER_INVOCATION, (uint64_t)MIN_RUNTIME_LENGTH);
}

static uint64_t buffer_size(const Launch *launch, const Resource *resource, const Resource *model,
                            const Layout *block) {
  const Layouts *layouts = &launch->values.layouts;
  if (block->kind != LAYOUT_STRUCT || !block->count) return block->size;
  const Member last = part_of(layouts, block, block->count - 1);
  const Layout *array = layout_at(layouts, last.layout);
  if (array->kind != LAYOUT_ARRAY || array->count) return block->size;
  uint64_t given = model ? model->bytes.count : 0;
  if (model && model->unsized && given > last.offset) return MAX(given, (uint64_t)block->size);
  given = MAX(given, given_size(launch, resource));
  const uint64_t stride = MAX(array->stride, 1U);
  const uint64_t length =
      given > last.offset ? (given - last.offset + stride - 1) / stride : derived_length(launch);
  return MAX(last.offset + length * stride, block->size);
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
  const uint32_t largest =
      resource->kind == RESOURCE_STORAGE_BUFFER ? LARGEST_DATUM : LARGEST_PARAMETER;
  declare_scalar(resource, leaf, offset,
                 derived_scalar(filler->launch, leaf, filler->place + offset, largest));
  return true;
}

static void fill_buffer(const Launch *launch, Resource *resource, uint32_t layout) {
  Filler filler = {launch, resource, place_of(resource)};
  visit_leaves(&launch->values.layouts, (Member){0, layout}, resource->bytes.count, fill_leaf,
               &filler);
}

static bool is_for_sampling(const Resource *resource) {
  return resource->kind >= RESOURCE_SAMPLED_IMAGE && resource->kind <= RESOURCE_SAMPLER;
}

static bool shares_descriptor(const Resource *a, const Resource *b) {
  return is_at_binding_of(a, b) ||
         (is_for_sampling(a) && is_for_sampling(b) && a->binding.set == b->binding.set &&
          a->binding.binding == b->binding.binding);
}

/* Dead code, which steps add and tools remove, must not change an image or a sampler. */
static uint32_t uses_of(const Launch *launch, const Resource *wanted) {
  const Launch *model = launch->inputs->model;
  for (uint32_t i = 0; model && i < model->resources.count; i++) {
    const Resource *other = &model->resources.items[i];
    if (shares_descriptor(other, wanted)) return other->uses;
  }
  return uses_at(&launch->image_uses, wanted->binding);
}

/* Nor may the format that a sampled image declares, which shading languages cannot say. */
static void follow_model_format(const Launch *launch, const Resource *resource, Image *image) {
  const Launch *model = launch->inputs->model;
  const Image *followed = NULL;
  for (uint32_t i = 0; model && is_for_sampling(resource) && i < model->resources.count; i++) {
    const Resource *other = &model->resources.items[i];
    if (!shares_descriptor(other, resource) ||
        !is_same_numeric(other->image.channel, image->channel)) {
      continue;
    }
    if (other->image.format_name == image->format_name) return;
    followed = &other->image;
  }
  if (followed) set_format(image, followed->format_name);
}

/* `type` is that of the resource's descriptor. */
static bool find_image_of(const Launch *launch, const Resource *resource, Id type, Image *image) {
  const Module *module = launch->module;
  if (opcode_of(module, type) == SpvOpTypeSampledImage) type = operand_of(module, type, 0);
  if (!describe_image(module, type, resource->kind == RESOURCE_STORAGE_IMAGE, resource->uses,
                      place_of(resource) + launch->inputs->seed, image)) {
    return false;
  }
  follow_model_format(launch, resource, image);
  return true;
}

/* An image and a sampler at one binding are the two halves of a combined descriptor. */
static bool join_descriptors(Launch *launch, const Resource *wanted, Id type, uint32_t *first) {
  Image image = {0};
  if (!is_for_sampling(wanted) ||
      (wanted->kind != RESOURCE_SAMPLER && !find_image_of(launch, wanted, type, &image))) {
    return false;
  }
  for (*first = 0; *first < launch->resources.count; ++*first) {
    Resource *resources = &launch->resources.items[*first];
    const Image *known = &resources->image;
    if (!shares_descriptor(resources, wanted) ||
        resources->element_count != wanted->element_count ||
        (known->axes && image.axes ? !is_same_image(known, &image)
                                   : MAX(known->dim, image.dim) > SpvDimRect)) {
      continue;
    }
    for (uint32_t i = 0; i < wanted->element_count; i++) {
      if (resources[i].kind != wanted->kind) resources[i].kind = RESOURCE_COMBINED_IMAGE;
    }
    return true;
  }
  return false;
}

/* Finds the first of the resources like `wanted`, adding them unless an alias has. */
static bool find_resources(Launch *launch, Resource wanted, Handle at, uint32_t *first,
                           Outcome *outcome) {
  const bool may_alias = wanted.kind <= RESOURCE_STORAGE_IMAGE;
  for (*first = 0; *first < launch->resources.count; ++*first) {
    const Resource *resource = &launch->resources.items[*first];
    if (!may_alias || !is_at_binding_of(resource, &wanted)) continue;
    launch->has_aliases = true;
    if (resource->element_count == wanted.element_count) return true;
    if (is_writable(resource)) {
      return conclude(outcome, VERDICT_UNSUPPORTED, at,
                      "different numbers of descriptors at one binding");
    }
  }
  for (; wanted.element < wanted.element_count; wanted.element++, wanted.attachment++) {
    ARRAY_PUSH(launch->resources, wanted);
  }
  return true;
}

static bool grow_resource(Launch *launch, Resource *resource, uint64_t size, Handle at,
                          Outcome *outcome) {
  if (size * resource->element_count > MAX_VARIABLE_BYTES || launch->values.layouts.too_large) {
    return conclude(outcome, VERDICT_UNSUPPORTED, at, "a resource this large");
  }
  if (size <= resource->bytes.count) return true;
  launch->total_bytes += size - resource->bytes.count;
  if (launch->total_bytes > MAX_TOTAL_BYTES) {
    return conclude(outcome, VERDICT_UNSUPPORTED, at, "resources this large in all");
  }
  ARRAY_RESIZE(resource->bytes, size);
  ARRAY_RESIZE(resource->tags, size);
  return true;
}

static bool provide_buffer(Launch *launch, Resource *resource, uint32_t layout, Handle at,
                           Outcome *outcome) {
  const Layout *block = layout_at(&launch->values.layouts, layout);
  const Resource *model = model_of(launch, resource);
  const uint32_t copied = model && !resource->bytes.count ? model->bytes.count : 0;
  const uint64_t size = MAX(buffer_size(launch, resource, model, block), (uint64_t)copied);
  if (!grow_resource(launch, resource, size, at, outcome)) return false;
  if (copied) {
    memcpy(resource->bytes.items, model->bytes.items, copied);
    memcpy(resource->tags.items, model->tags.items, copied);
  }
  resource->unsized |= block->unsized;
  fill_buffer(launch, resource, layout);
  return true;
}

static void resize_image(const Inputs *inputs, Image *image) {
  if (inputs->mip_levels) image->levels = MIN(image->levels, inputs->mip_levels);
  if (!inputs->image_size || image->dim != SpvDim2D || image->multisampled) return;
  image->extent[0] = image->extent[1] = inputs->image_size;
}

static bool provide_image(Launch *launch, Resource *resource, Id type, Handle at,
                          Outcome *outcome) {
  Image image;
  if (!find_image_of(launch, resource, type, &image)) {
    return conclude(outcome, VERDICT_UNSUPPORTED, at, "an image of this format or dimension");
  }
  resize_image(launch->inputs, &image);
  if (resource->image.axes) {
    return is_same_image(&resource->image, &image) ||
           conclude(outcome, VERDICT_UNSUPPORTED, at, "different images at one binding");
  }
  resource->image = image;
  const uint64_t texel_size = 4 * (uint64_t)(image.channel.width / 8);
  const uint64_t given = given_size(launch, resource);
  if (given) resource->image.extent[0] = (uint32_t)((given + texel_size - 1) / texel_size);
  if (!is_writable(resource) && !given) return true;
  const uint64_t size = texel_count(&resource->image, 0) * texel_size;
  if (!grow_resource(launch, resource, size, at, outcome)) return false;
  fill_image(resource);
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
  find_decoration(module, variable, WHOLE, SpvDecorationInputAttachmentIndex, &wanted.attachment);
  const bool is_buffer = wanted.kind <= RESOURCE_PUSH_CONSTANTS;
  const uint32_t layout =
      is_buffer ? layout_in_bytes(layouts, type) : layout_in_cells(layouts, type);
  uint32_t first = 0;
  if (!is_buffer) wanted.uses = uses_of(launch, &wanted);
  if (!join_descriptors(launch, &wanted, type, &first) &&
      !find_resources(launch, wanted, at, &first, outcome)) {
    return false;
  }
  map_put(&launch->resource_of_variable, variable, first);
  map_put(&launch->layout_of_variable, variable,
          arrayed ? layout_of_descriptors(layouts, whole, layout, wanted.element_count) : layout);
  for (uint32_t i = 0; wanted.kind <= RESOURCE_COMBINED_IMAGE && i < wanted.element_count; i++) {
    Resource *resource = &launch->resources.items[first + i];
    if (!(is_buffer ? provide_buffer(launch, resource, layout, at, outcome)
                    : provide_image(launch, resource, type, at, outcome))) {
      return false;
    }
  }
  return true;
}

static bool bind_variables(Launch *launch, Outcome *outcome) {
  const Module *module = launch->module;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    if (opcode_at(module, handle) != SpvOpVariable ||
        !is_used_by(module, launch->entry_point, id)) {
      continue;
    }
    const SpvStorageClass storage = storage_of(module, id);
    if ((storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
         storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassPushConstant) &&
        !bind_variable(launch, handle, outcome)) {
      return false;
    }
  }
  return true;
}

/* Where an alias has lengthened a buffer, the earlier ones fill the gaps that it leaves. */
static void fill_buffers_again(Launch *launch) {
  const Module *module = launch->module;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id variable = result_at(module, handle);
    uint32_t first = 0;
    if (!variable || !map_find(&launch->resource_of_variable, variable, &first)) continue;
    Resource *resources = &launch->resources.items[first];
    if (resources->kind > RESOURCE_PUSH_CONSTANTS) continue;
    const uint32_t layout =
        layout_in_bytes(&launch->values.layouts, type_of_descriptor(module, variable));
    for (uint32_t i = 0; i < resources->element_count; i++) {
      fill_buffer(launch, &resources[i], layout);
    }
  }
}

void read_local_size(Values *values, Handle entry_point, uint32_t size[3]) {
  const Module *module = values->module;
  FOR_EACH_IN_SECTION (handle, module, SECTION_EXECUTION_MODES) {
    const uint32_t mode = operand_at(module, handle, 1);
    if (operand_at(module, handle, 0) != operand_at(module, entry_point, 1)) continue;
    if (mode != SpvExecutionModeLocalSize && mode != SpvExecutionModeLocalSizeId) continue;
    for (uint32_t i = 0; i < 3; i++) {
      const uint32_t operand = operand_at(module, handle, 2 + i);
      size[i] =
          mode == SpvExecutionModeLocalSize ? operand : (uint32_t)constant_value(values, operand);
    }
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    uint32_t built_in = 0;
    if (!find_decoration(module, id, WHOLE, SpvDecorationBuiltIn, &built_in) ||
        built_in != SpvBuiltInWorkgroupSize || numeric_of(module, id).components != 3) {
      continue;
    }
    for (uint32_t i = 0; i < 3; i++) {
      size[i] = (uint32_t)values->globals.items[slot_of(values, id) + i].bits;
    }
  }
}

static bool find_local_size(Launch *launch, Outcome *outcome) {
  read_local_size(&launch->values, launch->entry_point, launch->local_size);
  double size = 1;
  for (uint32_t i = 0; i < 3; i++) {
    size *= launch->local_size[i];
    launch->dispatch[i] = MAX(launch->inputs->dispatch[i], 1U);
    if (launch->inputs->first_workgroup[i] + launch->dispatch[i] > MAX_WORKGROUPS) {
      return conclude(outcome, VERDICT_UNSUPPORTED, 0, "a workgroup beyond number %d",
                      MAX_WORKGROUPS - 1);
    }
  }
  if (size < 1 || size > MAX_LOCAL_SIZE) {
    return conclude(outcome, VERDICT_UNSUPPORTED, 0, "a workgroup of %.0f invocations", size);
  }
  return invocation_count(launch) <= MAX_INVOCATIONS ||
         conclude(outcome, VERDICT_UNSUPPORTED, 0, "a dispatch of more than %d invocations",
                  MAX_INVOCATIONS);
}

static void apply_overrides(Launch *launch) {
  FOR_EACH (Resource, resource, launch->resources) {
    FOR_EACH (const BufferOverride, override, launch->inputs->overrides) {
      if (!is_overridden_by(resource, override) || override->offset >= resource->bytes.count ||
          !override->size) {
        continue;
      }
      memcpy(resource->bytes.items + override->offset, override->bytes,
             MIN(override->size, resource->bytes.count - override->offset));
      if (resource->image.axes) resource->image.given = resource->bytes.items;
    }
    /* This rounds them to the format. */
    if (resource->image.given) fill_image(resource);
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
  find_image_uses(module, entry_point, &launch->image_uses);
  if (!bind_variables(launch, outcome)) return false;
  if (launch->has_aliases) fill_buffers_again(launch);
  apply_overrides(launch);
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
  map_free(&launch->image_uses);
  values_free(&launch->values);
}

bool is_reached(const Launch *launch, Id function) {
  return words_contain(&callers_of(launch->module, function)->entry_points, launch->entry_point);
}

bool uses_subgroups(const Module *module) {
  return has_capability(module, SpvCapabilityGroupNonUniform) ||
         has_capability(module, SpvCapabilitySubgroupBallotKHR) ||
         has_capability(module, SpvCapabilitySubgroupVoteKHR);
}

static BufferOverride locate_uniform(const Module *module, const Part *part) {
  /* Offsets do not depend on the lengths of arrays, so no constant needs working out. */
  Layouts layouts = {module};
  const Member at = locate_in_buffer(&layouts, part);
  BufferOverride override = {
      .element = is_descriptor_array(module, part->object) ? part->path.index[0] : 0,
      .offset = at.offset,
      .size = MIN(layout_at(&layouts, at.layout)->size, 8U)};
  binding_of(module, part->object, &override.binding);
  layouts_free(&layouts);
  return override;
}

bool pin_uniform(Inputs *inputs, const Module *module, const Part *part, uint64_t bits,
                 Error *error) {
  BufferOverride pin = locate_uniform(module, part);
  uint8_t *bytes = arena_allocate(&inputs->arena, pin.size);
  write_scalar(bytes, pin.size, bits);
  pin.bytes = bytes;
  const Resource buffer = {RESOURCE_UNIFORM_BUFFER, pin.binding, pin.element};
  FOR_EACH (const BufferOverride, override, inputs->overrides) {
    for (uint32_t i = 0; is_overridden_by(&buffer, override) && i < pin.size; i++) {
      const uint32_t at = pin.offset + i - override->offset;
      if (at >= override->size || override->bytes[at] == bytes[i]) continue;
      return FAIL(
          error,
          "a fact and the inputs, or two facts, disagree about set %u, binding %u, offset %u",
          pin.binding.set, pin.binding.binding, pin.offset);
    }
  }
  ARRAY_PUSH(inputs->overrides, pin);
  return true;
}
