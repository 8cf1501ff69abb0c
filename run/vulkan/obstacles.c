#include "run/vulkan/obstacles.h"

#include "run/vulkan/bindings.h"
#include "run/vulkan/texels.h"

/* Of a combined descriptor. */
static bool are_halves(const Resource *a, const Resource *b) {
  return MIN(a->kind, b->kind) == RESOURCE_SAMPLED_IMAGE &&
         MAX(a->kind, b->kind) == RESOURCE_SAMPLER && a->element_count == b->element_count;
}

/* Any sampler may meet a comparison or its absence, which only makes the result undefined. */
static uint32_t uses_that_need_providing(const Resource *resource) {
  if (!resource->image.axes) return takes_nearest(resource->uses) ? 0 : USE_INTEGERS;
  /* Every device filters four channels of some width. */
  return USE_COMPARED | USE_INTEGERS | USE_WRITES_ONE_CHANNEL | USE_WRITES_FEW_CHANNELS |
         (resource->image.format_name == SpvImageFormatUnknown ? 0U : USE_SAMPLED);
}

/* The next four return what is unsupported, or null. */

/* `own` are the module's uses of the resource, which may be made for those of a model. */
static const char *obstacle_in_uses(const Resource *resource, uint32_t own) {
  const Image *image = &resource->image;
  if (has_sampler(resource) && (resource->uses & USE_COMPARED) && (resource->uses & USE_SAMPLED)) {
    return "one sampler both with and without a depth comparison";
  }
  /* Even if it is dead, since the validation layer does not know that. */
  if (own & ~resource->uses & uses_that_need_providing(resource)) {
    return "a use of an image or a sampler that is made for another module";
  }
  if (image->axes && (resource->uses & USE_COMPARED) && image->format_name != SpvImageFormatR32f) {
    return "a depth comparison with an image of this format";
  }
  return NULL;
}

static const char *obstacle_in_resource(const Resource *resource) {
  const Image *image = &resource->image;
  if (resource->kind == RESOURCE_OTHER) return "a resource of this kind";
  if (!image->axes) return NULL;
  if (image->multisampled &&
      (image->axes != 2 || image->dim == SpvDimCube || image->channel.width != 32)) {
    return "a multisampled image of this dimension or sampled type";
  }
  if (image->dim == SpvDimRect || (image->arrayed && image->dim != SpvDim1D &&
                                   image->dim != SpvDim2D && image->dim != SpvDimCube)) {
    return "an image of this dimension";
  }
  return vulkan_format(image) ? NULL : "an image of this format and sampled type";
}

static const char *obstacle_in_variable(const Launch *launch, Id variable) {
  uint32_t index = 0;
  if (!map_find(&launch->resource_of_variable, variable, &index)) return NULL;
  const Resource *resource = &launch->resources.items[index];
  if (resource->kind == RESOURCE_PUSH_CONSTANTS) return NULL;
  FOR_EACH (const Resource, other, launch->resources) {
    if (other != resource && !other->element && other->kind != RESOURCE_PUSH_CONSTANTS &&
        is_same_binding(other->binding, resource->binding) && !are_halves(other, resource)) {
      return "different descriptors at one binding";
    }
  }
  const char *obstacle = obstacle_in_resource(resource);
  return obstacle ? obstacle
                  : obstacle_in_uses(resource, uses_at(&launch->image_uses, resource->binding));
}

static const char *obstacle_in_instruction(const Launch *launch, Handle handle) {
  const Module *module = launch->module;
  const Id first = operand_at(module, handle, 0);
  Image image;
  switch (opcode_at(module, handle)) {
    case SpvOpImageTexelPointer:
      describe_image(module, pointee_of(module, first), true, 0, 0, &image);
      return image.format.bits[1] || image.format.bits[0] < 32
                 ? "atomics on an image of this format"
                 : NULL;
    case SpvOpImageWrite: {
      const uint32_t components = numeric_of(module, operand_at(module, handle, 2)).components;
      describe_image(module, type_of(module, first), true, 0, 0, &image);
      return image.format_name != SpvImageFormatUnknown && components < 4 &&
                     image.format.bits[components]
                 ? "a write of fewer channels than the image has"
                 : NULL;
    }
    default: return NULL;
  }
}

bool is_launch_runnable(const Launch *launch, Outcome *outcome) {
  const Module *module = launch->module;
  FOR_EACH_IN_MODULE (handle, module) {
    const Instruction *instruction = instruction_at(module, handle);
    const char *obstacle = instruction->opcode == SpvOpVariable
                               ? obstacle_in_variable(launch, instruction->result)
                               : obstacle_in_instruction(launch, handle);
    if (obstacle && (!instruction->function || is_reached(launch, instruction->function))) {
      return conclude(outcome, VERDICT_UNSUPPORTED, handle, "%s on Vulkan", obstacle);
    }
  }
  return true;
}
