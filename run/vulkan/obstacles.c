#include "run/vulkan/obstacles.h"

#include "run/vulkan/texels.h"

/* Vulkan sets no limit, but drivers allocate a table up to the highest number. */
enum { MAX_BINDING = 0xFFFF };

/* The next three return what is unsupported, or null. */

static const char *obstacle_in_resource(const Resource *resource) {
  const Image *image = &resource->image;
  if (resource->kind == RESOURCE_OTHER || resource->kind == RESOURCE_ADDRESSED) {
    return "a resource of this kind";
  }
  if (resource->binding.binding > MAX_BINDING) return "a binding number this high";
  if (!image->axes) return NULL;
  if (image->multisampled) return "a multisampled image";
  if (image->dim == SpvDimRect ||
      (image->arrayed && (image->dim == SpvDim3D || image->dim == SpvDimBuffer))) {
    return "an image of this dimension";
  }
  if (resource->kind != RESOURCE_STORAGE_IMAGE) {
    /* Vulkan filters across the edges of faces, where the interpreter repeats. */
    if (image->dim == SpvDimCube) return "a sampled cube image";
    if (image->declared_format != SpvImageFormatUnknown) {
      return "a sampled image with a declared format";
    }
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
        other->binding.set == resource->binding.set &&
        other->binding.binding == resource->binding.binding) {
      return "different descriptors at one binding";
    }
  }
  return obstacle_in_resource(resource);
}

static bool has_separate_sampler(const Launch *launch) {
  FOR_EACH (const Resource, resource, launch->resources) {
    if (resource->kind == RESOURCE_SAMPLER) return true;
  }
  return false;
}

static const char *obstacle_in_instruction(const Launch *launch, Handle handle) {
  const Module *module = launch->module;
  const Id first = operand_at(module, handle, 0);
  Image image;
  switch (opcode_at(module, handle)) {
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod:
    case SpvOpImageDrefGather: return "a depth comparison";
    case SpvOpSampledImage:
      /* Such a sampler filters linearly, which Vulkan forbids for integers. */
      describe_image(module, type_of(module, first), false, 0, &image);
      return is_integer(image.channel) && has_separate_sampler(launch)
                 ? "a separate sampler for an image of integers"
                 : NULL;
    case SpvOpImageTexelPointer:
      describe_image(module, pointee_of(module, first), true, 0, &image);
      return image.format.bits[1] || image.format.bits[0] < 32
                 ? "atomics on an image of this format"
                 : NULL;
    case SpvOpImageWrite: {
      const uint32_t components = numeric_of(module, operand_at(module, handle, 2)).components;
      describe_image(module, type_of(module, first), true, 0, &image);
      return components < 4 && image.format.bits[components]
                 ? "a write of fewer channels than the image has"
                 : NULL;
    }
    case SpvOpTypePointer:
      return first == SpvStorageClassPhysicalStorageBuffer ? "physical pointers" : NULL;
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
