/* Image instructions. Every sampler filters linearly, also between levels, and repeats; an image
 * of integers is not filtered. */
#include <math.h>

#include "ir/calls.h"
#include "run/reference/machine.h"

/* Drivers filter with as few as 8 fractional bits. */
static const double filtering_error = 1.0 / 256;

/* An image instruction's operands, decoded. */
typedef struct {
  const Image *image;
  uint32_t object;
  Handle undefined;
  double coordinate[4], reference, lod, bias, min_lod, gradients[2][3];
  int64_t offsets[4][3], sample;
  uint32_t mask, component;
  bool has_reference, projective;
} Request;

typedef struct {
  Machine *machine;
  const Invocation *invocation;
  const Action *action;
  Request *request;
} Decoder;

/* Reads up to `limit` numbers of an operand. Integers are signed. */
static void read_numbers(const Decoder *decoder, uint32_t index, double *numbers, uint32_t limit) {
  const Module *module = decoder->machine->module;
  const Cell *cells = operand_cells(decoder->machine, decoder->invocation, decoder->action, index);
  const Id type = type_of(module, operand_at(module, decoder->action->at, index));
  const bool array = is_array_type(module, type);
  const Numeric numeric = type_info(module, array ? member_type(module, type, 0) : type).numeric;
  for (uint32_t i = 0; i < MIN(numeric.lanes * (array ? member_count(module, type) : 1), limit);
       i++) {
    if (cells[i].undefined) decoder->request->undefined = cells[i].undefined;
    numbers[i] = numeric.kind == FLOATING ? float_from_bits(cells[i].bits, numeric.width)
                                          : (double)sign_extend(cells[i].bits, numeric.width);
    if (!(fabs(numbers[i]) < 0x1p40)) decoder->request->undefined = decoder->action->at;
  }
}

static void read_image_operand(const Decoder *decoder, uint32_t bit, uint32_t *index) {
  Request *request = decoder->request;
  double numbers[8] = {0};
  if (bit == SpvImageOperandsGradMask) read_numbers(decoder, (*index)++, request->gradients[0], 3);
  read_numbers(decoder, (*index)++, numbers, LENGTH(numbers));
  if (request->undefined) return;
  if (bit == SpvImageOperandsBiasMask) request->bias = numbers[0];
  if (bit == SpvImageOperandsLodMask) request->lod = numbers[0];
  if (bit == SpvImageOperandsMinLodMask) request->min_lod = numbers[0];
  if (bit == SpvImageOperandsSampleMask) request->sample = (int64_t)numbers[0];
  for (uint32_t i = 0; i < 3; i++) {
    if (bit == SpvImageOperandsGradMask) request->gradients[1][i] = numbers[i];
    for (uint32_t corner = 0; corner < 4; corner++) {
      if (bit & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask)) {
        request->offsets[corner][i] = (int64_t)numbers[i];
      }
      if (bit == SpvImageOperandsConstOffsetsMask && i < 2) {
        request->offsets[corner][i] = (int64_t)numbers[2 * corner + i];
      }
    }
  }
}

static bool find_image(Machine *machine, Invocation *invocation, const Action *action,
                       Request *request) {
  const Cell image = *argument(invocation, action, 0);
  *request = (Request){.object = image.object};
  if (image.undefined) {
    undefined_value_reaches(machine, action->at, image.undefined, "an address");
    return false;
  }
  const Resource *resource = machine->objects.items[image.object].resource;
  if (!resource || !resource->image.axes) {
    return UNSUPPORTED(machine, action, "an image that is no descriptor");
  }
  request->image = &resource->image;
  return true;
}

static bool decode(Machine *machine, Invocation *invocation, const Action *action,
                   Request *request) {
  if (!find_image(machine, invocation, action, request)) return false;
  const Decoder decoder = {machine, invocation, action, request};
  const SpvOp opcode = opcode_at(machine->module, action->at);
  /* The eight sampling opcodes are numbered by three bits: explicit level, reference, projection.
   */
  const uint32_t variety = opcode >= SpvOpImageSampleImplicitLod && opcode < SpvOpImageFetch
                               ? opcode - SpvOpImageSampleImplicitLod
                               : 0;
  request->has_reference = (variety & 2) || opcode == SpvOpImageDrefGather;
  request->projective = (variety & 4) != 0;
  const Image *image = request->image;
  const bool direction =
      image->dim == SpvDimCube && operand_numeric(machine, action, 1).kind == FLOATING;
  const bool layer = image->arrayed || (image->dim == SpvDimCube && !direction);
  read_numbers(&decoder, 1, request->coordinate,
               image->axes + direction + (layer || request->projective));
  uint32_t index = 2;
  if (request->has_reference) read_numbers(&decoder, index, &request->reference, 1);
  if (opcode == SpvOpImageGather) {
    request->component = (uint32_t)operand_cells(machine, invocation, action, index)->bits;
  }
  if (opcode == SpvOpImageTexelPointer) {
    read_image_operand(&decoder, SpvImageOperandsSampleMask, &index);
    return true;
  }
  index += request->has_reference || opcode == SpvOpImageGather || opcode == SpvOpImageWrite;
  request->mask = operand_at(machine->module, action->at, index++);
  if (request->mask >= SpvImageOperandsOffsetsMask) {
    return UNSUPPORTED(machine, action, "the image operand Offsets");
  }
  for (uint32_t bit = 1; bit <= SpvImageOperandsMinLodMask; bit <<= 1) {
    if (request->mask & bit) read_image_operand(&decoder, bit, &index);
  }
  return true;
}

/* Texels by integer coordinates. */

static uint32_t number_texel(const Image *image, uint32_t level, const int64_t position[3],
                             int64_t layer, int64_t sample) {
  int64_t texel = layer;
  for (uint32_t axis = 3; axis-- > 0;) {
    texel = texel * extent_at(image, axis, level) + position[axis];
  }
  return (uint32_t)(texel * image->samples + sample);
}

/* False if there is no such texel. */
static bool locate_texel(const Invocation *invocation, const Request *request, uint32_t *level,
                         uint32_t *texel) {
  const Image *image = request->image;
  if (request->undefined || request->lod < 0 || request->lod >= image->levels) return false;
  *level = (uint32_t)request->lod;
  int64_t position[3] = {0};
  for (uint32_t axis = 0; axis < image->axes; axis++) {
    position[axis] = (int64_t)request->coordinate[axis] + request->offsets[0][axis];
    if (image->dim == SpvDimSubpassData) position[axis] += invocation->local >> axis & 1;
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

static Cell channel_pointer(const Action *action, const Request *request, uint32_t texel,
                            uint32_t channel) {
  return pointer_to(
      request->object,
      (Member){(texel * 4 + channel) * request->image->channel.width / 8, action->detail});
}

static bool perform_read(Machine *machine, Invocation *invocation, const Action *action) {
  Request request;
  uint32_t level = 0;
  uint32_t texel = 0;
  Cell *result = result_of(invocation, action);
  if (!decode(machine, invocation, action, &request)) return false;
  if (!locate_texel(invocation, &request, &level, &texel)) {
    make_undefined(result, action->count, request.undefined ? request.undefined : action->at);
    return true;
  }
  uint64_t channels[4];
  derived_texel(request.image, level, texel, channels);
  for (uint32_t i = 0; i < MIN(action->count, 4U); i++) {
    result[i] = (Cell){channels[i]};
    if (machine->objects.items[request.object].flags &&
        !transfer(machine, invocation, action, channel_pointer(action, &request, texel, i),
                  &result[i], (Access){0})) {
      return false;
    }
  }
  return true;
}

static bool perform_write(Machine *machine, Invocation *invocation, const Action *action) {
  Request request;
  uint32_t level = 0;
  uint32_t texel = 0;
  if (!decode(machine, invocation, action, &request)) return false;
  if (request.undefined) {
    return undefined_value_reaches(machine, action->at, request.undefined, "an address");
  }
  /* Vulkan drops a write outside the image. */
  if (!locate_texel(invocation, &request, &level, &texel)) return true;
  for (uint32_t i = 0;
       i < MIN(operand_numeric(machine, action, 2).lanes, 4U) && request.image->format.bits[i];
       i++) {
    Cell cell = argument(invocation, action, 2)[i];
    cell.bits = quantize_channel(request.image, i, cell.bits, machine->mode.rounding);
    if (!transfer(machine, invocation, action, channel_pointer(action, &request, texel, i), &cell,
                  (Access){.write = true})) {
      return false;
    }
  }
  return true;
}

static bool perform_texel_pointer(Machine *machine, Invocation *invocation, const Action *action) {
  Request request;
  uint32_t level = 0;
  uint32_t texel = 0;
  if (!decode(machine, invocation, action, &request)) return false;
  if (request.undefined) {
    return undefined_value_reaches(machine, action->at, request.undefined, "an address");
  }
  if (!locate_texel(invocation, &request, &level, &texel)) {
    return UNDEFINED_BEHAVIOUR(machine, action, "the texel is out of range");
  }
  *result_of(invocation, action) = channel_pointer(action, &request, texel, 0);
  return true;
}

static bool perform_query(Machine *machine, Invocation *invocation, const Action *action) {
  Request request;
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
  }
  return true;
}

/* Sampling. */

/* Turns a direction into a face and coordinates on it. */
static int64_t project_on_cube(double *coordinate) {
  const double x = coordinate[0];
  const double y = coordinate[1];
  const double z = coordinate[2];
  const uint32_t axis = fabs(z) >= fabs(x) && fabs(z) >= fabs(y) ? 2 : fabs(y) >= fabs(x);
  const double major = coordinate[axis] != 0 ? coordinate[axis] : 1;
  const double across[] = {-z / major, x / fabs(major), x / major};
  const double down[] = {-y / fabs(major), z / major, -y / fabs(major)};
  coordinate[0] = (across[axis] + 1) / 2;
  coordinate[1] = (down[axis] + 1) / 2;
  return 2 * axis + (major < 0);
}

/* Leaves coordinates that are fractions of the image, and returns the layer. */
static int64_t normalize(const Action *action, Request *request) {
  const Image *image = request->image;
  const bool cube = image->dim == SpvDimCube;
  const double last = request->coordinate[image->axes + cube];
  if (request->projective && !(fabs(last) > 0x1p-20)) request->undefined = action->at;
  if (request->undefined) return 0;
  for (uint32_t axis = 0; axis < image->axes; axis++) {
    if (request->projective) request->coordinate[axis] /= last;
    if (image->dim == SpvDimRect) request->coordinate[axis] /= image->extent[axis];
  }
  if (request->projective) request->reference /= last;
  const uint32_t faces = cube ? 6 : 1;
  const uint32_t last_layer = image->layers / faces - 1;
  const int64_t layer = image->arrayed ? (int64_t)fmin(fmax(nearbyint(last), 0), last_layer) : 0;
  return layer * faces + (cube ? project_on_cube(request->coordinate) : 0);
}

/* Bit `axis` of `corner` chooses the second of the two texels around the coordinate. Returns the
 * weight of that corner. */
static double read_corner(const Request *request, int64_t layer, uint32_t level, uint32_t corner,
                          const int64_t *offset, double *values) {
  const Image *image = request->image;
  const bool filtered = image->channel.kind == FLOATING;
  int64_t position[3] = {0};
  double weight = 1;
  for (uint32_t axis = 0; axis < image->axes; axis++) {
    const int64_t extent = extent_at(image, axis, level);
    const double at =
        (request->coordinate[axis] - floor(request->coordinate[axis])) * (double)extent - 0.5;
    const double fraction = filtered ? at - floor(at) : at - floor(at) >= 0.5;
    const uint32_t second = corner >> axis & 1;
    position[axis] = (((int64_t)floor(at) + second + offset[axis]) % extent + extent) % extent;
    weight *= second ? fraction : 1 - fraction;
  }
  uint64_t channels[4];
  derived_texel(image, level, number_texel(image, level, position, layer, 0), channels);
  for (uint32_t i = 0; i < 4; i++) {
    values[i] = filtered ? float_from_bits(channels[i], image->channel.width) : (double)channels[i];
  }
  if (request->has_reference) values[0] = request->reference < values[0];
  return weight;
}

static void filter(const Request *request, int64_t layer, double lod, double *result) {
  const Image *image = request->image;
  lod = fmin(fmax(fmax(lod, request->min_lod), 0), image->levels - 1);
  if (image->channel.kind != FLOATING) lod = ceil(lod - 0.5);
  for (uint32_t level = (uint32_t)lod; level <= (uint32_t)ceil(lod); level++) {
    for (uint32_t corner = 0; corner < 1U << image->axes; corner++) {
      double values[4];
      const double weight =
          read_corner(request, layer, level, corner, request->offsets[0], values) *
          (1 - fabs(lod - level));
      for (uint32_t i = 0; i < 4; i++) result[i] += weight * values[i];
    }
  }
}

static void gather(const Request *request, int64_t layer, double *result) {
  static const uint32_t corners[] = {2, 3, 1, 0};
  for (uint32_t i = 0; i < 4; i++) {
    double values[4];
    const bool own_offset = (request->mask & SpvImageOperandsConstOffsetsMask) != 0;
    read_corner(request, layer, 0, own_offset ? 0 : corners[i], request->offsets[i], values);
    result[i] = values[request->component % 4];
  }
}

static double level_of_detail(const Request *request) {
  if (request->mask & SpvImageOperandsLodMask) return request->lod;
  double longest = 0x1p-40;
  for (uint32_t direction = 0; direction < 2; direction++) {
    const double *gradient = request->gradients[direction];
    const uint32_t *extent = request->image->extent;
    longest = fmax(longest, hypot(hypot(gradient[0] * extent[0], gradient[1] * extent[1]),
                                  gradient[2] * extent[2]));
  }
  return log2(longest) + request->bias;
}

static bool finish_sample(Machine *machine, Invocation *invocation, const Action *action,
                          Request *request) {
  const SpvOp opcode = opcode_at(machine->module, action->at);
  const Numeric numeric = numeric_of(machine->module, result_at(machine->module, action->at));
  const int64_t layer = normalize(action, request);
  double values[4] = {0};
  if (request->undefined) {
    make_undefined(result_of(invocation, action), action->count, request->undefined);
    return true;
  }
  if (opcode == SpvOpImageQueryLod) {
    values[1] = level_of_detail(request);
    values[0] = fmin(fmax(values[1], 0), request->image->levels - 1);
  } else if (opcode == SpvOpImageGather || opcode == SpvOpImageDrefGather) {
    gather(request, layer, values);
  } else {
    filter(request, layer, level_of_detail(request), values);
  }
  for (uint32_t i = 0; i < MIN(action->count, 4U); i++) {
    result_of(invocation, action)[i] =
        (Cell){numeric.kind == FLOATING ? round_float(values[i], numeric.width,
                                                      machine->mode.rounding, 0, filtering_error)
                                        : (uint64_t)values[i]};
  }
  return true;
}

static bool perform_sample(Machine *machine, Invocation *invocation, const Action *action) {
  Request request;
  return decode(machine, invocation, action, &request) &&
         finish_sample(machine, invocation, action, &request);
}

static bool perform_implicit_sample(Machine *machine, Invocation *const *lanes,
                                    const Action *action) {
  const uint32_t width = operand_numeric(machine, action, 1).width;
  for (uint32_t lane = 0; lane < SUBGROUP_SIZE; lane++) {
    Request request;
    if (!lanes[lane]) continue;
    if (!decode(machine, lanes[lane], action, &request)) return false;
    for (uint32_t i = 0; i < 2 * request.image->axes && !request.undefined; i++) {
      request.undefined = derivative(lanes, lane, action, action->arguments[1] + i / 2, width,
                                     i % 2, true, &request.gradients[i % 2][i / 2]);
    }
    finish_sample(machine, lanes[lane], action, &request);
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

bool translate_image(Program *program, Handle at) {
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
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleProjExplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod:
    case SpvOpImageGather:
    case SpvOpImageDrefGather: add_action(program, perform_sample, at); return true;
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleProjImplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageQueryLod:
      if (stages_of_entry_point(module, program->launch.entry_point) != STAGE_FRAGMENT) {
        return false;
      }
      add_action(program, wait_for_others, at)->together = perform_implicit_sample;
      return true;
    default: return false;
  }
}
