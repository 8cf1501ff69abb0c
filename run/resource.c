#include "run/resource.h"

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

bool is_texel_buffer(const Module *module, Id variable) {
  Id type = type_of_descriptor(module, variable);
  if (opcode_of(module, type) == SpvOpTypeSampledImage) type = operand_of(module, type, 0);
  return opcode_of(module, type) == SpvOpTypeImage && operand_of(module, type, 1) == SpvDimBuffer;
}

static uint8_t scalar_tag(ScalarKind kind, uint32_t size) { return (uint8_t)(kind << 4 | size); }

static uint32_t size_in_tag(uint8_t tag) { return tag & 0xFU; }

static bool overlaps_scalar(const Resource *resource, uint32_t offset, uint32_t size) {
  for (uint32_t i = offset < 7 ? 0 : offset - 7; i < offset + size; i++) {
    if (resource->tags.items[i] && i + size_in_tag(resource->tags.items[i]) > offset) return true;
  }
  return false;
}

void declare_scalar(Resource *resource, const Layout *leaf, uint32_t offset, uint64_t bits) {
  resource->starts |= offset;
  if (size_in_tag(resource->tags.items[offset]) >= leaf->size) return;
  if (!overlaps_scalar(resource, offset, leaf->size)) {
    write_scalar(resource->bytes.items + offset, leaf->size, bits);
    resource->tags.items[offset] = scalar_tag(leaf->numeric.kind, leaf->size);
    return;
  }
  for (uint32_t i = offset; i < offset + leaf->size; i++) {
    if (!overlaps_scalar(resource, i, 1)) resource->tags.items[i] = scalar_tag(UNSIGNED, 1);
  }
}

void merge_scalars(Resource *region, const Resource *other) {
  if (!other->bytes.count) return;
  ARRAY_RESIZE(region->bytes, other->bytes.count);
  ARRAY_RESIZE(region->tags, other->bytes.count);
  for (uint32_t offset = 0; offset < other->bytes.count; offset++) {
    const uint8_t tag = other->tags.items[offset];
    if (!tag) continue;
    const Layout leaf = {.numeric = {(ScalarKind)(tag >> 4)}, .size = size_in_tag(tag)};
    declare_scalar(region, &leaf, offset, read_scalar(other->bytes.items + offset, leaf.size));
  }
}

void fill_image(Resource *resource) {
  const uint32_t size = resource->image.channel.width / 8;
  for (uint32_t texel = 0; texel < resource->bytes.count / (4 * size); texel++) {
    uint64_t channels[4];
    initial_texel(&resource->image, 0, texel, channels);
    for (uint32_t i = 0; i < 4; i++) {
      const uint32_t offset = (texel * 4 + i) * size;
      write_scalar(resource->bytes.items + offset, size, channels[i]);
      if (resource->image.format.bits[i]) {
        resource->tags.items[offset] = scalar_tag(resource->image.channel.kind, size);
      }
    }
  }
}

Site site_in(const Resource *resource, uint32_t offset) {
  if (resource->kind == RESOURCE_ADDRESSED) {
    return (Site){SPACE_ADDRESS, (uint32_t)(resource->address >> 32), (uint32_t)resource->address,
                  .offset = offset};
  }
  const bool is_image = resource->kind == RESOURCE_STORAGE_IMAGE;
  return (Site){is_image ? SPACE_IMAGE : SPACE_BUFFER, resource->binding.set,
                resource->binding.binding, resource->element,
                is_image ? offset / (resource->image.channel.width / 8) : offset};
}

Numeric scalar_in(const Resource *resource, uint32_t offset) {
  const uint8_t tag = resource->tags.items[offset];
  return (Numeric){(ScalarKind)(tag >> 4), size_in_tag(tag) * 8, 1};
}

void collect_outputs(const Resource *resource, const uint8_t *final, const uint8_t *flags,
                     Outcome *outcome) {
  for (uint32_t offset = 0; offset < resource->bytes.count; offset++) {
    const uint32_t size = size_in_tag(resource->tags.items[offset]);
    if (!size) continue;
    const uint64_t initial = read_scalar(resource->bytes.items + offset, size);
    const uint64_t bits = read_scalar(final + offset, size);
    uint32_t flag = 0;
    for (uint32_t i = 0; flags && i < size; i++) flag |= flags[offset + i];
    if (bits != initial || flag) {
      ARRAY_PUSH(outcome->outputs, (Output){site_in(resource, offset), scalar_in(resource, offset),
                                            bits, true, initial, (flag & BYTE_IRRELEVANT) != 0});
    }
    offset += size - 1;
  }
}

Bytes final_bytes(const Resource *resource, const Outcome *outcome) {
  Bytes bytes = {0};
  ARRAY_COPY(bytes, resource->bytes);
  for (uint32_t offset = 0; offset < bytes.count; offset++) {
    const Site site = site_in(resource, offset);
    const uint32_t size = size_in_tag(resource->tags.items[offset]);
    const Output *output = size ? find_output(outcome, &site) : NULL;
    if (output) write_scalar(bytes.items + offset, size, output->bits);
  }
  return bytes;
}
