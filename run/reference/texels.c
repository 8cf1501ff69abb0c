/* Image instructions that go by integer coordinates, and queries. */
#include "run/raster.h"
#include "run/reference/image_request.h"

bool locate_texel(const Invocation *invocation, const ImageRequest *request, uint32_t *level,
                  uint32_t *texel) {
  const Image *image = request->image;
  if (request->undefined || request->lod < 0 || request->lod >= image->levels) return false;
  *level = (uint32_t)request->lod;
  int64_t position[3] = {0};
  if (image->dim == SpvDimSubpassData) {
    position[0] = GRID_LEFT + pixel_of(invocation->number).x;
    position[1] = GRID_TOP + pixel_of(invocation->number).y;
  }
  for (uint32_t axis = 0; axis < image->axes; axis++) {
    position[axis] += (int64_t)request->coordinate[axis] + request->offsets[0][axis];
    if (position[axis] < 0 || position[axis] >= extent_at(image, axis, *level)) return false;
  }
  const int64_t layer = image->layers > 1 ? (int64_t)request->coordinate[image->axes] : 0;
  if (layer < 0 || layer >= image->layers || request->sample < 0 ||
      request->sample >= image->samples) {
    return false;
  }
  *texel = number_texel(image, *level, position, layer, request->sample);
  return true;
}

static Cell channel_pointer(const Action *action, const ImageRequest *request, uint32_t texel,
                            uint32_t channel) {
  Cell pointer = pointer_to(
      request->object,
      (Member){(texel * 4 + channel) * request->image->channel.width / 8, action->detail});
  pointer.coherent = request->coherent;
  if (request->is_uncertain) pointer.bound = UNBOUNDED;
  return pointer;
}

static bool perform_read(Machine *machine, Invocation *invocation, const Action *action) {
  ImageRequest request;
  uint32_t level = 0;
  uint32_t texel = 0;
  Cell *result = result_of(invocation, action);
  if (!decode_request(machine, invocation, action, &request)) return false;
  if (request.undefined) {
    return undefined_value_reaches(machine, action->at, request.undefined, "an address");
  }
  if (!locate_texel(invocation, &request, &level, &texel)) {
    return UNDEFINED_BEHAVIOUR(machine, action, "the texel is out of range");
  }
  uint64_t channels[4];
  initial_texel(request.image, level, texel, channels);
  for (uint32_t i = 0; i < MIN(action->count, 4U); i++) {
    result[i] = (Cell){channels[i]};
    if (machine->objects.items[request.object].flags &&
        !transfer(machine, invocation, action, channel_pointer(action, &request, texel, i),
                  &result[i], request.access)) {
      return false;
    }
    if (machine->mode.rounding) result[i].bound = bound_read(request.image, i, &result[i]);
  }
  if (machine->mode.rounding && request.is_uncertain) {
    make_unbounded(result, action->count);
    machine->mode.bounds->may_fault = true;
  }
  return true;
}

static bool decode_target(Machine *machine, Invocation *invocation, const Action *action,
                          ImageRequest *request) {
  if (!decode_request(machine, invocation, action, request)) return false;
  if (!is_writable(machine->objects.items[request->object].resource)) {
    return UNSUPPORTED(machine, action, "a write to an image that is not declared for storage");
  }
  return !request->undefined ||
         undefined_value_reaches(machine, action->at, request->undefined, "an address");
}

static bool perform_write(Machine *machine, Invocation *invocation, const Action *action) {
  ImageRequest request;
  uint32_t level = 0;
  uint32_t texel = 0;
  if (!decode_target(machine, invocation, action, &request)) return false;
  if (machine->mode.rounding && request.is_uncertain) havoc_write(machine, invocation, action->at);
  /* Vulkan drops a write outside an image, but a texel buffer needs robust access for that. */
  if (!locate_texel(invocation, &request, &level, &texel)) {
    return request.image->dim != SpvDimBuffer ||
           UNDEFINED_BEHAVIOUR(machine, action, "the texel is out of range");
  }
  for (uint32_t i = 0;
       i < MIN(operand_numeric(machine, action, 2).components, 4U) && request.image->format.bits[i];
       i++) {
    Cell cell = argument(invocation, action, 2)[i];
    if (!cell.undefined && !fits_channel(request.image, i, cell.bits)) cell.undefined = action->at;
    if (machine->mode.rounding) cell.bound = bound_written(request.image, i, &cell);
    cell.bits = quantize_channel(request.image, i, cell.bits);
    if (!transfer(machine, invocation, action, channel_pointer(action, &request, texel, i), &cell,
                  request.access)) {
      return false;
    }
  }
  return true;
}

static bool perform_texel_pointer(Machine *machine, Invocation *invocation, const Action *action) {
  ImageRequest request;
  uint32_t level = 0;
  uint32_t texel = 0;
  if (!decode_target(machine, invocation, action, &request)) return false;
  if (!locate_texel(invocation, &request, &level, &texel)) {
    return UNDEFINED_BEHAVIOUR(machine, action, "the texel is out of range");
  }
  *result_of(invocation, action) = channel_pointer(action, &request, texel, 0);
  return true;
}

static bool perform_query(Machine *machine, Invocation *invocation, const Action *action) {
  ImageRequest request;
  if (!find_image(machine, invocation, action, &request)) return false;
  const Image *image = request.image;
  const SpvOp opcode = opcode_at(machine->module, action->at);
  const Cell level = *argument(invocation, action, 1);
  for (uint32_t i = 0; i < action->count; i++) {
    Cell *cell = &result_of(invocation, action)[i];
    *cell = (Cell){image->dim == SpvDimCube ? image->layers / 6 : image->layers, level.undefined};
    if (level.bits >= image->levels) cell->undefined = action->at;
    if (!cell->undefined && i < image->axes) cell->bits = extent_at(image, i, (uint32_t)level.bits);
    if (opcode == SpvOpImageQueryLevels) cell->bits = image->levels;
    if (opcode == SpvOpImageQuerySamples) cell->bits = image->samples;
    if (request.is_uncertain || is_inexact(&level)) cell->bound = UNBOUNDED;
  }
  return true;
}

static bool add_texel_action(Program *program, Perform *perform, Handle at, Id value) {
  const Module *module = program->module;
  const Id image = operand_at(module, at, 0);
  const Id channel = operand_of(
      module, is_pointer(module, image) ? pointee_of(module, image) : type_of(module, image), 0);
  if (value && numeric_of(module, value).width != type_info(module, channel).numeric.width) {
    return false;
  }
  add_action(program, perform, at)->detail = layout_in_bytes(&program->values->layouts, channel);
  return true;
}

bool translate_texel_access(Program *program, Handle at) {
  const Module *module = program->module;
  switch (opcode_at(module, at)) {
    case SpvOpImageFetch:
    case SpvOpImageRead: return add_texel_action(program, perform_read, at, result_at(module, at));
    case SpvOpImageWrite:
      return add_texel_action(program, perform_write, at, operand_at(module, at, 2));
    case SpvOpImageTexelPointer: return add_texel_action(program, perform_texel_pointer, at, 0);
    case SpvOpImageQuerySize:
    case SpvOpImageQuerySizeLod:
    case SpvOpImageQueryLevels:
    case SpvOpImageQuerySamples: add_action(program, perform_query, at); return true;
    default: return false;
  }
}
