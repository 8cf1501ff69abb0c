/* A shader's buffers, images, samplers and push constants. */
#include "fuzz/export/buffer.h"
#include "run/vulkan/texels.h"

enum { WORD_SIZE = 4, STAND_IN_SIZE = 16 };

static const char *const descriptor_words[] = {
    [VK_DESCRIPTOR_TYPE_SAMPLER] = "sampler",
    [VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER] = "combined_image_sampler",
    [VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] = "sampled_image",
    [VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] = "storage_image",
    [VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER] = "uniform_texel_buffer",
    [VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER] = "storage_texel_buffer",
    [VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER] = "uniform",
    [VK_DESCRIPTOR_TYPE_STORAGE_BUFFER] = "storage",
};

static Name name_at(const BindingLayout *layout, uint32_t element) {
  const char *sort = layout->type >= VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ? "buffer" : "image";
  const Binding binding = layout->binding;
  return layout->count > 1 ? make_name("%s_%u_%u_%u", sort, binding.set, binding.binding, element)
                           : make_name("%s_%u_%u", sort, binding.set, binding.binding);
}

/* All samplers at a binding are alike, so one serves. */
static void bind(Writer *writer, const BindingLayout *layout, uint32_t uses) {
  const Binding binding = layout->binding;
  const Name sampler = make_name("sampler_%u_%u", binding.set, binding.binding);
  const bool is_sampler = layout->type == VK_DESCRIPTOR_TYPE_SAMPLER;
  const bool is_combined = layout->type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  Text *text = is_sampler ? &writer->uninherited : &writer->pipeline;
  if (is_sampler || is_combined) {
    text_format(&writer->declarations, "SAMPLER %s%s MAX_LOD 1000.0%s\n", sampler.text,
                takes_nearest(uses) ? "" : " MAG_FILTER linear MIN_FILTER linear",
                uses & USE_COMPARED ? " COMPARE on COMPARE_OP less" : "");
  }
  text_format(text, "  BIND %s%s", is_sampler ? "SAMPLER" : "BUFFER",
              layout->count > 1 ? "_ARRAY" : "");
  for (uint32_t i = 0; i < layout->count; i++) {
    text_format(text, " %s", is_sampler ? sampler.text : name_at(layout, i).text);
  }
  if (!is_sampler) text_format(text, " AS %s", descriptor_words[layout->type]);
  if (is_combined) text_format(text, " SAMPLER %s", sampler.text);
  text_format(text, " DESCRIPTOR_SET %u BINDING %u\n", binding.set, binding.binding);
}

static void bind_push_constants(Writer *writer, ScriptBuffer *buffer, uint32_t size) {
  buffer->name = make_name("push_constants");
  ARRAY_RESIZE(buffer->bytes, size);
  write_buffer(writer, buffer);
  text_format(&writer->uninherited, "  BIND BUFFER push_constants AS push_constant\n");
}

static Output unwritten_at(const Resource *resource, uint32_t offset) {
  const Numeric numeric = scalar_in(resource, offset);
  return (Output){site_in(resource, offset), numeric, .has_initial = true,
                  .initial = read_scalar(resource->bytes.items + offset, numeric.width / 8)};
}

static bool is_checked(const Writer *writer, const Resource *resource) {
  return is_writable(resource) && !is_read_only(&writer->job, resource);
}

static ScriptBuffer plain_buffer(Writer *writer, const Resource *resource) {
  ScriptBuffer buffer = {0};
  ARRAY_COPY(buffer.bytes, resource->bytes);
  bool is_mixed = false;
  for (uint32_t at = 0; at < resource->bytes.count; at++) {
    const Numeric numeric = scalar_in(resource, at);
    if (!numeric.kind) continue;
    is_mixed |= buffer.element.kind && !is_same_numeric(numeric, buffer.element);
    buffer.element = numeric;
    if (is_checked(writer, resource)) {
      check_output_at(writer, &buffer, at, unwritten_at(resource, at));
    }
  }
  if (is_mixed) buffer.element = (Numeric){0};
  /* Vulkan has no empty buffers. */
  if (!buffer.bytes.count) ARRAY_RESIZE(buffer.bytes, WORD_SIZE);
  return buffer;
}

/* A channel as it is stored. A format whose channels are no whole bytes is one integer. */
static Numeric element_of(const Image *image) {
  const uint32_t *bits = image->format.bits;
  if (bits[0] % 8) return U32;
  const bool is_signed = image->format.kind == CHANNEL_SNORM || image->channel.kind == SIGNED;
  return (Numeric){image->format.kind == CHANNEL_FLOAT ? FLOATING
                   : is_signed                         ? SIGNED
                                                       : UNSIGNED,
                   bits[0],
                   bits[2]   ? 4
                   : bits[1] ? 2
                             : 1};
}

/* Turns a check of a channel as a shader reads it into one of the stored number. */
static void check_as_stored(const Image *image, Numeric element, const uint8_t *packed,
                            ScalarCheck *check) {
  Output *expected = &check->expected;
  if (image->format.kind == CHANNEL_UNORM || image->format.kind == CHANNEL_SNORM) {
    const double steps = (double)width_mask(element.width - (element.kind == SIGNED));
    /* The two lowest signed numbers both stand for -1. */
    const bool is_least = element.kind == SIGNED && value_of_output(expected) <= -1;
    expected->error = (float)ceil(expected->error * steps) + (float)is_least;
  }
  expected->numeric = (Numeric){element.kind, element.width, 1};
  expected->bits = read_scalar(packed + check->offset, element.width / 8);
}

/* A texel that is one integer is checked if all its channels are exact. */
static void check_texels(Writer *writer, const Resource *resource, ScriptBuffer *buffer) {
  const Numeric element = buffer->element;
  const bool is_packed = resource->image.format.bits[0] % 8;
  const uint32_t size = resource->image.channel.width / 8;
  Bytes finals = final_bytes(resource, &writer->prediction.outcome);
  uint8_t *packed = allocate(buffer->bytes.count, 1);
  Image image = resource->image;
  image.given = finals.items;
  pack_texels(&image, packed);
  for (uint32_t texel = 0; texel < texel_count(&image, 0); texel++) {
    const uint32_t before = buffer->checks.count;
    bool is_exact = true;
    for (uint32_t i = 0; i < 4 && image.format.bits[i]; i++) {
      const uint32_t offset =
          (texel * element.components + (is_packed ? 0 : i)) * element.width / 8;
      ScalarCheck *check =
          check_output_at(writer, buffer, offset, unwritten_at(resource, (texel * 4 + i) * size));
      is_exact &= check && check->expected.error == 0;
      if (check && is_packed) check->expected.error = 0;
      if (check) check_as_stored(&image, element, packed, check);
    }
    if (is_packed) buffer->checks.count = before + is_exact;
  }
  free(packed);
  ARRAY_FREE(finals);
}

static ScriptBuffer image_buffer(Writer *writer, const Resource *resource) {
  const Image *image = &resource->image;
  const char *format = format_name_of(resource);
  ScriptBuffer buffer = {
      .is_image = image->dim != SpvDimBuffer, .element = element_of(image), .names_sites = true};
  const Name height = image->axes > 1 ? make_name(" HEIGHT %u", image->extent[1]) : (Name){0};
  const Name depth = image->axes > 2 ? make_name(" DEPTH %u", image->extent[2]) : (Name){0};
  buffer.declaration = buffer.is_image
                           ? make_name("FORMAT %s DIM_%uD WIDTH %u%.16s%.16s", format, image->axes,
                                       image->extent[0], height.text, depth.text)
                           : make_name("DATA_TYPE %s", format);
  ARRAY_RESIZE(buffer.bytes, level_offset(image, 1));
  pack_texels(image, buffer.bytes.items);
  if (is_checked(writer, resource)) check_texels(writer, resource, &buffer);
  return buffer;
}

static bool check_image(Writer *writer, const Resource *resource) {
  const Image *image = &resource->image;
  const char *sort = image->dim == SpvDimCube ? "a cube"
                     : image->arrayed         ? "an image with layers"
                     : image->multisampled    ? "an image with several samples"
                                              : NULL;
  return !sort || CANNOT_EXPRESS(writer, "%s, at set %u, binding %u", sort, resource->binding.set,
                                 resource->binding.binding);
}

static bool plan_layout(Writer *writer, PipelineLayout *layout) {
  Outcome outcome = {0};
  if (!describe_layout(layout, &writer->job.shader, &outcome)) {
    return CANNOT_EXPRESS(writer, "%s", outcome.reason.message);
  }
  FOR_EACH (const BindingLayout, each, layout->bindings) {
    if ((size_t)each->type < LENGTH(descriptor_words)) continue;
    return CANNOT_EXPRESS(writer, "%s, at set %u, binding %u",
                          each->type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
                              ? "an input attachment"
                              : "an acceleration structure",
                          each->binding.set, each->binding.binding);
  }
  return true;
}

static bool write_binding(Writer *writer, const BindingLayout *layout) {
  uint32_t uses = 0;
  FOR_EACH (const Resource, resource, writer->job.launch.resources) {
    if (resource->kind == RESOURCE_PUSH_CONSTANTS ||
        !is_same_binding(resource->binding, layout->binding)) {
      continue;
    }
    uses |= resource->uses;
    if (resource->kind == RESOURCE_SAMPLER) continue;
    if (!check_image(writer, resource)) return false;
    ScriptBuffer buffer =
        resource->image.axes ? image_buffer(writer, resource) : plain_buffer(writer, resource);
    buffer.name = name_at(layout, resource->element);
    write_buffer(writer, &buffer);
  }
  bind(writer, layout, uses);
  return true;
}

bool write_resources(Writer *writer) {
  PipelineLayout layout = {0};
  bool written = plan_layout(writer, &layout);
  FOR_EACH (const BindingLayout, each, layout.bindings)
    written = written && write_binding(writer, each);
  FOR_EACH (const Resource, resource, writer->job.launch.resources) {
    if (!written || resource->kind != RESOURCE_PUSH_CONSTANTS) continue;
    ScriptBuffer buffer = plain_buffer(writer, resource);
    bind_push_constants(writer, &buffer, layout.push_size);
  }
  ARRAY_FREE(layout.bindings);
  return written;
}

static void write_stand_in(Writer *writer, const BindingLayout *layout, uint32_t element) {
  ScriptBuffer buffer = {name_at(layout, element), .element = {FLOATING, 32, 4},
                         .is_image = layout->type < VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER};
  buffer.declaration =
      make_name(buffer.is_image ? "FORMAT %s DIM_2D WIDTH 1 HEIGHT 1" : "DATA_TYPE %s",
                "R32G32B32A32_SFLOAT");
  ARRAY_RESIZE(buffer.bytes, STAND_IN_SIZE);
  write_buffer(writer, &buffer);
}

/* A pipeline depends only on the sorts of descriptors. */
bool write_stand_ins(Writer *writer) {
  PipelineLayout layout = {0};
  const bool written = plan_layout(writer, &layout);
  for (uint32_t i = 0; written && i < layout.bindings.count; i++) {
    const BindingLayout *each = &layout.bindings.items[i];
    for (uint32_t j = 0; each->type != VK_DESCRIPTOR_TYPE_SAMPLER && j < each->count; j++) {
      write_stand_in(writer, each, j);
    }
    bind(writer, each, USE_INTEGERS);
  }
  if (written && layout.push_size) {
    bind_push_constants(writer, &(ScriptBuffer){0}, layout.push_size);
  }
  ARRAY_FREE(layout.bindings);
  return written;
}
